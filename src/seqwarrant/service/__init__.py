"""Runs that nobody starts by hand: from a drop folder, over HTTP, or from the workbench."""
