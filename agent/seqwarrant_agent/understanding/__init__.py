"""From a person's words to an intent: a model reads them, and code checks its reading."""
