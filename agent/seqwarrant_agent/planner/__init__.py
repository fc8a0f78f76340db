"""A conversation with the planner: from a request to its reply."""
