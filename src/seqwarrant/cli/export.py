from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from seqwarrant.cli.output import Json, print_json, printable


def export(
    out: Annotated[
        Path | None,
        Argument(metavar="[OUT]", help="A new folder or .zip. By default, export-HEAD.zip."),
    ] = None,
    with_results: Annotated[
        bool, Option("--with-results", help="Embed every result. They hold genotypes.")
    ] = False,
    with_inputs: Annotated[
        bool, Option("--with-inputs", help="Embed the results, and the genomes and references too.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Pack the verified record as a Workflow Run RO-Crate, by default with no genotypes."""
    from dataclasses import asdict

    from seqwarrant.governance.project import Project
    from seqwarrant.views.crate import export as crate

    made = crate.export(Project(), out, with_results, with_inputs)
    if as_json:
        print_json({"ok": True, **asdict(made)})
    else:
        print(*map(printable, str(made).splitlines()), sep="\n")
