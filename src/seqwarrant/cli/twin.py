from pathlib import Path
from typing import Annotated

import typer

from seqwarrant.cli.folder import Folder
from seqwarrant.cli.output import Json, print_json, print_table, printable


def twin(
    sample: Annotated[str, typer.Argument(help="Its name in the results.")],
    folder: Folder = Path(),
    as_json: Json = False,
) -> None:
    """Show one sample's record, and what changed between its subject's samples."""
    from seqwarrant.governance.project import Project
    from seqwarrant.views.twins.read import read_twin
    from seqwarrant.views.twins.text import tables

    found = read_twin(Project(folder), sample)
    if as_json:
        print_json(found.plain())
        return
    for title, rows in tables(found):
        print(printable(title))
        print_table(None, [("", *row) for row in rows])
        print(end="\n" * bool(rows))
    print(found.notice)
