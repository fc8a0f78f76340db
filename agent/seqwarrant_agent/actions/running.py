"""Starting what a person approved, watching it, and reporting on what it made."""

from pydantic import Field

from seqwarrant.governance.auditing.verify import verify
from seqwarrant.governance.project import WORK, Project
from seqwarrant.governance.refusal import Refusal
from seqwarrant.runner.projects import launcher
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.views.record.status import COHORT, status
from seqwarrant_agent.actions.cards import Context, Nothing, action

VIEWS = WORK / "views"  # No job made these, so they do not belong in results/.


class Start(Frozen):
    profile: str = Field("local", description="One of the project's own, such as local or slurm")


class Started(Frozen):
    profile: str


class Jobs(Frozen):
    sample: str | None = Field(description="Null for the cohort's jobs")
    state: str
    jobs_left: int
    step: str | None
    detail: str | None = Field(description="A token for the log's last line, for the person")


class Standing(Frozen):
    warrant: str
    run: str
    complete: bool | None = Field(description="All of the plan has run. False after a pilot")
    started: str | None
    refusal: str | None
    verified: bool = Field(description="The run completed, and its results match the ledger")
    work: list[Jobs]


class File(Frozen):
    path: str


def _require_verified(project: Project) -> None:
    if faults := verify(project, inputs=False, digest=project.digests).faults:
        raise Refusal("the results do not match the ledger", *faults)


@action("execute", risk="high")
def start_run(context: Context, start: Start) -> Started:
    """Start the plan, if a person's warrant covers it as it stands now. This approves nothing."""
    launcher.start_under(context.project, start.profile)
    return Started(profile=start.profile)


@action("project")
def job_status(context: Context, _: Nothing) -> Standing:
    """Say where the warrant and the last run stand. A completed run's results are verified."""
    now = status(context.project)
    if now.run == "completed":
        _require_verified(context.project)
    work = [
        Jobs(
            sample=None if each.name == COHORT else each.name,
            state=each.state,
            jobs_left=each.jobs_left,
            step=each.step,
            # A tool may log any record, read name or header.
            detail=each.detail and context.aliases.withhold(each.detail),
        )
        for each in now.work
    ]
    return Standing(
        warrant=now.warrant,
        run=now.run,
        complete=now.complete,
        started=now.started,
        refusal=now.refusal,
        verified=now.run == "completed",
        work=sorted(work, key=lambda jobs: (jobs.state != "failed", jobs.state == "done")),
    )


@action("project")
def build_report(context: Context, _: Nothing) -> File:
    """Gather the verified results into one HTML report, for the person to open. No job runs."""
    project, path = context.project, VIEWS / "report.html"
    if status(project).run != "completed":
        raise UserError("The last run has not completed, so there is nothing to report.")
    _require_verified(project)
    (project.root / VIEWS).mkdir(parents=True, exist_ok=True)
    done = launcher.snakemake(project.root, "--report", str(path))
    if done.returncode:
        raise Refusal("Snakemake could not build the report", done.stdout.strip())
    return File(path=str(path))
