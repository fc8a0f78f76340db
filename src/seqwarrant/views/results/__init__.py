"""Saved results: queried, drawn, and summed up in one page."""
