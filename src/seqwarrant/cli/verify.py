from pathlib import Path
from typing import Annotated

import typer

from seqwarrant.cli.output import Json, print_json, printable


def verify(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="The project.")] = Path(),
    as_json: Json = False,
) -> None:
    """Check the signatures, the ledger's chain and every result's digest, offline."""
    from dataclasses import asdict

    from seqwarrant.governance import verify as audit
    from seqwarrant.governance.project import Project

    verdict = audit.verify(Project(folder))
    if as_json:
        print_json({"ok": not verdict.faults, **asdict(verdict)})
    else:
        for fault in verdict.faults:
            print(f"fault: {printable(fault)}")
        print(
            f"{'NOT verified' if verdict.faults else 'Verified'}.",
            f"Ledger entries: {verdict.entries:,}; warrants: {verdict.warrants};",
            f"jobs: {verdict.jobs:,}; results: {verdict.results:,}.",
        )
    if verdict.faults:
        raise typer.Exit(1)
