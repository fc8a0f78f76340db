"""Checks of a plan's inputs that are light enough for a login node."""
