from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from seqwarrant.cli.output import Json, print_json, print_table, printable

if TYPE_CHECKING:
    from seqwarrant.governance.verify import Verdict


def verify(
    folder: Annotated[
        Path, Argument(metavar="[PATH]", help="A project, or an export: folder or zip.")
    ] = Path(),
    trusted_keys: Annotated[
        Path | None, Option(metavar="FILE", help="Public keys, one a line. No other may sign.")
    ] = None,
    require_release: Annotated[
        bool, Option("--require-release", help="Fail unless these very results are released.")
    ] = False,
    skip_inputs: Annotated[
        bool, Option("--skip-inputs", help="Do not hash the inputs, which may take hours.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Check the signatures, the ledger, and every result and input, offline."""
    from dataclasses import asdict

    from seqwarrant.governance.trust import read_trusted
    from seqwarrant.views.crate_verify import verify_any

    trusted = read_trusted(trusted_keys) if trusted_keys else None
    verdict = verify_any(folder, trusted, inputs=not skip_inputs)
    if require_release and not (verdict.release and verdict.release.current):
        verdict.faults.append("No release covers these results.")
    if as_json:
        print_json({"ok": not verdict.faults, **asdict(verdict)})
    else:
        show(verdict)
    if verdict.faults:
        raise Exit(1)


def show(verdict: "Verdict") -> None:
    from seqwarrant.views.verdict import headline, statements

    print_table(None, statements(verdict))
    print("", *(f"fault: {printable(fault)}" for fault in verdict.faults), sep="\n")
    print(headline(verdict))
