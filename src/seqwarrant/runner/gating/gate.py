"""The gate: what may run, decided before the first job and again as each is submitted."""

import os
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from importlib import metadata
from pathlib import Path

from filelock import Timeout

from seqwarrant import __version__
from seqwarrant.governance.plans import inputs, readiness
from seqwarrant.governance.plans.code import workflow_digests, workflow_files
from seqwarrant.governance.plans.proposal import Proposal
from seqwarrant.governance.project import WORK, Project
from seqwarrant.governance.record.history import History
from seqwarrant.governance.refusal import Refusal
from seqwarrant.governance.signing import decisions, warrants
from seqwarrant.governance.standing import templates
from seqwarrant.runner.frozen.samples import FrozenPlan
from seqwarrant.runner.frozen.scope import Scope
from seqwarrant.runner.frozen.tool import FrozenRun
from seqwarrant.runner.gating import orphans, pilots, reuse
from seqwarrant.runner.gating.jobs import Job
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.twin import Approval
from seqwarrant.spec.warrant import Covers
from seqwarrant.storage.atomic import write_bytes
from seqwarrant.storage.digests import Digests, of_value
from seqwarrant.storage.links import point

FROZEN_PLAN = "SEQWARRANT_FROZEN_PLAN"  # The variable through which a job on a node finds it.
# A job takes longer than this to import its code, so a look that is any fresher would add nothing.
_JOB_START_SECONDS = 0.05
_KINDS: dict[str | None, type[Scope]] = {None: FrozenPlan, "tools": FrozenRun}


def _require_same_code(covers: Covers, digest: Digests) -> None:
    if workflow_digests(Path(), digest) != covers.workflow:
        reason = "the workflow's code changed during the run"
        raise Refusal(reason, f"Stopped, because {reason}. {warrants.APPROVE}")


def _kind(covers: Covers) -> type[Scope]:
    return _KINDS[covers.plan.get("kind")]


def plan_of_submitted_job() -> Scope:
    """A job that waited in a queue runs what was approved, whatever config/ now says."""
    if FROZEN_PLAN not in os.environ:
        raise UserError("Only the gate submits jobs. Run snakemake without --mode.")
    frozen = Path(os.environ[FROZEN_PLAN]).read_bytes()
    plan = _kind(Scope.model_validate_json(frozen).covers).model_validate_json(frozen)
    _require_same_code(plan.covers, Digests())
    return plan


class Gate:
    """Making one starts nothing and needs no warrant: a dry run does as much."""

    def __init__(self, project: Project, proposal: Proposal, pilot: str | None = None) -> None:
        self.project, self._proposal = project, proposal
        self._code: dict[str, int] = {}  # Each file's ctime.
        self._code_seen = 0.0  # Until when the code is known to be the approved one.
        self._superseded: set[int] = set()  # Entries of the jobs that this run must do again.
        self._links = {}
        for name, bound in proposal.covers.inputs.items():
            point(link := inputs.link(name, bound), proposal.files[name])
            self._links[str(link)] = name
        self._denial: Refusal | None = None
        try:
            sha256, self._warrant = warrants.current(project, proposal)
        except Refusal as refusal:
            sha256, self._denial = None, refusal
        entry = self.history.approval if sha256 else None
        self.plan = _kind(proposal.covers)(
            covers=proposal.covers,
            estimate=proposal.estimate,
            budget=decisions.budget(proposal.policies),
            warrant=sha256,
            approval=Approval(seq=entry["seq"], hash=entry["hash"]) if entry else None,
            segments={},
            pilot=() if pilot is None else pilots.chosen(pilot, proposal.covers, self.history),
        )
        self.plan.find_segments(self.history, project.digests)

    @property
    def history(self) -> History:
        return self.project.history

    @cached_property
    def _approved(self) -> dict[str, str]:
        return {link: self.plan.covers.inputs[name].sha256 for link, name in self._links.items()}

    @property
    def given(self) -> dict[str, str]:
        """The digests of the files that no job of this plan makes: inputs, and kept segments."""
        kept = self.plan.kept
        return self._approved | {path: self.history.made[path]["outputs"][path] for path in kept}

    def stale(self, planned: Sequence[Job]) -> list[Job]:
        pins = {} if self._denial else self._warrant.pins
        bound = self.plan.covers.inputs
        pinned = {str(inputs.pinned_link(name, bound[name])): pins[name] for name in pins}
        return reuse.stale(self.project, self.history, planned, self.given | pinned)

    def keep_segments(self, planned: Sequence[Job], outdated: Sequence[Job]) -> bool:
        """Whether that took a new generation, and so other jobs than these."""
        rerun = {job.outputs for job in outdated}
        up_to_date = {job.outputs[0] for job in planned if job.outputs not in rerun}
        before = dict(self.plan.segments)
        self.plan.segments.update({n: s.keeping_all(n, up_to_date) for n, s in before.items()})
        return self.plan.segments != before

    def admit(self) -> None:
        """Before the DAG is built, or an environment made."""
        if templates.is_template(self.plan.covers):
            filler = templates.filler(self.plan.covers)
            raise Refusal(
                "the plan is a template",
                f"It has a `standing` section, so its runs come through `{filler}`.",
            )
        if self._denial:
            raise self._denial
        for name, bound in self.plan.covers.inputs.items():
            link = str(inputs.pinned_link(name, bound))
            pinned = self._warrant.pins.get(name) or self.history.digest(link)
            if pinned and self.project.digests(self._proposal.files[name]) != pinned:
                raise self._changed(name)
        try:
            self.project.run_lock.acquire(timeout=2)
        except Timeout:
            raise Refusal(
                "another run is under way",
                "A project runs one plan at a time. Wait for it: see `seqwarrant status`.",
            ) from None

    def release(self) -> None:
        self.project.digests.save()
        self.project.run_lock.release()

    def _changed(self, name: str) -> Refusal:
        return Refusal(
            f"input {name} changed after approval",
            f"{self._proposal.files[name]} changed after it was approved. {warrants.APPROVE}",
        )

    def require_within_budget(self, job: Job, resources: Mapping[str, int]) -> None:
        for name, asked in resources.items():
            if asked > (most := getattr(self.plan.budget, name)):
                reason = f"{job} asks for {name}={asked}, and the budget is {most}"
                raise Refusal(reason, f"{reason}. Ask for less, or have budget.{name} raised.")

    def require_ready(self, jobs: Sequence[Job], executor: str) -> None:
        """Only a model that has work to do needs its libraries, variables and GPU."""
        needed = {
            card.name: (card, job.conda)
            for job in jobs
            for card in self.plan.models_of(job.template.split()[1], job.params)
        }
        problems = [p for need in needed.values() for p in readiness.problems(*need, executor)]
        if problems:
            raise Refusal("a model cannot run here", *problems)

    def start(
        self, planned: Sequence[Job], outdated: Sequence[Job], jobs: int, executor: str
    ) -> None:
        """The last check on the whole DAG. Only past it is any file moved."""
        if jobs > self.plan.budget.jobs:
            reason = f"the run has {jobs} jobs, and the budget is {self.plan.budget.jobs}"
            raise Refusal(reason, f"{reason}. Narrow the plan, or have budget.jobs raised.")
        orphans.require_ended(self.project)
        orphans.account_for(self.project)
        frozen = WORK / "plans" / f"{of_value(self.plan.plain())[:16]}.json"
        write_bytes(frozen, self.plan.model_dump_json().encode())
        os.environ[FROZEN_PLAN] = str(frozen)
        pending = Counter(job.wildcards.get("sample", "") for job in outdated)
        self.project.ledger.append(
            "started",
            warrant=self.plan.warrant,
            plan=self.plan.covers.digest,
            policies=[of_value(policy.plain()) for policy in self._proposal.policies.values()],
            version=__version__,
            snakemake=metadata.version("snakemake"),
            executor=executor,
            jobs=jobs,
            targets=self.plan.targets,
            pilot=self.plan.pilot,
            pending={name: pending[name] for name in [*self.plan.sample_names, ""]},
            renamed_contigs=self._proposal.findings.renamed,
        )
        wanted = {path for job in planned for path in job.outputs} | self.given.keys()
        reuse.set_aside(self.project, self.history, wanted, outdated)
        made = self.history.made
        self._superseded = {
            made[path]["seq"] for job in outdated for path in job.outputs if path in made
        }
        history, rerun = self.history, {job.outputs for job in outdated}
        kept = [history.made[job.outputs[0]] for job in planned if job.outputs not in rerun]
        kept += [history.made[path] for path in self.given if path in history.made]
        reused = {entry["seq"] for entry in kept if entry["warrant"] != self.plan.warrant}
        if reused - history.reused:
            self.project.ledger.append("reused", warrant=self.plan.warrant, entries=sorted(reused))

    def require_warrant(self) -> None:
        assert self.plan.warrant
        warrants.require_in_force(self.project, self.plan.warrant, self._warrant)
        self.require_same_code(time.monotonic() - _JOB_START_SECONDS)

    def require_same_code(self, until: float) -> None:
        """One look serves every job that had ended by then, and reads files only after a write."""
        if until < self._code_seen:
            return
        seen = time.monotonic()
        if not self._code_is_untouched():
            times = {str(path): path.stat().st_ctime_ns for path in workflow_files(Path()).values()}
            _require_same_code(self.plan.covers, self.project.digests)
            self._code = times
        self._code_seen = seen

    def _code_is_untouched(self) -> bool:
        try:
            same = (os.stat(path).st_ctime_ns == t for path, t in self._code.items())  # noqa: PTH116
            return bool(self._code) and all(same)
        except OSError:
            return False

    def vouched(self, paths: Sequence[str]) -> dict[str, str]:
        """The digests of a job's inputs, each of them approved or made by a recorded job."""
        history, digest, found = self.history, self.project.digests, {}
        for path in paths:
            there = Path(path).exists()
            if name := self._links.get(path):
                if (
                    not there
                    or inputs.bind(name, Path(path), digest) != self.plan.covers.inputs[name]
                ):
                    raise self._changed(name)
                found[path] = self._approved[path]
            elif (
                there
                and (actual := digest(Path(path))) == history.digest(path)
                and history.made[path]["seq"] not in self._superseded
            ):
                found[path] = actual
            else:
                reason = f"{path} is not what the ledger recorded"
                raise Refusal(reason, f"{reason}. Start snakemake again, to make it anew.")
        return found
