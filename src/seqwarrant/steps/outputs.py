"""Checking where a step command is told to write: before hours of work, and not after."""

import os
from collections.abc import Iterable
from pathlib import Path

from seqwarrant.spec.errors import UserError

TABLES, VCFS = (".tsv", ".parquet"), (".vcf", ".vcf.gz")


def check_format(out: Path, endings: tuple[str, ...] = VCFS + TABLES) -> None:
    if not out.name.endswith(endings):
        raise UserError(f"{out}: end the output's name with {' or '.join(endings)}.")


def check_places(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """No output may replace an input or another output. Their folders are made."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken or (path.exists() and not path.is_file()):
            raise UserError(f"{path} is an input, another output or a folder. Choose a new name.")
        taken.add(path.resolve())
        path.parent.mkdir(parents=True, exist_ok=True)
        if not os.access(path.parent, os.W_OK):
            raise UserError(f"{path} is in a folder that you cannot write to. Choose another.")
