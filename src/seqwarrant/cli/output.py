"""What every command prints with."""

import json
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, redirect_stdout
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=str))


def to_person(as_json: bool) -> AbstractContextManager[object]:
    """Where standard output is a program's, a person reads standard error."""
    return redirect_stdout(sys.stderr if as_json else sys.stdout)


def print_table(header: Sequence[str] | None, rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, pad_edge=False, show_header=header is not None)
    body = [[printable(str(cell)) for cell in row] for row in rows]
    for name in header or [""] * max(map(len, body), default=0):
        table.add_column(name, overflow="fold")
    for row in body:
        table.add_row(*row)
    # Users' text is never markup, and a pipe has no width to wrap at.
    console = Console(markup=False, highlight=False, emoji=False)
    with console.capture() as capture:
        if not console.is_terminal:
            console.width = 1000
        console.print(table)
    print("\n".join(line.rstrip() for line in capture.get().splitlines()))


def printable(text: str) -> str:
    """A control character in a plan could hide part of what a person is about to sign."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
