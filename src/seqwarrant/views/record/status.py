"""Where a project stands, read from its ledger alone."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from seqwarrant.governance.auditing import flags
from seqwarrant.governance.project import COUNTS, Project
from seqwarrant.governance.record.ledger import Entry, now
from seqwarrant.governance.signing.store import recorded
from seqwarrant.governance.standing.templates import is_template, terms
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.identity import IDENTITY
from seqwarrant.spec.warrant import Warrant
from seqwarrant.views.record.releases import releases, signed_off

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
class Spent:
    """How much of a standing warrant is used."""

    runs: int
    of_runs: int
    cpu_hours: float
    of_cpu_hours: float
    watched: bool  # The drop folder fills it.


@dataclass
class Status:
    warrant: str = "none"  # none, valid, expired, revoked or, for a child run, replaced
    approval: Entry | None = None
    run: str = "none"  # none, running, completed, failed, refused or interrupted
    complete: bool | None = None  # All of that run's plan is done. A pilot completes without that.
    pilot: list[str] = field(default_factory=list)  # The samples that it was narrowed to.
    started: str | None = None
    refusal: str | None = None  # Where one is the latest news.
    newer_plan: bool = False  # Another plan than the last run's has been approved.
    released: str | None = None  # By whom, and when.
    release_current: bool = False  # It is of the present results.
    standing: Spent | None = None
    doubted: int = 0  # Samples with an identity flag.
    work: list[Work] = field(default_factory=list)


def _last_line(log: Path) -> str | None:
    try:
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - 2000))
            return file.read().decode(errors="replace").strip().rpartition("\n")[2] or None
    except OSError:  # A job that is still queued has none, and nor has an export.
        return None


def _written(log: Path) -> float:
    try:
        return log.stat().st_mtime
    except OSError:
        return 0


def _jobs_left(project: Project, run: list[Entry], submitted: dict[int, Entry]) -> dict[str, int]:
    """By sample, with the cohort under no name."""
    history, left = project.history, dict[str, int](run[0]["pending"])
    if history.complete:
        return dict.fromkeys(left, 0)
    for entry in run:
        if entry["event"] == "finished":
            left[submitted[entry["job"]]["wildcards"].get("sample", "")] -= 1
    # A forced or restored job was never pending, so the count can reach nought too soon. The last
    # results cannot mislead: each is set aside at the start if anything above it is out of date.
    last = {name: [COUNTS.format(sample=name)] for name in left if name}
    last[""] = run[0].get("targets", ["results/summary.html"] if last else [])
    return {
        name: max(count, int(any(path not in history.made for path in last[name])))
        for name, count in left.items()
    }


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
    # Steps that share a Slurm job start and fail together. The newest log says which was at work.
    newest = sorted(unfinished.values(), key=lambda each: -_written(project.root / each[0]["log"]))
    for job, reason in newest:
        row = work[job["wildcards"].get("sample", "")]
        if row.step is None or (reason and not row.reason):  # A failure comes before all else.
            row.state = "failed" if reason else "running" if alive else "interrupted"
            row.step, row.log, row.reason = job["step"], job["log"], reason
            row.scheduler_id = ids.get(job["seq"])
            row.detail = _last_line(project.root / job["log"])
    return list(work.values())


def _last_run(project: Project) -> Status:
    entries, history = project.ledger.entries(), project.history
    if not (start := history.run):
        return Status()
    alive = not history.outcome and project.is_running()
    # Read again, since a run may have ended well just before its lock was found free.
    state = "running" if alive else project.history.outcome or "interrupted"
    work = _work(project, entries[entries.index(start) :], alive)
    return Status(
        run=state, complete=history.complete, pilot=history.pilot, started=start["time"], work=work
    )


def _children(project: Project) -> list[Work]:
    """A row for each. A head is recorded however its run ended, so that alone says nothing."""
    entries = project.ledger.entries()
    gave = {e["path"] for e in entries if e["event"] == "child" and e.get("outputs")}
    gave |= {e["path"] for e in entries if e["event"] == "returned"}
    names = dict.fromkeys(e["path"] for e in entries if e["event"] == "filled")
    return [Work(Path(n).name, "done", 0) if n in gave else _child(project, n) for n in names]


def _child(project: Project, name: str) -> Work:
    folder, ended = project.root / name, name in project.history.children
    own = _last_run(Project(folder)) if folder.is_dir() else Status()
    left = sum(row.jobs_left for row in own.work)
    for row in sorted(own.work, key=lambda row: not row.reason):
        if row.step:
            return replace(row, name=folder.name, jobs_left=left, log=f"{name}/{row.log}")
    ending = {"completed": "done", "failed": "failed", "refused": "failed"}
    return Work(folder.name, ending.get(own.run, "interrupted") if ended else "waiting", left)


def _spent(project: Project, sha256: str) -> Spent | None:
    with suppress(UserError):  # `verify` names a warrant that cannot be read.
        covers, history = recorded(project, Warrant, sha256).covers, project.history
        if is_template(covers) and (most := terms(covers)):
            watched = "watch" in most.entry_points
            return Spent(
                history.runs_filled, most.runs, history.hours_filled, most.cpu_hours, watched
            )
    return None


def doubted(project: Project) -> int:
    """Samples with an identity flag. Comparing child runs is dear, and left to the watcher."""
    with suppress(UserError):  # `verify` names a file that cannot be read.
        if IDENTITY in project.history.made and not project.history.children:
            found = (flag for flag in flags.raised(project) if flag.kind != "unchecked")
            return len({name for flag in found for name in flag.samples})
    return 0


def status(project: Project) -> Status:
    entries, history, result = project.ledger.entries(), project.history, _last_run(project)
    if approval := history.approval:
        expired = datetime.fromisoformat(approval["expires"]) <= now()
        result.warrant = "revoked" if history.revoked else "expired" if expired else "valid"
        result.approval = {k: approval[k] for k in ("warrant", "time", "approver", "expires")}
        result.standing = _spent(project, approval["warrant"])
        if (parent := project.parent) and result.warrant == "valid":
            signed = {e["derived"]: e["warrant"] for e in parent.ledger.entries() if "derived" in e}
            latest = (parent.history.approval or {}).get("warrant")
            if parent.history.revoked or signed.get(approval["warrant"]) != latest:
                result.warrant = "revoked" if parent.history.revoked else "replaced"
    if entries and entries[-1]["event"] == "refused":
        result.refusal = entries[-1]["reason"]
    if history.run:
        result.newer_plan = bool(approval and approval["plan"] != history.run["plan"])
        result.doubted = doubted(project)
    result.work[:0] = _children(project)
    if release := next(releases(project), None):
        result.released = signed_off(release)
        result.release_current = release.results == history.results
    return result
