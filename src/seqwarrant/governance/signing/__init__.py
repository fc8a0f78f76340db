"""Policies, warrants and releases: who may sign what, and the signing."""
