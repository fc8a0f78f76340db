"""Binding an input to its content, and the links through which jobs reach it."""

import hashlib
import os
from pathlib import Path

from seqwarrant.governance.plans.names import WHOLE
from seqwarrant.governance.project import WORK
from seqwarrant.spec.warrant import Bound
from seqwarrant.storage import digests

LARGE = 2**30  # A login node cannot hash 200 genomes.
_BLOCKS, _BLOCK = 64, 2**16
LINKS = WORK / "inputs"
PINS = WORK / "pinned"


def bind(name: str, path: Path, digest: digests.Digests) -> Bound:
    if path.is_dir():
        size = sum(file.stat().st_size for file in path.rglob("*") if file.is_file())
        return Bound(size=size, sha256=digest(path))
    size = path.stat().st_size
    # Scores are kept across runs by their reference, which is one file and worth the wait.
    if size <= LARGE or name.startswith(WHOLE):
        return Bound(size=size, sha256=digest(path))
    sampled = hashlib.sha256(b"%d\n" % size)
    with path.open("rb") as file:
        for block in range(_BLOCKS):
            sampled.update(
                os.pread(file.fileno(), _BLOCK, (size - _BLOCK) * block // (_BLOCKS - 1))
            )
    return Bound(size=size, sha256=sampled.hexdigest(), sampled=True)


def link(name: str, bound: Bound) -> Path:
    """Named by content, so that looking at a new plan never disturbs the links of a running one."""
    return LINKS / bound.sha256[:12] / name


def pinned_link(name: str, bound: Bound) -> Path:
    """Where jobs read an input. A large one appears there once a job has hashed all of it."""
    return PINS / bound.sha256[:12] / name if bound.sampled else link(name, bound)
