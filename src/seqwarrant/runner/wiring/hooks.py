"""Puts the gate into Snakemake.

It wraps the workflow object's own methods, because every documented place can be skipped: `onstart`
by --no-hooks or `module`, and a scheduler or executor plugin by choosing another.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import snakemake.api  # It imports snakemake.workflow, which cannot be imported first.
from snakemake.exceptions import MissingInputException, MissingRuleException
from snakemake.jobs import Job as SnakemakeJob
from snakemake.settings.types import RerunTrigger
from snakemake_interface_common.exceptions import ApiError

from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.project import Project
from seqwarrant.governance.refusal import Faulty, Refusal
from seqwarrant.runner.frozen.scope import Scope
from seqwarrant.runner.gating.gate import FROZEN_PLAN, Gate, plan_of_submitted_job
from seqwarrant.runner.gating.recorder import Recorder
from seqwarrant.runner.wiring import cohorts, dag, importing, invocation, resources, slurm
from seqwarrant.runner.wiring.scheduler import GatedScheduler
from seqwarrant.spec.errors import UserError, explained
from seqwarrant.storage.garbage import collect_seldom
from seqwarrant.storage.locations import pass_cache_on
from seqwarrant.storage.sharing import write_for_group

_WRAPPED = (
    "execute",
    "_build_dag",
    "conda_create_envs",
    "delete_output",
    "cleanup_metadata",
    "create_report",
)
_OTHERS = ((snakemake.workflow, "JobScheduler"), (SnakemakeJob, "output_mintime"))


def install(workflow: Any) -> Scope | None:
    """The plan to write the rules from, or None where it has problems and nothing can run."""
    needed = [*((workflow, name) for name in _WRAPPED), *_OTHERS]
    if not all(hasattr(owner, name) for owner, name in needed):
        raise ApiError("The gate does not fit this Snakemake. Reinstall seqwarrant.")
    collect_seldom()
    slurm.keep_configuration()
    try:
        write_for_group(Path(), Path(".snakemake"), Path(".snakemake/log"))
        if not workflow.is_main_process:
            pass_cache_on()  # Slurm's job step starts Snakemake again, and that one needs a cache.
            importing.require_installed_copy(workflow)
            return plan_of_submitted_job()
        if not hasattr(workflow, "seqwarrant"):  # A module is parsed once for each `use rule`.
            resources.keep_profiles(workflow)
            workflow.seqwarrant = _Hooks(workflow, Project())
    except UserError as error:
        raise ApiError(str(error)) from None
    hooks: _Hooks = workflow.seqwarrant
    hooks.examine_import()
    resources.follow_renaming(workflow)
    return hooks.gate.plan if isinstance(hooks.gate, Gate) else None


def _shown(error: UserError) -> Exception:
    """The details bypass Snakemake's log, which would keep the names of users' files."""
    reason = getattr(error, "reason", "the project's records have faults")
    print(f"\nseqwarrant refused: {reason}.\n{error}\n", file=sys.stderr)
    return ApiError(f"Refused by the gate: {reason}.")  # type: ignore[no-any-return]


async def _no_time(_: Any) -> None:
    return None


class _Hooks:
    def __init__(self, workflow: Any, project: Project) -> None:
        self._workflow, self._project = workflow, project
        self._recorder: Recorder | None = None
        self._for_real = self._dry = False
        self._copies: set[str] = set()  # Of the installed Snakefile, wherever they lie.
        pilot = invocation.pilot(workflow)
        try:
            self.gate: Gate | UserError = Gate(project, examine(project), pilot)
        except UserError as error:
            self.gate = error
        except OSError as error:
            self.gate = Faulty("a file cannot be read or written", *explained(error).problems)
        for name in _WRAPPED:
            setattr(workflow, name, partial(getattr(self, name), getattr(workflow, name)))

    def examine_import(self) -> None:
        try:
            self._copies.add(importing.require_installed_copy(self._workflow))
            if isinstance(self.gate, Gate):
                importing.require_plain_module(self._workflow)
        except Refusal as refusal:
            self.gate = refusal

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            with self._project.recording_refusals("run"):
                yield
        except UserError as error:
            raise _shown(error) from None

    @contextmanager
    def _admitted(self) -> Iterator[None]:
        with self._refusing():
            if isinstance(self.gate, UserError):
                raise self.gate
            invocation.require_saved_plan(self._workflow)
            invocation.require_covered_snakefiles(self._workflow, self._copies)
            self.gate.admit()
            try:
                yield
            finally:
                self.gate.release()

    def execute(self, original: Any, executor_plugin: Any, *args: Any, **kwargs: Any) -> Any:
        run = partial(original, executor_plugin, *args, **kwargs)
        if executor_plugin.common_settings.dryrun_exec:
            self._dry = True
            return run()
        with self._admitted():
            invocation.require_recordable(self._workflow, executor_plugin)
            self._for_real, self._executor = True, executor_plugin.name
            return self._recorded(run)

    def _recorded(self, run: Any) -> Any:
        outcome = "failed"
        try:
            with patch.object(snakemake.workflow, "JobScheduler", self._scheduler):
                result = run()
            outcome = "completed"
            return result
        except (MissingRuleException, MissingInputException) as error:
            raise Refusal(
                "a target is outside the plan",
                f"{str(error).splitlines()[0]} Name a result of the approved plan, or no target.",
            ) from None
        finally:
            if self._recorder:
                refusal = self._workflow.scheduler.refusal
                self._recorder.end("refused" if refusal else outcome)
                if refusal:
                    raise refusal

    def _build_dag(self, original: Any) -> None:
        """Also in a dry run, so that it shows what a real one would do."""
        workflow, gate = self._workflow, self.gate
        try:
            if isinstance(gate, UserError):
                raise gate
            resources.part_groups(workflow)
            self._plan_jobs(gate)
            if gate.keep_segments(self._planned.jobs, self._outdated):
                self._plan_jobs(gate)
        except UserError as error:
            raise (error if self._for_real else _shown(error)) from None
        workflow.dag.forcefiles.update(job.outputs[0] for job in self._outdated)
        workflow.dag_settings.force_incomplete = True
        workflow.dag_settings.rerun_triggers = frozenset({RerunTrigger.MTIME})
        with patch.object(SnakemakeJob, "output_mintime", property(_no_time)):
            original()
        dag.spare_unaffected(workflow.dag)
        cohorts.hasten_groups(workflow.dag)
        dag.take_turns_at_conda(workflow)
        if self._dry:
            self._foresee_refusal()
        if self._for_real:
            # Our own lock is held. Snakemake's would outlive a killed head, and need --unlock.
            workflow.persistence.lock = nullcontext
            cohorts.shorten_records(workflow.persistence)
            for job in self._steps():
                gate.require_within_budget(self._planned[job], resources.asked_by(job))
            gate.require_ready([self._planned[job] for job in self._steps()], self._executor)

    def _foresee_refusal(self) -> None:
        """So that `check` tells of a project's own rules before anyone signs for them."""
        try:
            invocation.require_covered_snakefiles(self._workflow, self._copies)
            for job in self._steps():
                self._planned[job]
        except Refusal as refusal:
            raise _shown(refusal) from None

    def _plan_jobs(self, gate: Gate) -> None:
        self._planned = dag.Planned(self._workflow, gate.plan.reach, gate.given)
        self._outdated = gate.stale(self._planned.jobs)

    def _steps(self) -> list[Any]:
        return [job for job in self._workflow.dag.needrun_jobs() if not job.is_norun]

    def _scheduler(self, *args: Any) -> GatedScheduler:
        assert isinstance(self.gate, Gate)
        scheduler = GatedScheduler(self._planned, recorder := Recorder(self.gate), *args)
        self.gate.start(self._planned.jobs, self._outdated, len(self._steps()), self._executor)
        # A job on a node must find the site's own models where this process did.
        self._workflow.register_envvars(FROZEN_PLAN, *os.environ.keys() & {"SEQWARRANT_HOME"})
        self._recorder = recorder
        return scheduler

    def create_report(self, original: Any, **settings: Any) -> None:
        from seqwarrant.runner.wiring import report

        workflow, build = self._workflow, self._workflow._build_dag
        if isinstance(self.gate, UserError):
            # There are no rules, and the record is worth reading all the same.
            print(f"\nThe report holds only Governance, because:\n{self.gate}\n", file=sys.stderr)
            build = partial(type(workflow)._build_dag, workflow)

        def build_for_report() -> None:
            build()
            report.leave_out_missing(workflow.dag)
            with self._refusing():
                report.add_governance(workflow.dag, self._project)

        with patch.object(workflow, "_build_dag", build_for_report):
            original(**settings)

    def conda_create_envs(self, original: Any) -> None:
        with self._admitted():
            original()

    def delete_output(self, original: Any, only_temp: bool = False, dryrun: bool = False) -> None:
        with self._refusing():
            if not dryrun:
                raise Refusal(
                    "deleting outputs would destroy recorded results",
                    "To make everything again, use --forceall. To free space, delete work/.",
                )
        original(only_temp=only_temp, dryrun=True)

    def cleanup_metadata(self, original: Any, paths: list[Path]) -> None:
        with self._refusing():
            raise Refusal(
                "--cleanup-metadata would pass files off as complete",
                "Drop --cleanup-metadata. The ledger decides what is reused, so run as usual.",
            )
