"""A plan of tools: what it offers, and the runs that fit it."""
