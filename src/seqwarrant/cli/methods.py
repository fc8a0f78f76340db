import sys
from pathlib import Path

from seqwarrant.cli.folder import Folder
from seqwarrant.cli.output import Json, print_json, printable


def methods(folder: Folder = Path(), as_json: Json = False) -> None:
    """Write a paragraph for a paper, with versions and citations, about what was run."""
    from seqwarrant.governance.project import Project
    from seqwarrant.views.provenance import methods as view

    found = view.methods(Project(folder))
    if as_json:
        print_json(vars(found) | {"software": [tool.model_dump() for tool in found.software]})
        return
    print(printable(found.text), end="\n\n")
    for number, reference in enumerate(found.references, 1):
        print(f"[{number}] {printable(reference)}")
    for warning in found.warnings:
        print(f"warning: {printable(warning)}", file=sys.stderr)
