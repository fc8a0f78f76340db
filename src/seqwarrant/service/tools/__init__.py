"""The tool runs of `seqwarrant serve`: from an accepted request to its results."""
