"""Starting plain Snakemake in a project, as a person would."""

import re
import subprocess
import sys
from pathlib import Path

from seqwarrant.spec.errors import UserError


def snakemake(project: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    """Runs it to its end. Both of its streams are in `stdout`."""
    return subprocess.run(
        [sys.executable, "-P", "-m", "snakemake", "--nocolor", *arguments],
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
