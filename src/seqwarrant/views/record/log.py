"""The ledger as a history that a person can read, whatever state it is in."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from seqwarrant.governance.plans.changes import changes
from seqwarrant.governance.privacy.pseudonyms import Pseudonyms
from seqwarrant.governance.project import Project
from seqwarrant.governance.record.history import History
from seqwarrant.governance.record.ledger import Entry
from seqwarrant.governance.signing.store import recorded
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.warrant import Adoption, Release, Warrant
from seqwarrant.views.record import policy
from seqwarrant.views.record.events import MALFORMED, sentence
from seqwarrant.views.record.plan import describe
from seqwarrant.views.record.verdict import INCOMPLETE
from seqwarrant.views.words import counted, some

_FOLDED = ("submitted", "queued", "finished")  # A failure is always shown.
_SIGNERS = ("approver", "requester", "releaser", "by")


@dataclass(frozen=True)
class Filter:
    events: Sequence[str] = ()
    sample: str | None = None
    step: str | None = None
    person: str | None = None
    warrant: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    last: int | None = None


@dataclass
class Line:
    seq: int
    time: str
    user: str
    event: str  # "jobs" for a run's folded jobs, which have no entry.
    text: str
    details: list[tuple[str, str]]
    entry: Entry | None


@dataclass(slots=True)
class _Item:
    """An entry, with what it leaves to the entries above it to say."""

    entry: Entry
    run: int
    warrant: object = None
    jobs: list[Entry] = field(default_factory=list)
    replaces: str | None = None  # The warrant that was approved last before it.
    partial: bool = False  # It ends a run, or releases one, short of the whole plan.
    folded: list["_Item"] = field(default_factory=list)


def log(
    project: Project, wanted: Filter, jobs: bool = False, plans: bool = False
) -> tuple[list[Line], list[str]]:
    """The lines, and every break in the chain."""
    entries, faults = project.ledger.read()
    if pseudonym := wanted.sample and Pseudonyms(project).known(wanted.sample):
        wanted = replace(wanted, sample=pseudonym)
    items = [item for item in _in_context(entries) if _matches(item, wanted)]
    if not (jobs or wanted.sample or wanted.step or wanted.events):
        items = _fold(items)
    lines = [_line(project, item, plans) for item in items[-(wanted.last or 0) :]]
    return lines, [project.relative(fault) for fault in faults]


def _in_context(entries: list[Entry]) -> Iterator[_Item]:
    submitted: dict[int, Entry] = {}
    run: Entry = {"seq": 0}
    history = History()
    for entry in entries:
        event, jobs, partial = entry.get("event"), [], False
        replaces = (history.approval or {}).get("warrant")
        with suppress(*MALFORMED):
            history.take(entry)
            partial = event in ("ended", "released") and history.complete is False
        try:
            if event == "started":
                run = entry
            elif event == "submitted":
                submitted[entry["seq"]] = entry
                jobs = [entry]
            elif event in ("finished", "failed"):
                jobs = [submitted[entry["job"]]]
            elif event == "queued":
                jobs = [submitted[seq] for seq in entry["jobs"]]
        except MALFORMED:
            jobs = []
        of_run = jobs or event in ("ended", "set_aside", "released")
        warrant = entry.get("warrant", of_run and run.get("warrant"))
        yield _Item(entry, run["seq"], warrant, jobs, replaces, partial)


def _matches(item: _Item, wanted: Filter) -> bool:
    entry = item.entry
    try:
        if wanted.sample and entry["event"] in ("filled", "child"):  # It is named for its sample.
            job = {"step": None, "wildcards": {"sample": entry["path"].rpartition("/")[2]}}
            item = replace(item, jobs=[job])
        return not (
            (wanted.events and entry["event"] not in wanted.events)
            or (wanted.warrant and not str(item.warrant).startswith(wanted.warrant))
            or (wanted.person and wanted.person not in _people(entry))
            or (wanted.since and datetime.fromisoformat(entry["time"]) < wanted.since)
            or (wanted.until and datetime.fromisoformat(entry["time"]) > wanted.until)
            or ((wanted.sample or wanted.step) and not any(_is(job, wanted) for job in item.jobs))
        )
    except MALFORMED:  # Damage must not hide an entry from a search.
        return True


def _people(entry: Entry) -> list[str]:
    return [entry["user"], *(entry[role]["name"] for role in _SIGNERS if role in entry)]


def _is(job: Entry, wanted: Filter) -> bool:
    sample = job["wildcards"].get("sample")
    return wanted.step in (None, job["step"]) and wanted.sample in (None, sample)


def _fold(items: list[_Item]) -> list[_Item]:
    kept: list[_Item] = []
    first: dict[int, _Item] = {}
    for item in items:
        if item.jobs and item.entry["event"] in _FOLDED:
            if item.run not in first:
                kept.append(first.setdefault(item.run, item))
            first[item.run].folded.append(item)
        elif kept and _failure(item) and _failure(item) == _failure(kept[-1]):
            kept[-1].jobs += item.jobs
        else:
            kept.append(item)
    return kept


def _failure(item: _Item) -> tuple[int, object] | None:
    """The same for jobs that fail together, as those of a killed head do."""
    failed = item.jobs and item.entry["event"] == "failed"
    return (item.run, item.entry.get("reason")) if failed else None


def _line(project: Project, item: _Item, plans: bool) -> Line:
    entry = item.entry
    when = (entry["seq"], str(entry.get("time", "")), str(entry.get("user", "")))
    if item.folded:
        return Line(*when, "jobs", _tally(item.folded), [], None)
    details = _details(project, item, plans) + [("Note", INCOMPLETE)] * item.partial
    return Line(*when, str(entry.get("event")), sentence(entry, item.jobs), details, entry)


def _tally(items: list[_Item]) -> str:
    submitted = sum(item.entry["event"] == "submitted" for item in items)
    steps = Counter(str(i.jobs[0].get("step")) for i in items if i.entry["event"] == "finished")
    which = some(step if count == 1 else f"{step} x{count:,}" for step, count in steps.items())
    return f"{counted(submitted, 'job')} submitted, {steps.total():,} finished" + (
        f": {which}." if which else "."
    )


def _details(project: Project, item: _Item, plans: bool) -> list[tuple[str, str]]:
    """What the signed document adds to its entry."""
    entry = item.entry
    with suppress(*MALFORMED):
        try:
            if entry["event"] == "approved":
                warrant = recorded(project, Warrant, entry["warrant"])
                covers = warrant.covers
                if plans:
                    said = describe(covers) + policy.describe(covers.rules)
                else:
                    said = [("Purpose", covers.plan["purpose"])]
                return said + _changed(project, item.replaces, warrant) + _unread(warrant.yes)
            if entry["event"] == "adopted":
                adoption = recorded(project, Adoption, entry["adoption"])
                return policy.describe(adoption.rules) * plans + _unread(adoption.yes)
            if entry["event"] == "released":
                release = recorded(project, Release, entry["release"])
                return [("Meaning", release.meaning), *_unread(release.yes)]
        except UserError as error:
            return [("Fault", project.relative(problem)) for problem in error.problems]
    return []


def _changed(project: Project, before: str | None, warrant: Warrant) -> list[tuple[str, str]]:
    with suppress(UserError):  # Its own line names a warrant that cannot be read.
        if before:
            found = changes(recorded(project, Warrant, before).covers, warrant.covers)
            return [("Changed", some(found) or "nothing")]
    return []


def _unread(yes: bool) -> list[tuple[str, str]]:
    return [("Signed", "with --yes")] * yes
