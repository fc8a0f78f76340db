from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from seqwarrant.cli.folder import Folder
from seqwarrant.cli.output import Json, print_json, printable

if TYPE_CHECKING:
    from seqwarrant.views.provenance.trace import Trace, TracedJob, TracedWarrant

_JOBS, _INPUTS, _COMMAND = 3, 20, 600  # How much is shown unfolded.


def trace(
    file: Annotated[str, Argument(metavar="FILE", help="Its path in the project, or a copy.")],
    folder: Folder = Path(),
    everything: Annotated[bool, Option("--all", help="Fold and cut nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Lead from a result back to its commands, software, inputs, plan and approver."""
    from seqwarrant.governance.project import Project
    from seqwarrant.views.provenance import trace as view

    found = view.trace(Project(folder), file)
    if as_json:
        print_json(found.model_dump(mode="json"))
        return
    sections = {found.file: _file(found)}
    sections |= {f"Warrant {each.sha256[:16]}": _warrant(each) for each in found.warrants}
    sections |= {
        "Software": _software(found),
        "Inputs": _inputs(found, everything),
        "Jobs, from the last to the first": _jobs(found, everything),
    }
    blocks = ([title, *(f"  {line}" for line in lines)] for title, lines in sections.items())
    print(*("\n".join(map(printable, block)) for block in blocks if block[1:]), sep="\n\n")


def _file(found: "Trace") -> Iterator[str]:
    state = "unchanged" if found.intact else "CHANGED" if found.present else "not in this folder"
    yield f"Recorded SHA-256: {found.sha256}"
    yield f"{found.given} is a true copy." if found.given else f"The file is {state}."
    yield f"Released: {found.released or 'no'}"
    if found.child:
        yield f"Made in the child run {found.child}, which holds the entries and logs below."
    if found.written_by:
        yield f"Written by a language model: {found.written_by}"


def _warrant(warrant: "TracedWarrant") -> Iterator[str]:
    if warrant.standing:
        yield f"Derived from standing warrant {warrant.standing[:16]}, which bears the signature."
    yield f"Approver: {warrant.approver}, at {warrant.time}{', with --yes' * warrant.yes}"
    signed = warrant.signed_request
    how = f"by signed request {signed[:16]}" if signed else "as self-approval"
    yield f"Requester: {warrant.requester}, {how}"
    if warrant.request:
        yield f"Asked of the planner: {warrant.request_words or '(its private note is not here)'}"
    yield f"Plan digest: {warrant.plan}"
    yield from (f"{label}: {text}" for label, text in warrant.described)


def _environment(job: "TracedJob") -> str:
    return ", ".join(f"{name} {version}" for name, version in job.environment.items())


def _environments(found: "Trace") -> dict[str, int]:
    distinct = dict.fromkeys(map(_environment, found.jobs))
    return {packages: number for number, packages in enumerate(distinct, 1)}


def _software(found: "Trace") -> Iterator[str]:
    yield from (f"{tool}. {tool.caveat}" if tool.caveat else str(tool) for tool in found.software)
    yield from (f"Environment {n}: {packages}" for packages, n in _environments(found).items())


def _inputs(found: "Trace", everything: bool) -> Iterator[str]:
    from seqwarrant.views.words import size

    shown = found.inputs if everything else found.inputs[:_INPUTS]
    for each in shown:
        sampled = f", approved by sampled blocks {each.sampled[:12]}" if each.sampled else ""
        yield f"{each.sha256 or '(never hashed whole)'}  {each.name} ({size(each.size)}{sampled})"
    if more := len(found.inputs) - len(shown):
        yield f"and {more:,} more: see --all"


def _jobs(found: "Trace", everything: bool) -> Iterator[str]:
    from seqwarrant.views.record.events import job_name
    from seqwarrant.views.words import some

    steps: dict[str, list[TracedJob]] = {}
    for job in found.jobs:
        steps.setdefault(job.step, []).append(job)
    environments = _environments(found)
    for step, jobs in steps.items():
        shown = jobs if everything or len(jobs) <= _JOBS else jobs[:1]
        for job in shown:
            slurm = f", Slurm job {job.scheduler_id}" if job.scheduler_id else ""
            yield (
                f"{job_name(step, job.wildcards)}: finished {job.finished[:19]} UTC{slurm}, "
                f"entry {job.entry}, warrant {job.warrant[:16]}, "
                f"environment {environments[_environment(job)]}, log {job.log}"
            )
            cut = not everything and len(job.command) > _COMMAND
            yield f"  $ {job.command[:_COMMAND]} ... (see --all)" if cut else f"  $ {job.command}"
        if rest := jobs[len(shown) :]:
            ids = some(dict.fromkeys(job.scheduler_id for job in rest if job.scheduler_id))
            yield f"and {len(rest):,} more of {step}{f' (Slurm jobs {ids})' * bool(ids)}: see --all"
