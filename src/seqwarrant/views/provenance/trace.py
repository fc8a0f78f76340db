"""From a result back to the jobs, software, inputs, plan and people behind it."""

import os
from collections.abc import Iterator
from pathlib import Path

from seqwarrant.governance.plans.inputs import LINKS, pinned_link
from seqwarrant.governance.privacy import notes
from seqwarrant.governance.project import RESULTS, Project
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.warrant import Warrant
from seqwarrant.storage import digests
from seqwarrant.views.provenance.lineage import Done, Lineage
from seqwarrant.views.provenance.software import Software, software
from seqwarrant.views.record.copies import names_of
from seqwarrant.views.record.plan import describe
from seqwarrant.views.record.releases import releases, signed_off


class TracedJob(Frozen):
    entry: int
    step: str
    wildcards: dict[str, str]
    command: str
    environment: dict[str, str]
    version: str  # seqwarrant's.
    scheduler_id: str | None
    finished: str
    warrant: str
    log: str


class TracedInput(Frozen):
    name: str
    size: int
    sha256: str | None  # Of all of it.
    sampled: str | None  # For a large file, the digest of the blocks that the warrant binds.


class TracedWarrant(Frozen):
    sha256: str
    plan: str
    purpose: str
    described: list[tuple[str, str]]
    requester: str
    approver: str
    time: str
    yes: bool
    standing: str | None  # The SHA-256 of the signed warrant, where this one is derived from it.
    signed_request: str | None  # Its SHA-256, where a second person asked.
    request: str | None  # The keyed digest of the words from which the planner drafted it.
    request_words: str | None  # While the private note is there.


class Trace(Frozen):
    file: str
    given: str | None = None  # A copy from elsewhere, by whose content the file was found.
    sha256: str
    present: bool
    intact: bool  # The file is still what the ledger recorded.
    released: str | None  # By whom, and when.
    written_by: str | None  # The language model, for a hypothesis.
    child: str | None  # The child run that made it. Entries and logs are that run's.
    jobs: list[TracedJob]  # From the one that made the file back to the first.
    software: list[Software]
    inputs: list[TracedInput]
    warrants: list[TracedWarrant]


def trace(project: Project, path: str) -> Trace:
    lineage, place = Lineage(project), project.root / path
    # A pinned input is a link, so the last part is left as it is.
    file = os.path.relpath(place.parent.resolve() / place.name, project.root.resolve())
    if (name := "/".join(Path(file).parts[:2])) in lineage.history.children:
        found = trace(Project(project.root / name), os.path.relpath(file, name))
        released = _sealing(project, name) if Path(found.file).is_relative_to(RESULTS) else None
        return found.model_copy(update={"file": file, "child": name, "released": released})
    if not (sha256 := lineage.history.digest(file)):
        return _of_copy(project, path)
    made = lineage.history.made[file]
    if child := made["path"] if made["event"] == "child" else None:
        lineage = Lineage(Project(project.root / child))
        if lineage.history.digest(file) != sha256:
            raise UserError(f"{child} no longer records making {path}. Run `seqwarrant verify`.")
    jobs = lineage.behind([file])
    release = next((r for r in releases(project) if r.results.get(file) == sha256), None)
    inputs = dict.fromkeys(each for job in jobs for each in _inputs(lineage, job))
    return Trace(
        file=file,
        sha256=sha256,
        present=place.is_file(),
        intact=place.is_file() and digests.of_file(place) == sha256,
        released=signed_off(release) if release else None,
        written_by=made.get("model"),
        child=child,
        jobs=[_job(job) for job in jobs],
        software=software(lineage, jobs),
        inputs=sorted(inputs, key=lambda each: (each.name.startswith("sample."), each.name)),
        warrants=[
            _warrant(project, sha256, lineage.warrant(sha256))
            for sha256 in dict.fromkeys(job.submitted["warrant"] for job in jobs)
        ],
    )


def _sealing(project: Project, child: str) -> str | None:
    """A child run has no release of its own. Its parent's next one covers its head."""
    since: set[str] = set()
    for entry in reversed(project.ledger.entries()):
        since.add(entry["hash"])
        if entry["event"] == "child" and entry["path"] == child:
            break
    return next((signed_off(r) for r in releases(project) if r.follows in since), None)


def _of_copy(project: Project, path: str) -> Trace:
    names = names_of(project, digests.of_file(Path(path))) if Path(path).is_file() else []
    if not (results := [name for name in names if RESULTS.name in Path(name).parts]):
        raise UserError(
            f"{path} has no warrant: no recorded job made it, or it has been edited or set aside. "
            "Name a file in results/, by its path from the project's folder, or a true copy of one."
        )
    return trace(project, results[0]).model_copy(update={"given": path})


def _job(job: Done) -> TracedJob:
    return TracedJob(
        **{key: value for key, value in job.submitted.items() if key in TracedJob.model_fields},
        entry=job.finished["seq"],
        finished=job.finished["time"],
        version=job.run["version"],
        scheduler_id=job.scheduler_id,
    )


def _inputs(lineage: Lineage, job: Done) -> Iterator[TracedInput]:
    """A large input is read only by its pin job, whose output has the whole file's digest."""
    for link, digest in job.finished["inputs"].items():
        if link.startswith(f"{LINKS}/"):
            name = Path(link).name
            bound = lineage.warrant(job.submitted["warrant"]).covers.inputs[name]
            whole = job.finished["outputs"].get(str(pinned_link(name, bound)))
            yield TracedInput(
                name=name,
                size=bound.size,
                sha256=whole if bound.sampled else digest,
                sampled=digest if bound.sampled else None,
            )


def _warrant(project: Project, sha256: str, warrant: Warrant) -> TracedWarrant:
    request = None
    for entry in project.ledger.entries():
        if entry["event"] == "proposed" and entry["plan"] == warrant.digest:
            request = entry["request"]
        elif entry["event"] == "approved" and entry["warrant"] == sha256:
            break  # Words that came later were not behind this warrant.
    return TracedWarrant(
        sha256=sha256,
        plan=warrant.digest,
        purpose=warrant.covers.plan["purpose"],
        described=describe(warrant.covers),
        requester=str(warrant.requester),
        approver=str(warrant.approver),
        time=warrant.time.isoformat(timespec="seconds"),
        yes=warrant.yes,
        standing=warrant.standing.sha256 if warrant.standing else None,
        signed_request=warrant.request.sha256 if warrant.request else None,
        request=request,
        request_words=request and notes.recall(project, request),
    )
