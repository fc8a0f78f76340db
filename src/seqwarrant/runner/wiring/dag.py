"""Snakemake's jobs, read into ours."""

import os
from collections.abc import Container
from pathlib import Path
from typing import Any

from filelock import FileLock
from snakemake.exceptions import MissingRuleException
from snakemake.settings.types import DeploymentMethod

from seqwarrant.governance.refusal import Refusal
from seqwarrant.runner.gating.jobs import Job
from seqwarrant.runner.wiring.importing import step_of
from seqwarrant.storage.locations import BUNDLED

_RULES = BUNDLED / "rules"


def uses_conda(workflow: Any) -> bool:
    settings = workflow.deployment_settings
    return bool(settings) and DeploymentMethod.CONDA in settings.deployment_method


def take_turns_at_conda(workflow: Any) -> None:
    """Snakemake locks no prefix, and would use an environment that another run has half made."""
    create, prefix = workflow.dag.create_conda_envs, Path(workflow.persistence.conda_env_path)

    def locked(*args: Any, **kwargs: Any) -> None:
        with FileLock(prefix / "seqwarrant.lock", mode=0o666):
            create(*args, **kwargs)

    if uses_conda(workflow) and os.access(prefix, os.W_OK):  # A site's may be read-only.
        workflow.dag.create_conda_envs = locked


def _is_ours(rule: Any) -> bool:
    return Path(rule.snakefile).resolve().parent == _RULES


def members(job: Any) -> list[Any]:
    """The jobs of a group, each after those that it depends on; or the job itself."""
    return [member for level in job.toposorted for member in level] if job.is_group() else [job]


def spare_unaffected(dag: Any) -> None:
    """Snakemake reruns all below a working file that it only has to restore. Take those back."""
    running = set(dag.needrun_jobs())
    forced = [
        job for job in running if job.rule in dag.forcerules or dag.forcefiles & {*job.output}
    ]
    needed = set(dag.bfs(dag.depending, *forced)) | {job for job in running if job.is_norun}
    needed |= {job for job in dag.targetjobs if not all(Path(f).exists() for f in job.output)}
    pending = list(needed)
    while pending:
        for above, files in dag._dependencies[pending.pop()].items():
            if above not in needed and not all(Path(file).exists() for file in files):
                needed.add(above)
                pending.append(above)
    dag._needrun &= needed
    dag._len = len(dag._needrun)
    for job in dag._needrun:
        dag._n_until_ready[job] = len(dag._needrun.intersection(dag._dependencies[job]))


class Planned:
    """Every job of the whole plan, whatever targets this run has."""

    def __init__(self, workflow: Any, targets: list[str], given: Container[str]) -> None:
        self._workflow, self._given = workflow, given
        self._by_output: dict[str, tuple[Any, Job]] = {}
        self.jobs: list[Job] = []  # Each after those that it depends on.
        workflow.dag.job_cache.clear()  # The plan may have been walked with other segments.
        workflow.dag.job_factory.cache.clear()
        workflow.async_run(self._walk(targets))

    async def _walk(self, paths: list[str]) -> None:
        for path in paths:
            if path in self._by_output or path in self._given:
                continue
            try:
                found = await self._workflow.dag.file2jobs(path)
            except MissingRuleException:
                found = []
            ours = [job for job in found if _is_ours(job.rule)]
            if not ours:
                raise Refusal(
                    "a rule of the plan was left out",
                    f"No rule is left to make {path}. Use all of the workflow's rules.",
                )
            job = self._read(ours[0])
            await self._walk(list(job.inputs))
            self._by_output |= dict.fromkeys(job.outputs, (ours[0].rule, job))
            self.jobs.append(job)

    def _read(self, job: Any) -> Job:
        return Job(
            step=step_of(job.rule),
            wildcards=dict(job.wildcards_dict),
            inputs=tuple(map(str, job.input)),
            outputs=tuple(map(str, job.output)),
            log=str(job.log[0]),
            template=job.rule.shellcmd,
            params=dict(job.params.items()),
            environment_file=Path(str(job.conda_env_spec.file)),
            conda=uses_conda(self._workflow),
        )

    def __getitem__(self, job: Any) -> Job:
        """Refuses a job that is not the plan's."""
        rule, planned = self._by_output.get(next(iter(job.output), ""), (None, None))
        if planned is None or rule is not job.rule:
            raise Refusal(
                "a job is outside the plan",
                f"Rule {job.rule.name} is not a step of the approved plan. Move it to a "
                "workflow in another folder, which takes this project's results as inputs.",
            )
        return planned
