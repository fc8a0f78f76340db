"""Snakemake's scheduler, with the gate before each submission and the ledger after each job."""

import time
from collections.abc import Callable
from typing import Any

from snakemake.scheduling.job_scheduler import JobScheduler

from seqwarrant.governance.refusal import Refusal
from seqwarrant.runner.gating.recorder import Recorder, Submission
from seqwarrant.runner.wiring import dag, resources, slurm


class GatedScheduler(JobScheduler):  # type: ignore[misc]
    def __init__(self, planned: dag.Planned, recorder: Recorder, *args: Any) -> None:
        super().__init__(*args)
        self._planned, self._recorder = planned, recorder
        self.refusal: Refusal | None = None
        self._states: dict[Any, str] = {}
        self._ended: dict[Any, float] = {}
        if type(self._executor).__module__ == slurm.PLUGIN:
            slurm.pace_polling(self._executor)
            slurm.keep_states(self._executor, self._states)
        for executor in filter(None, (self._executor, self._local_executor)):
            self._after(executor, "report_job_submission", self._queued)
            self._after(executor, "handle_job_success", self._finished_job)
            self._after(executor, "handle_job_error", self._failed_job)

    def _after(self, owner: Any, name: str, then: Callable[[Any], None]) -> None:
        original = getattr(owner, name)

        def both(subject: Any, *args: Any, **kwargs: Any) -> None:
            original(subject, *args, **kwargs)
            try:
                then(subject)
            except Refusal as refusal:
                self._stop(refusal)

        setattr(owner, name, both)

    def _steps(self, *jobs: Any) -> list[Any]:
        return [member for job in jobs for member in dag.members(job) if not member.is_norun]

    def _stop(self, refusal: Refusal) -> None:
        """Jobs that were submitted under a valid warrant run to their end, and are recorded."""
        self.refusal = self.refusal or refusal
        self._user_kill = "graceful"
        self._open_jobs.release()

    def run(self, jobs: list[Any], executor: Any = None) -> None:
        submissions = [
            Submission(self._planned[job], job.shellcmd, job.attempt, resources.asked_by(job))
            for job in self._steps(*jobs)
        ]
        try:
            self._recorder.submit(submissions)
        except Refusal as refusal:
            self.running.difference_update(jobs)
            self._stop(refusal)
        else:
            super().run(jobs, executor)

    def _queued(self, info: Any) -> None:
        if info.external_jobid:
            jobs = [self._planned[job] for job in self._steps(info.job)]
            self._recorder.queued(jobs, str(info.external_jobid))

    def _proceed(self, job: Any) -> None:
        """An executor's word that a job has ended well."""
        self._ended[job] = time.monotonic()
        super()._proceed(job)

    def _finished_job(self, finished: Any) -> None:
        ended_by = self._ended.pop(finished, time.monotonic())
        for job in self._steps(finished):
            try:
                self._recorder.finish(self._planned[job], ended_by)
            except Refusal as refusal:
                self._stop(refusal)

    def _failed_job(self, failed: Any) -> None:
        state = self._states.pop(failed, None)
        reason = "the job did not complete" + f" (Slurm: {state})" * bool(state)
        for job in self._steps(failed):
            self._recorder.fail(self._planned[job], reason)
