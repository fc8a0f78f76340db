"""The option of the commands that only read."""

from pathlib import Path
from typing import Annotated

import typer


def _opened(context: typer.Context, path: Path) -> Path:
    from seqwarrant.views.crate.archive import arrived

    return context.with_resource(arrived(path))


Folder = Annotated[
    Path,
    typer.Option(
        "-C", metavar="PATH", callback=_opened, help="A project, or an export: folder or zip."
    ),
]
