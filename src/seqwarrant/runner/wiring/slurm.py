"""Where Snakemake's Slurm plugins fall short: finding Slurm, polling, and why a job failed."""

import asyncio
import os
import re
import subprocess
import time
from importlib import import_module
from types import SimpleNamespace
from typing import Any

PLUGIN = "snakemake_executor_plugin_slurm"
_LONGEST_PAUSE = 60  # Seconds. By default, Slurm forgets a job five minutes after its end.


def keep_configuration() -> None:
    """Inside a job the plugins drop SLURM_CONF, which is all that leads to Slurm on some sites."""
    if "SLURM_CONF" not in os.environ:
        return
    kept = {"SLURM_CONF": os.environ["SLURM_CONF"]}
    head: Any = import_module(PLUGIN)
    step: Any = import_module(f"{PLUGIN}_jobstep")
    delete = head.delete_slurm_environment

    def delete_the_rest() -> None:
        delete()
        os.environ.update(kept)

    def start(command: str, env: dict[str, str], **options: Any) -> Any:
        return subprocess.Popen(command, env=env | kept, **options)

    head.delete_slurm_environment = delete_the_rest
    step.subprocess = SimpleNamespace(**vars(subprocess) | {"Popen": start})


def pause(least: float, quiet: float) -> float:
    """Seconds until the next poll, where the same jobs have been under way for `quiet`."""
    return max(least, min(quiet / 10, _LONGEST_PAUSE))


def pace_polling(executor: Any) -> None:
    """The plugin waits 10 s longer after each idle poll, so that a job of 6 s takes 20."""
    least = executor.workflow.executor_settings.init_seconds_before_status_checks
    known: set[str] = set()
    since = time.monotonic()

    async def sleep() -> None:
        nonlocal known, since
        if (active := {job.external_jobid for job in [*executor.active_jobs]}) != known:
            known, since = active, time.monotonic()
        await asyncio.sleep(pause(least, time.monotonic() - since) if active else least)

    executor.sleep = sleep


def keep_states(executor: Any, states: dict[Any, str]) -> None:
    """Notes Slurm's word for each failed job, which tells a lack of memory or time from a fault."""
    report = executor.report_job_error

    def noting(info: Any, msg: str | None = None, **details: Any) -> None:
        if state := re.search(r"SLURM status is: '(\w+)'", msg or ""):
            states[info.job] = state[1]
        elif not info.external_jobid:
            states[info.job] = "not submitted"
        report(info, msg, **details)

    executor.report_job_error = noting
