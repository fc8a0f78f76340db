"""Python's collector of cycles, which would take a third of a short job's time."""

import atexit
import gc
from functools import cache


@cache
def collect_seldom() -> None:
    """Modules, a DAG and a long ledger are many small objects, and none of them is garbage."""
    gc.freeze()
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # Python would search them all several times as it exits.
