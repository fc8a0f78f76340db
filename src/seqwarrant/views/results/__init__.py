"""Queries over saved results, and their summary page."""
