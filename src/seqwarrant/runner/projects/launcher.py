"""Starting plain Snakemake in a project, as a person would."""

import re
import subprocess
import sys
from pathlib import Path

from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.project import WORK, Project
from seqwarrant.governance.refusal import Refusal
from seqwarrant.governance.signing import warrants
from seqwarrant.spec.errors import UserError

SNAKEMAKE = [sys.executable, "-P", "-m", "snakemake", "--nocolor"]
HEAD_LOG = WORK / "head.log"  # Private: a refusal may name a user's file.


def start(project: Project, *arguments: str) -> None:
    """Starts the approved plan, to outlive the caller. The gate judges it again, as for any run."""
    with project.recording_refusals("run"):
        warrants.current(project, examine(project))
        if project.is_running():
            raise Refusal("another run is under way", "Wait for it: see `seqwarrant status`.")
    with (project.root / HEAD_LOG).open("w") as log:
        subprocess.Popen(
            [*SNAKEMAKE, *arguments],
            cwd=project.root,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def profiles(project: Project) -> list[str]:
    return sorted({path.parent.name for path in project.root.glob("*/config.yaml")} - {"config"})


def start_under(project: Project, profile: str) -> None:
    """Only one of the project's own, since a profile can name any program."""
    if profile not in (known := profiles(project)):
        raise UserError(f"The project has no such profile. Choose one of: {', '.join(known)}.")
    start(project, f"--profile={profile}")


def snakemake(project: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    """Runs it to its end. Both of its streams are in `stdout`."""
    return subprocess.run(
        [*SNAKEMAKE, *arguments],
        cwd=project,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def jobs_to_run(project: Path) -> dict[str, int]:
    """By step, from a dry run. What can be reused is left out."""
    done = snakemake(project, "--dry-run", "--cores", "1", "--quiet", "rules")
    if done.returncode:
        raise UserError(f"Snakemake cannot plan the jobs:\n{done.stdout.strip()}")
    rows = re.findall(r"^([\w.-]+) +(\d+)$", done.stdout, re.MULTILINE)
    return {step: int(count) for step, count in rows if step not in ("all", "total")}
