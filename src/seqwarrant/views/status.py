"""Where a project stands, read from its ledger alone."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from seqwarrant.governance.ledger import Entry, now
from seqwarrant.governance.project import Project

COHORT = "(cohort)"


@dataclass
class Work:
    """One sample's jobs in the last run, or the cohort's."""

    name: str
    state: str  # done, running, failed, interrupted or waiting
    jobs_left: int
    step: str | None = None
    log: str | None = None
    detail: str | None = None


@dataclass
class Status:
    warrant: str = "none"  # none, valid, expired or revoked
    approval: Entry | None = None
    run: str = "none"  # none, running, completed, failed, refused or interrupted
    started: str | None = None
    refusal: str | None = None  # Where one is the latest news.
    work: list[Work] = field(default_factory=list)


def _last_line(log: Path) -> str | None:
    if not log.exists():
        return None
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - 2000))
        return file.read().decode(errors="replace").strip().rpartition("\n")[2] or None


def _work(project: Project, run: list[Entry], alive: bool) -> list[Work]:
    pending: dict[str, int] = dict(run[0]["pending"])
    submitted = {}
    unfinished: dict[str, tuple[str, Entry]] = {}  # By log, which a retry shares.
    for entry in run:
        if entry["event"] == "submitted":
            submitted[entry["seq"]] = entry
            unfinished[entry["log"]] = ("running" if alive else "interrupted", entry)
        elif entry["event"] == "failed":
            job = submitted[entry["job"]]
            unfinished[job["log"]] = ("failed", job)
        elif entry["event"] == "finished":
            job = submitted[entry["job"]]
            del unfinished[job["log"]]
            pending[job["wildcards"].get("sample", "")] -= 1
    work = {
        name: Work(name or COHORT, "waiting" if left > 0 else "done", max(left, 0))
        for name, left in sorted(pending.items(), key=lambda item: (not item[0], item[0]))
    }
    for state, job in unfinished.values():
        row = work[job["wildcards"].get("sample", "")]
        if row.state != "failed":
            row.state, row.step, row.log = state, job["step"], job["log"]
            row.detail = _last_line(project.root / job["log"])
    return list(work.values())


def status(project: Project) -> Status:
    entries, result = project.ledger.entries(), Status()
    history = project.history
    if approval := history.approval:
        expired = datetime.fromisoformat(approval["expires"]) <= now()
        result.warrant = "revoked" if history.revoked else "expired" if expired else "valid"
        result.approval = {k: approval[k] for k in ("warrant", "time", "approver", "expires")}
    if entries and entries[-1]["event"] == "refused":
        result.refusal = entries[-1]["reason"]
    starts = [index for index, entry in enumerate(entries) if entry["event"] == "started"]
    if starts:
        run = entries[starts[-1] :]
        outcome = next((entry["outcome"] for entry in run if entry["event"] == "ended"), None)
        result.run = outcome or ("running" if project.is_running() else "interrupted")
        result.started, result.work = run[0]["time"], _work(project, run, result.run == "running")
    return result
