"""One module a command: each parses, calls and prints, and imports its work lazily."""
