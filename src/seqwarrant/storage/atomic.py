"""Writing a file so that a reader sees all of it or none."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFTS = "." + "[0-9a-f]" * 12 + ".*"  # A pattern for what a killed writer leaves behind.


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a neighbour of `path`, with the same extension, that takes its place on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(6)}.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def remove_drafts(path: Path) -> None:
    """Those that killed writers left of this file. Only its sole writer may do that."""
    for draft in path.parent.glob(DRAFTS.removesuffix("*") + path.name):
        draft.unlink()
