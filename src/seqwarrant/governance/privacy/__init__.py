"""Keeping what could name a person out of the record."""
