"""Where a project stands, read from its ledger alone."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from seqwarrant.governance.ledger import Entry, now
from seqwarrant.governance.project import Project
from seqwarrant.views.released import releases, signed_off

COHORT = "(cohort)"


@dataclass
class Work:
    """One sample's jobs in the last run, or the cohort's."""

    name: str
    state: str  # done, running, failed, interrupted or waiting
    jobs_left: int
    step: str | None = None
    log: str | None = None
    detail: str | None = None  # The log's last line.
    reason: str | None = None  # The ledger's, for a failure.
    scheduler_id: str | None = None


@dataclass
class Status:
    warrant: str = "none"  # none, valid, expired or revoked
    approval: Entry | None = None
    run: str = "none"  # none, running, completed, failed, refused or interrupted
    started: str | None = None
    refusal: str | None = None  # Where one is the latest news.
    newer_plan: bool = False  # Another plan than the last run's has been approved.
    released: str | None = None  # By whom, and when.
    release_current: bool = False  # It is of the present results.
    work: list[Work] = field(default_factory=list)


def _last_line(log: Path) -> str | None:
    try:
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - 2000))
            return file.read().decode(errors="replace").strip().rpartition("\n")[2] or None
    except OSError:  # A job that is still queued has none, and nor has an export.
        return None


def _jobs_left(project: Project, run: list[Entry], submitted: dict[int, Entry]) -> dict[str, int]:
    """By sample, with the cohort under no name."""
    left: dict[str, int] = dict(run[0]["pending"])
    for entry in run:
        if entry["event"] == "finished":
            left[submitted[entry["job"]]["wildcards"].get("sample", "")] -= 1
    # A forced or restored job was never pending, so the count can reach nought too soon. The last
    # result cannot mislead: it is set aside at the start if anything above it is out of date.
    made = project.history.made
    last = {name: f"results/calls/{name}.counts.json" for name in left if name}
    last |= {"": "results/summary.html"} if last else {}
    return {n: max(count, int(n in last and last[n] not in made)) for n, count in left.items()}


def _work(project: Project, run: list[Entry], alive: bool) -> list[Work]:
    submitted = {entry["seq"]: entry for entry in run if entry["event"] == "submitted"}
    ids = {job: entry["id"] for entry in run if entry["event"] == "queued" for job in entry["jobs"]}
    unfinished: dict[str, tuple[Entry, str | None]] = {}  # By log, which a retry shares.
    for entry in run:
        if entry["event"] == "submitted":
            unfinished[entry["log"]] = (entry, None)
        elif entry["event"] == "failed":
            unfinished[submitted[entry["job"]]["log"]] = (submitted[entry["job"]], entry["reason"])
        elif entry["event"] == "finished":
            del unfinished[submitted[entry["job"]]["log"]]
    left = _jobs_left(project, run, submitted)
    work = {
        name: Work(name or COHORT, "waiting" if left[name] else "done", left[name])
        for name in sorted(left, key=lambda name: (not name, name))
    }
    for job, reason in unfinished.values():
        row = work[job["wildcards"].get("sample", "")]
        if row.step is None or (reason and not row.reason):  # The first failure, or the first job.
            row.state = "failed" if reason else "running" if alive else "interrupted"
            row.step, row.log, row.reason = job["step"], job["log"], reason
            row.scheduler_id = ids.get(job["seq"])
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
        result.newer_plan = bool(approval and approval["plan"] != run[0]["plan"])
    if release := next(releases(project), None):
        result.released = signed_off(release)
        result.release_current = release.results == history.results
    return result
