from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from seqwarrant.cli.folder import Folder
from seqwarrant.cli.output import Json, print_json, print_table

if TYPE_CHECKING:
    from seqwarrant.views.record.status import Status, Work

_ROWS = 20
_URGENCY = ("failed", "interrupted", "running")
_CURES = {  # By what the ledger's reason holds.
    "OUT_OF_MEMORY": "Raise {}'s mem_mb, under set-resources in the profile.",
    "TIMEOUT": "Raise {}'s runtime, under set-resources in the profile.",
    "not submitted": "Check the profile's account and partition, and their limits for {}.",
}
_COLUMNS = {
    "sample": "name",
    "state": "state",
    "jobs left": "jobs_left",
    "step": "step",
    "Slurm id": "scheduler_id",
    "why": "reason",
    "log": "log",
    "last line": "detail",
}


def status(
    folder: Folder = Path(),
    everything: Annotated[bool, Option("--all", help="List every sample.")] = False,
    as_json: Json = False,
) -> None:
    """Show the warrant, the last run, and each sample's state."""
    from dataclasses import asdict

    from seqwarrant.governance.project import Project
    from seqwarrant.views.record import status as view

    state = view.status(Project(folder))
    if as_json:
        print_json(asdict(state))
        return
    lines, rows = _overview(state), state.work
    if len(rows) > _ROWS and not everything:
        samples = [row for row in rows if row.name != view.COHORT]
        counts = Counter(row.state for row in samples).most_common()
        tally = ", ".join(f"{count:,} {name}" for name, count in counts)
        lines.append(("Samples", f"{tally}. --all lists them."))
        urgent = [row for name in _URGENCY for row in samples if row.state == name]
        rows = [*urgent[:_ROWS], *rows[len(samples) :]]
    print_table(None, [*lines, *(("Next", advice) for advice in _advice(state))])
    if rows:
        print()
        _print_work(rows)


def _overview(state: "Status") -> list[tuple[str, str]]:
    from seqwarrant.views.words import some

    warrant, run = state.warrant, state.run
    if approval := state.approval:
        signed = f"signed by {approval['approver']['name']}, until {approval['expires'][:10]}"
        warrant = f"{approval['warrant'][:16]}, {warrant}: {signed}"
    if state.pilot:
        run += f", as a pilot of {some(state.pilot)}"
    if state.started:
        run += f", started {state.started[:16].replace('T', ' ')} UTC"
    if state.run == "completed" and state.complete is False:
        run += ". It covered only part of the plan."
    lines = [("Warrant", warrant), ("Last run", run)]
    if spent := state.standing:
        used = f"{spent.runs:,} of {spent.of_runs:,} runs"
        used += f" and {spent.cpu_hours:.3g} of {spent.of_cpu_hours:g} CPU hours are used"
        waiting = " `seqwarrant watch --list` shows what waits." * spent.watched
        lines[1:] = [("Standing", f"{used}.{waiting}")]
    if state.newer_plan:
        lines.append(("Plan", "A newer one is approved and has not run. The rows are of the old."))
    if state.work:
        since = "" if state.release_current else ", but the results have changed since"
        lines.append(("Released", f"{state.released}{since}" if state.released else "no"))
    if state.doubted:
        flagged = f"{state.doubted:,} of the samples may not be who the sheet says"
        lines.append(("Identity", f"{flagged}. See results/summary.html."))
    return lines + [("Refused", state.refusal or "")] * bool(state.refusal)


def _advice(state: "Status") -> Iterator[str]:
    if state.run in ("none", "running") or state.standing or state.warrant != "valid":
        return
    for word, cure in _CURES.items():
        if row := next((row for row in state.work if word in (row.reason or "")), None):
            yield cure.format(row.step)
    if state.newer_plan or not state.complete:
        yield "Run snakemake with no target or pilot. It keeps what has finished."


def _print_work(rows: list["Work"]) -> None:
    cells = {title: [getattr(row, key) for row in rows] for title, key in _COLUMNS.items()}
    shown = {
        title: ["" if cell is None else cell for cell in column]
        for title, column in cells.items()
        if any(cell is not None for cell in column)
    }
    print_table(list(shown), zip(*shown.values(), strict=True))
