"""Standing warrants: the template that is signed, and the runs that fill it."""
