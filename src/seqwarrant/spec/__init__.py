"""Frozen schemas of the documents that people write or sign, and their readers."""
