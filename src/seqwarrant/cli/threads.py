"""Keeps numeric libraries to the threads that a job was given."""

import os


def limit_threads(threads: int) -> None:
    """Call it before they are imported: each sizes its pool once."""
    os.environ["POLARS_MAX_THREADS"] = os.environ["OMP_NUM_THREADS"] = str(threads)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
