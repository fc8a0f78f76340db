"""Where files live, their digests, and how they are written."""
