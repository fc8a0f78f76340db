"""How Snakemake was started, and the ways that the gate refuses whatever the warrant says."""

from collections.abc import Container
from pathlib import Path
from typing import Any

from seqwarrant.governance.plans.code import workflow_files
from seqwarrant.governance.project import PLAN
from seqwarrant.governance.refusal import Refusal

PILOT = "pilot"  # The one key that --config may set. It narrows a run, and changes no plan.


def pilot(workflow: Any) -> str | None:
    """As it was typed: Snakemake's own reading would make 7 of a sample named 007."""
    settings = workflow.config_settings
    typed = dict(each.split("=", 1) for each in settings.config_args or ())
    given = {**settings.config, **typed}  # Through Snakemake's API, nothing is typed.
    return str(given[PILOT]) if PILOT in given else None


def require_saved_plan(workflow: Any) -> None:
    settings = workflow.config_settings
    files = {Path(file).resolve() for file in settings.configfiles}
    if set(settings.config) - {PILOT} or files - {PLAN.resolve()}:
        raise Refusal(
            "the plan was overridden on the command line",
            f"Drop --configfile, and any --config but {PILOT}=A,B. Make the change in {PLAN}, "
            "and approve it.",
        )


def require_covered_snakefiles(workflow: Any, copies: Container[str]) -> None:
    """`copies` are of the installed Snakefile, wherever they lie."""
    covered = {path.resolve() for path in workflow_files(Path()).values()}
    for file in workflow.included:
        path = file.get_path_or_uri(secret_free=True)
        if path not in copies and Path(path).resolve() not in covered:
            raise Refusal(
                "a Snakefile is outside the warrant",
                f"The warrant does not cover {path}. Run the project's own Snakefile.",
            )


def require_recordable(workflow: Any, executor_plugin: Any) -> None:
    if executor_plugin.common_settings.touch_exec:
        raise Refusal(
            "--touch would pass files off as results",
            "Drop --touch. A plain run reuses all that is still right, whatever its time.",
        )
    if workflow.remote_execution_settings.immediate_submit:
        raise Refusal(
            "--immediate-submit would leave jobs unrecorded",
            "Drop --immediate-submit, and run the head process under sbatch.",
        )
    if workflow.storage_settings.all_temp:
        raise Refusal("--all-temp would delete recorded results", "Drop --all-temp.")
