"""Governed genomic analysis: nothing runs without a signature over one exact plan."""

__version__ = "0.1.0"
