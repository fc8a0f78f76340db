"""Checking a project's record and files, offline."""
