"""Jobs whose head process died. Nobody saw them end, so nothing that they made is vouched for."""

import subprocess
from contextlib import suppress
from pathlib import Path

from seqwarrant.governance.project import Project
from seqwarrant.governance.refusal import Refusal


def _still_queued(project: Project) -> list[str]:
    """Known by their folder too: the head may have died between sbatch and the ledger."""
    history = project.history
    if not (history.open and history.run and history.run["executor"] == "slurm"):
        return []
    command = ["squeue", "--noheader", "--all", "--format=%i\t%k\t%Z"]
    try:
        listed = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired):  # A late write is still caught by its digest.
        return []
    jobs = (line.split("\t", 2) for line in listed.splitlines() if line.count("\t") >= 2)
    here = project.root.resolve()
    return [id_ for id_, comment, at in jobs if comment.startswith("rule_") and Path(at) == here]


def require_ended(project: Project) -> None:
    if ids := _still_queued(project):
        raise Refusal(
            "jobs of an interrupted run are still on Slurm",
            "They could overwrite this run's results, and their own cannot be kept, since nobody "
            f"sees them end. Cancel them and start again: scancel {' '.join(sorted(ids))}",
        )


def cancel(project: Project) -> None:
    if ids := _still_queued(project):
        with suppress(OSError, subprocess.TimeoutExpired):  # The caller looks again.
            subprocess.run(["scancel", *ids], capture_output=True, timeout=60)


def account_for(project: Project) -> None:
    history = project.history
    reason = "the head process ended before the job did"
    events = [{"event": "failed", "job": job, "reason": reason} for job in history.open]
    if history.run and not history.outcome:
        events.append({"event": "ended", "outcome": "interrupted", "unfinished": [*history.open]})
    if events:
        project.ledger.extend(events)
