"""A child project: one run under its parent's standing warrant, which outlives its starter."""

import csv
import fcntl
import io
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from seqwarrant.governance.project import AUDIT, RUNS, SHEET, WORK, Project
from seqwarrant.governance.refusal import Refusal
from seqwarrant.runner.gating import orphans
from seqwarrant.runner.projects.launcher import HEAD_LOG, SNAKEMAKE
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.sheet import Sample
from seqwarrant.storage.atomic import write_bytes
from seqwarrant.views.record.status import status

_CLAIM, _EXIT, _GROUP = WORK / "claim", WORK / "head.exit", WORK / "head.group"
_GRACE = 10  # Seconds in which an interrupted head may cancel its own jobs.


def create(parent: Project, name: str, sample: Sample) -> Project:
    """Or bring it up to date. `filling.fill` then authorises it, and plain Snakemake runs it."""
    cells = sample.model_dump(mode="json", exclude_none=True)
    csv.writer(sheet := io.StringIO(), delimiter="\t").writerows([cells, cells.values()])
    return create_with(parent, name, SHEET, sheet.getvalue().encode())


def create_with(parent: Project, name: str, file: Path, content: bytes) -> Project:
    """`file` holds what fills the template's open fields."""
    folder = parent.root / RUNS / name
    (folder / AUDIT).mkdir(parents=True, exist_ok=True)
    write_bytes(folder / file, content)
    copy_workflow(parent.root, folder)
    return Project(folder)


def copy_workflow(source: Path, folder: Path) -> None:
    write_bytes(folder / "Snakefile", (source / "Snakefile").read_bytes())
    if (profiles := source / "profiles").is_dir():
        shutil.copytree(profiles, folder / profiles.name, dirs_exist_ok=True)


def profile_path(parent: Project, profile: str) -> Path:
    """Found as Snakemake would find it in the parent, and named so that a child finds it too."""
    if not (path := parent.root / profile).exists():
        from snakemake.cli import get_profile_dir

        if not (found := get_profile_dir(profile)):
            raise UserError(f"There is no profile {profile!r}. Name its folder, such as slurm.")
        path = found[1]
    return path.absolute()


@contextmanager
def _claim(child: Project) -> Iterator[BinaryIO]:
    (child.root / WORK).mkdir(exist_ok=True)
    with (child.root / _CLAIM).open("a+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield file


def start(child: Project, *arguments: str) -> subprocess.Popen[bytes]:
    """Its claim is its standard input, which local jobs inherit.

    So it is held from before the head starts until the last job ends, whichever is killed.
    """
    assert child.parent
    shared = {"SNAKEMAKE_CONDA_PREFIX": str(child.parent.root / ".snakemake" / "conda")}
    with _claim(child) as claim, (child.root / HEAD_LOG).open("w") as log:
        (child.root / _GROUP).unlink(missing_ok=True)
        script = f'echo "$(uname -n) $$" > {_GROUP}; "$@"; echo $? > {_EXIT}'
        return subprocess.Popen(
            ["sh", "-c", script, "sh", *SNAKEMAKE, *arguments],
            cwd=child.root,
            env=shared | os.environ,
            stdin=claim,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def started(parent: Project, name: str) -> Project | None:
    """The child, if a head has ever been started in it."""
    folder = parent.root / RUNS / name
    return Project(folder) if (folder / HEAD_LOG).exists() else None


def is_busy(child: Project) -> bool:
    """Whether its head lives, or any job that a killed head left, here or on Slurm."""
    try:
        with _claim(child):
            if child.is_running():  # Started by hand.
                return True
            orphans.require_ended(child)
    except (BlockingIOError, Refusal):
        return True
    return False


def stop(child: Project) -> None:
    """End its head and its jobs, here or on Slurm, whoever started it. It waits for that."""
    patience, asked = time.monotonic() + _GRACE, False
    while is_busy(child):
        asked = asked or _signal(child, signal.SIGINT)
        if time.monotonic() > patience:
            _signal(child, signal.SIGKILL)
        orphans.cancel(child)
        time.sleep(0.3)
    orphans.account_for(child)


def _signal(child: Project, number: int) -> bool:
    """Only while the claim is held: after that, the group's number may be another's."""
    try:
        with _claim(child):
            pass
    except BlockingIOError:
        with suppress(FileNotFoundError, ValueError, ProcessLookupError):
            host, group = (child.root / _GROUP).read_text().split()
            if host == os.uname().nodename:
                os.killpg(int(group), number)
                return True
    return False


def exit_code(child: Project) -> int | None:
    """Of its head. None where that was killed, or never started."""
    try:
        code = int((child.root / _EXIT).read_text())
    except (FileNotFoundError, ValueError):
        return None
    return code if code < 128 else None


def forget_exit(child: Project) -> None:
    (child.root / _EXIT).unlink(missing_ok=True)


def why_failed(child: Project) -> str:
    state = status(child)
    if state.refusal:
        return f"The gate refused it: {state.refusal}. See {child.name}/{HEAD_LOG}."
    for row in state.work:
        if row.state == "failed":
            return f"{row.step} failed: {row.detail or row.reason} (see {child.name}/{row.log})"
    return f"Snakemake failed. See {child.name}/{HEAD_LOG}."
