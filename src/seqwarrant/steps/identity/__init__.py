"""Checks that each sample is who the sheet says it is."""
