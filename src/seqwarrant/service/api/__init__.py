"""The HTTP side of `seqwarrant serve`."""
