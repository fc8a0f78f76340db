"""Checking a project's record and files, offline. It writes nothing, and trusts no cache."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from seqwarrant.governance.auditing import contents, flags
from seqwarrant.governance.auditing.replay import Replay
from seqwarrant.governance.auditing.strays import Stray, unknown_runs
from seqwarrant.governance.project import RUNS, Project
from seqwarrant.governance.record.history import History
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.warrant import Warrant
from seqwarrant.storage.digests import Digests

_CHANGES_RESULTS = ("submitted", "finished", "hypothesised", "set_aside")


@dataclass(frozen=True)
class Signer:
    name: str  # As the project gives it.
    fingerprint: str
    roles: list[str]
    trusted_as: str | None  # As the auditor's own list gives it.


@dataclass(frozen=True)
class Approval:
    """The warrant that the results stand under."""

    warrant: str
    purpose: str
    approver: str
    requester: str | None  # None for self-approval.
    time: str
    withdrawn: bool


@dataclass(frozen=True)
class Loose:
    """A file from elsewhere, which the record stands behind."""

    file: str
    names: list[str]  # What it is in the record or, for a report, what its pages are.
    report: bool


@dataclass(frozen=True)
class Seal:
    """The last release."""

    releaser: str
    time: str
    meaning: str
    current: bool  # Its results are still the project's.
    flags: list[str]  # On sample identity, which it signs for.


@dataclass
class Verdict:
    faults: list[str] = field(default_factory=list)
    strays: list[Stray] = field(default_factory=list)  # Each is among the faults too.
    unchecked: list[str] = field(default_factory=list)  # Files that are not here.
    files: list[Loose] = field(default_factory=list)
    keys_trusted: bool = False  # Else they are the project's own word.
    signers: list[Signer] = field(default_factory=list)
    approval: Approval | None = None
    release: Seal | None = None
    unsealed: int = 0  # Entries at the ledger's end that no release covers.
    head: str = ""
    run: str | None = None  # How the last run ended.
    complete: bool | None = None  # All of that run's plan is done.
    pilot: list[str] = field(default_factory=list)  # The samples that it was narrowed to.
    entries: int = 0
    warrants: int = 0
    jobs: int = 0
    failed: int = 0  # Of those jobs.
    refusals: int = 0
    results: int = 0
    inputs: int = 0
    children: int = 0

    @property
    def released(self) -> bool:
        return bool(self.release and self.release.current)


def verify(
    project: Project,
    trusted: Mapping[str, str] | None = None,
    withheld: Collection[str] = (),
    inputs: bool = True,
    digest: Digests | None = None,
) -> Verdict:
    """`trusted` has the owner of each key. `withheld` names results that an export leaves out."""
    entries, broken = project.ledger.read()
    unknown = list(unknown_runs(project, entries))  # At once, since a watcher may add a run.
    replay, digest = Replay(project, entries), digest or Digests()
    history = replay.history
    results = contents.of_results(project, history, digest, withheld)
    given = contents.Comparison()
    if warrant := replay.warrants.get(history.run_warrant or ""):
        given.absent = [f"input {name}" for name in warrant.covers.inputs]
        given = contents.of_inputs(project, history, digest, warrant) if inputs else given
    strays = [*replay.strays, *results.strays, *unknown]
    events = Counter(str(entry.get("event")) for entry in entries)
    verdict = Verdict(
        faults=[*broken, *replay.faults, *results.faults, *given.faults],
        strays=strays,
        approval=_approval(history, warrant) if warrant else None,
        unchecked=[*results.absent, *given.absent],
        keys_trusted=trusted is not None,
        unsealed=sum(entry["seq"] > replay.sealed for entry in entries),
        head=history.head,
        run=history.outcome or (history.run and "unfinished") or None,
        complete=history.complete,
        pilot=history.pilot,
        entries=len(entries),
        warrants=len(replay.warrants),
        jobs=replay.jobs,
        failed=events["failed"],
        refusals=events["refused"],
        results=results.checked,
        inputs=given.checked,
        children=len(history.children),
    )
    if not entries and not broken:
        verdict.faults.append(f"{project.ledger.path} is missing or empty.")
    elif _is_torn(project.ledger.path):
        verdict.unchecked.insert(0, "the ledger's unfinished last line")
    if release := replay.release:
        time = release.time.isoformat(timespec="seconds")
        current = (release.results, replay.sealed_children) == (history.results, history.children)
        accepted = list(map(str, release.flags))
        verdict.release = Seal(str(release.releaser), time, release.meaning, current, accepted)
    for person, roles in replay.signers.items():
        owner = (trusted or {}).get(person.key)
        verdict.signers.append(Signer(person.name, person.fingerprint, sorted(roles), owner))
        if trusted is not None and not owner:
            verdict.faults.append(
                f"{person} signed as {' and '.join(sorted(roles))}, and is not among the trusted "
                "keys. Ask that person for their public key, and add it."
            )
    verdict.faults = [*map(project.relative, verdict.faults), *map(str, strays)]
    unfinished = {name for name, _ in history.fills} - history.children.keys()
    verdict.unchecked += [f"{name}, which has not ended" for name in sorted(unfinished)]
    for name, head in history.children.items():
        inside = [path.removeprefix(f"{name}/") for path in withheld if path.startswith(f"{name}/")]
        try:
            child = _child(project, name)
            below = verify(child, trusted, inside, inputs, digest)
            faults = [*_replaced(child, head), *below.faults]
            faults += [] if below.faults else _unauthorised(child, name, history)
            verdict.strays += [replace(s, within=f"{name}: {s.within}") for s in below.strays]
            verdict.unchecked += [f"{name}: {file}" for file in below.unchecked]
        except UserError as error:
            faults = [project.relative(problem) for problem in error.problems]
        except OSError:
            faults = [f"Its record {contents.UNREADABLE}"]
        verdict.faults += [f"{name}: {fault}" for fault in faults]
    if release and current and not verdict.faults:
        verdict.faults += flags.unsigned(project, release)
    return verdict


def _approval(history: History, warrant: Warrant) -> Approval:
    return Approval(
        warrant=history.run_warrant or "",
        purpose=str(warrant.covers.plan.get("purpose")),
        approver=warrant.approver.name,
        requester=None if warrant.self_approved else warrant.requester.name,
        time=warrant.time.isoformat(timespec="seconds"),
        withdrawn=history.run_withdrawn,
    )


def _is_torn(ledger: Path) -> bool:
    with ledger.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read(1) != b"\n"


def _child(project: Project, name: str) -> Project:
    folder = project.root / name
    if folder.resolve().parent != project.root.resolve() / RUNS or not folder.is_dir():
        raise UserError("The child run is missing.")
    return Project(folder)


def _unauthorised(child: Project, name: str, above: History) -> Iterator[str]:
    if above.fills:
        ran = {entry["warrant"] for entry in child.ledger.entries() if entry["event"] == "started"}
        if any((name, warrant) not in above.fills for warrant in ran):
            yield "It ran under a warrant that the parent did not fill in."
    for path, entry in above.made.items():
        if entry.get("path") == name and above.digest(path) != child.history.digest(path):
            yield f"It did not make the {path} that the parent holds."


def _replaced(child: Project, head: str) -> Iterator[str]:
    entries = child.ledger.read()[0]
    at = next((index for index, entry in enumerate(entries) if entry["hash"] == head), None)
    if at is None:
        yield "Its ledger is not the one whose head the parent recorded."
    elif any(entry.get("event") in _CHANGES_RESULTS for entry in entries[at + 1 :]):
        yield "Its results changed after the last head that the parent recorded."
