"""Keeping htslib's own messages out of terminals and logs."""

from collections.abc import Iterator
from contextlib import contextmanager

import pysam


@contextmanager
def quietly() -> Iterator[None]:
    """It would print paths, read names and complaints about absent indexes."""
    before = pysam.set_verbosity(0)
    try:
        yield
    finally:
        pysam.set_verbosity(before)
