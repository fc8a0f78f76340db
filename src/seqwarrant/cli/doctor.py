import typer

from seqwarrant.cli.output import Json, print_json, print_table


def doctor(as_json: Json = False) -> None:
    """Say what this node lacks, and in a project what its plan needs, with the fix for each."""
    from seqwarrant.runner.doctor import diagnose

    findings = diagnose()
    faults = [f"{f.subject}: {f.found} {f.fix}" for f in findings if f.state == "fault"]
    if as_json:
        print_json(
            {"ok": not faults, "problems": faults, "checks": [f._asdict() for f in findings]}
        )
    else:
        print_table(None, [(f.state, f.subject, f"{f.found} {f.fix}") for f in findings])
    raise typer.Exit(bool(faults))
