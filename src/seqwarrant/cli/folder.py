"""The option of the commands that only read."""

from pathlib import Path
from typing import Annotated

import typer

Folder = Annotated[
    Path, typer.Option("-C", metavar="DIR", help="A project or an export. Default: this folder.")
]
