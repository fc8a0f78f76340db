"""One record for each sample: what it holds, how it is made, and how it is read back."""
