"""Snakemake's own work that would grow with the square of a cohort's size."""

from typing import Any
from unittest.mock import patch

_WIDE = 10_000  # A job's inputs times its outputs.


def hasten_groups(dag: Any) -> None:
    """As each sample ends, Snakemake would go through all the samples that a group waits for."""
    ready = dag._ready

    def is_ready(job: Any) -> bool:
        group = dag._group.get(job, ())
        # One that waits for more jobs than its group has must wait for some outside it.
        return all(dag._n_until_ready[each] < len(group) for each in group) and ready(job)

    dag._ready = is_ready


class _WithoutInputs:
    input, shellcmd = (), None

    def __init__(self, job: Any) -> None:
        self._job = job

    def __getattr__(self, name: str) -> Any:
        return getattr(self._job, name)


def shorten_records(persistence: Any) -> None:
    """For each output, Snakemake would hash and list every input. The ledger has them once."""
    finished = persistence.finished

    async def record(job: Any) -> None:
        if len(job.input) * len(job.output) <= _WIDE:
            await finished(job)
            return
        with patch.object(persistence, "_input", lambda _: None):  # An empty list is a change.
            await finished(_WithoutInputs(job))

    persistence.finished = record
