"""One run, from its request to its end, in a process of its own.

    python -m seqwarrant.service.tools.worker SERVICE [TOKEN_VARIABLE ...] < RUN_ID

Each step can be done again, so another worker can take over from one that was killed.
"""

import os
import subprocess
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import Timeout

from seqwarrant.governance.project import RUNS, Project
from seqwarrant.governance.standing import filling
from seqwarrant.runner.projects import children
from seqwarrant.service.state.runs import Run, RunState, RunStore
from seqwarrant.service.tools import child_runs
from seqwarrant.service.tools.dispatch import WORKERS
from seqwarrant.service.tools.placement import require_permitted
from seqwarrant.spec.errors import UserError
from seqwarrant.storage.garbage import collect_seldom
from seqwarrant.views.record.events import sentence

_HEADS = 3  # How often a head that is killed is started.
_TOLD = ("started", "queued", "finished", "failed")  # The ledger's events that a caller sees.


def work(service: Project, runs: RunStore, run: Run, token: str) -> None:
    ending: RunState = "FAILED"
    error = results = None
    try:
        if run.workers > WORKERS:
            raise UserError(f"Its worker was killed {WORKERS} times. Submit it again.")
        results = _results(service, runs, run, token)
        ending = "CANCELLED" if results is None else "COMPLETED"
    except UserError as failure:
        error = str(failure).replace(f"{service.root.parent}/", "")
    except Exception:
        traceback.print_exc()
        error = "Its worker failed. The service's workers.log says why."
    if ending != "COMPLETED":
        with suppress(UserError, OSError):  # It may have no child yet.
            child = Project(service.root / RUNS / run.run_id)
            children.stop(child)
            if child.ledger.entries():
                filling.collect(service, child)
    runs.end(run.run_id, ending, error, results)


def _results(service: Project, runs: RunStore, run: Run, token: str) -> dict[str, Any] | None:
    """None where it is cancelled first."""
    if (child := children.started(service, run.run_id)) is None:
        require_permitted(run.server, service)
        child = child_runs.prepare(service, run.run_id, run.request, run.uploads)
    if run.server.adapter_type == "http":
        from seqwarrant.service.tools.remote import forward

        results = forward(service, child, runs, run, token)
    else:
        results = child_runs.results(child) if _ran(service, child, runs, run) else None
    filling.collect(service, child)
    return results


def _ran(service: Project, child: Project, runs: RunStore, run: Run) -> bool:
    """It starts the head, or waits for the one that an earlier worker started."""
    head: subprocess.Popen[bytes] | None = None
    heads, told, since = 0, 0, time.monotonic()
    while not runs.is_cancelling(run.run_id):
        # Asking Slurm is dear, and needless while our own head lives.
        busy = (ours := head and head.poll() is None) or children.is_busy(child)
        completed = child.history.outcome == "completed"  # Snakemake exits a second later.
        told = _tell(child, runs, run, told)
        code = None if busy else children.exit_code(child)
        if completed or code == 0:
            return True
        if busy:
            time.sleep(min(0.02 + (time.monotonic() - since) / 100, 2) if ours else 1)
        elif code is not None:
            raise UserError(children.why_failed(child))
        elif (heads := heads + 1) > _HEADS:
            raise UserError(f"Snakemake was killed {_HEADS} times. Submit it again.")
        else:
            head = children.start(child, *_arguments(service, run))
    return False


def _arguments(service: Project, run: Run) -> list[str]:
    if run.server.adapter_type == "local":
        return ["--cores", str(run.granted.cpu)]
    profile = children.profile_path(Project(service.root.parent), run.server.profile or "slurm")
    return ["--profile", str(profile)]


def _tell(child: Project, runs: RunStore, run: Run, told: int) -> int:
    entries = child.ledger.entries()
    for entry in entries[told:]:
        if entry["event"] in _TOLD:
            numbers = entry["jobs"] if entry["event"] == "queued" else [entry.get("job")]
            jobs = [job for job in entries if job["seq"] in numbers]
            runs.note(run.run_id, sentence(entry, jobs), entry["hash"])
    return len(entries)


def main(root: str, *variables: str) -> None:
    collect_seldom()
    tokens = {name: os.environ.pop(name, "") for name in variables}  # No job may inherit them.
    if not (run_id := sys.stdin.read()):  # The server ended before it had a run to give.
        return
    runs = RunStore(service := Project(Path(root)))
    lock = runs.lock(run_id)
    with suppress(Timeout), lock.acquire(timeout=2):  # Else another worker has it.
        if (run := runs.get(run_id)) and run.state == "RUNNING":
            work(service, runs, run, tokens.get(run.server.token_variable or "", ""))
        Path(lock.lock_file).unlink(missing_ok=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
