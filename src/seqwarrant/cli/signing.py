"""What the commands that sign have in common."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from seqwarrant.spec.errors import UserError

KEY = typer.Option(help="Your SSH private key, or its public half where ssh-agent holds the key.")
Key = Annotated[Path, KEY]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask. The signed text records this.")]


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise UserError("Nothing was signed: there is no terminal to ask at. Use one, or --yes.")
    if not typer.confirm(question, err=True):
        raise UserError("Nothing was signed.")
