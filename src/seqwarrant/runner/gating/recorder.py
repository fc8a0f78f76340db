"""Each job's entries in the ledger: submitted, queued, and then finished or failed."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from seqwarrant.governance.plans.inputs import PINS
from seqwarrant.governance.refusal import Refusal
from seqwarrant.runner.gating.gate import Gate
from seqwarrant.runner.gating.jobs import Job


class Submission(NamedTuple):
    job: Job
    command: str
    attempt: int
    resources: Mapping[str, int]


class Recorder:
    def __init__(self, gate: Gate) -> None:
        self._gate, self._ledger = gate, gate.project.ledger
        self._open: dict[tuple[str, ...], int] = {}  # A job is known by its `submitted` entry.

    def submit(self, submissions: Sequence[Submission]) -> None:
        """Raises a refusal unless all of them may start now."""
        gate = self._gate
        made_here = {path for submission in submissions for path in submission.job.outputs}
        for job, _, _, resources in submissions:
            gate.require_within_budget(job, resources)
            gate.vouched([path for path in job.inputs if path not in made_here])
        events = [
            {
                "event": "submitted",
                "warrant": gate.plan.warrant,
                "step": job.step,
                "wildcards": job.wildcards,
                "command": command,
                "outputs": job.outputs,
                "log": job.log,
                "attempt": attempt,
                "resources": resources,
                "environment": job.environment,
            }
            for job, command, attempt, resources in submissions
        ]
        with self._ledger.locked():  # No revocation can slip in between.
            gate.require_warrant()
            entries = self._ledger.extend(events)
        for submission, entry in zip(submissions, entries, strict=True):
            self._open[submission.job.outputs] = entry["seq"]

    def queued(self, jobs: Sequence[Job], scheduler_id: str) -> None:
        self._ledger.append("queued", jobs=[self._open[j.outputs] for j in jobs], id=scheduler_id)

    def finish(self, job: Job, ended_by: float) -> None:
        """A job whose inputs or code changed under it is not vouched for."""
        digest = self._gate.project.digests
        if Path(job.outputs[0]).is_relative_to(PINS):
            digest.remember(**json.loads(Path(job.outputs[1]).read_bytes()))
        try:
            self._gate.require_same_code(ended_by)
            inputs = self._gate.vouched(job.inputs)
        except Refusal as refusal:
            self.fail(job, refusal.reason)
            raise
        self._ledger.append(
            "finished",
            job=self._open.pop(job.outputs),
            warrant=self._gate.plan.warrant,
            key=job.key(inputs),
            inputs=inputs,
            outputs={path: digest(Path(path)) for path in job.outputs},
        )

    def fail(self, job: Job, reason: str) -> None:
        if job.outputs in self._open:
            self._ledger.append("failed", job=self._open.pop(job.outputs), reason=reason)

    def end(self, outcome: str) -> None:
        self._ledger.append("ended", outcome=outcome, unfinished=sorted(self._open.values()))
