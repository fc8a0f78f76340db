"""Unattended entry points: the drop folder and its manifests."""
