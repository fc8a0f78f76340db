from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from seqwarrant.cli.output import Json, print_json, print_table, printable

if TYPE_CHECKING:
    from seqwarrant.governance.auditing.verify import Verdict


def verify(
    folder: Annotated[
        Path, Argument(metavar="[PATH]", help="A project, or an export: folder or zip.")
    ] = Path(),
    trusted_keys: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Public keys, or a folder of .pub files. No other may sign."),
    ] = None,
    files: Annotated[
        list[Path] | None,
        Option(
            "--file", metavar="FILE", help="A report, result or input that you hold. Repeat it."
        ),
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

    from seqwarrant.governance.auditing.trust import read_trusted
    from seqwarrant.views.crate.verify import verify_any

    trusted = read_trusted(trusted_keys) if trusted_keys else None
    verdict = verify_any(folder, trusted, not skip_inputs, files or ())
    if require_release and not verdict.released:
        verdict.faults.append("No release covers these results.")
    if as_json:
        print_json({"ok": not verdict.faults, **asdict(verdict)})
    else:
        show(verdict)
    if verdict.faults:
        raise Exit(1)


def show(verdict: "Verdict") -> None:
    from seqwarrant.views.record.verdict import headline, statements

    print_table(None, statements(verdict))
    print("", *(f"fault: {printable(fault)}" for fault in verdict.faults), sep="\n")
    print(headline(verdict))
