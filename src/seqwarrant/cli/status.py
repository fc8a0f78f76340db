from seqwarrant.cli.output import Json, print_json, print_table


def status(as_json: Json = False) -> None:
    """Show the warrant, the last run, and each sample's state."""
    from dataclasses import asdict

    from seqwarrant.governance.project import Project
    from seqwarrant.views import status as view

    state = view.status(Project())
    if as_json:
        print_json(asdict(state))
        return
    lines = [("Warrant", state.warrant), ("Last run", state.run)]
    if approval := state.approval:
        signed = f"signed by {approval['approver']['name']}, until {approval['expires'][:10]}"
        lines[0] = ("Warrant", f"{approval['warrant'][:16]}, {state.warrant}: {signed}")
    if state.started:
        lines[1] = ("Last run", f"{state.run}, started {state.started[:16].replace('T', ' ')} UTC")
    print_table(None, lines + [("Refused", state.refusal or "")] * bool(state.refusal))
    if state.work:
        print()
        print_table(
            ["sample", "state", "jobs left", "step", "log", "last line"],
            (
                [cell if cell is not None else "" for cell in asdict(row).values()]
                for row in state.work
            ),
        )
