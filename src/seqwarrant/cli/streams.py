"""Pipes as a step command's -I and -O. A step reads its input twice, so they pass through files."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory

from seqwarrant.spec.errors import UserError


def is_stdout(out: Path) -> bool:
    return str(out) in ("-", "/dev/stdout")


@contextmanager
def as_files(variants: Path, out: Path, suffix: str) -> Iterator[tuple[Path, Path]]:
    """Files in place of any pipes. Standard output gets the format of `suffix`."""
    dashed = str(variants) == "-"
    if dashed and sys.stdin.isatty():
        raise UserError("-I - reads standard input, which is a terminal. Pipe a VCF into it.")
    with TemporaryDirectory() as scratch:
        copy, draft = Path(scratch, "input"), Path(scratch, f"output{suffix}")
        if piped := dashed or variants.is_fifo():
            opened = nullcontext(sys.stdin.buffer) if dashed else variants.open("rb")
            with opened as pipe, copy.open("wb") as file:
                copyfileobj(pipe, file)
        try:
            yield copy if piped else variants, draft if is_stdout(out) else out
        except UserError as error:
            name = "standard input" if dashed else str(variants)
            error.problems = [problem.replace(str(copy), name) for problem in error.problems]
            raise
        if is_stdout(out):
            with draft.open("rb") as made:
                copyfileobj(made, sys.stdout.buffer)
