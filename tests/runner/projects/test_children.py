"""What child runs share and hold, with a stand-in for Snakemake."""

import os
import sys
import time
from types import SimpleNamespace

import pytest
from filelock import FileLock, Timeout

from seqwarrant.governance.project import Project
from seqwarrant.runner.projects import children
from seqwarrant.runner.wiring import dag


def test_a_claim_lasts_as_long_as_a_job_that_its_head_left(lab, monkeypatch):
    (lab / "runs/S/audit").mkdir(parents=True)
    os.mkfifo(lab / "runs/S/gate")
    job = "import subprocess as s; s.Popen(['cat', 'gate'], close_fds=True)"
    monkeypatch.setattr(children, "SNAKEMAKE", [sys.executable, "-c", job])
    children.start(child := Project(lab / "runs/S")).wait()
    busy = children.is_busy(child)
    (lab / "runs/S/gate").write_text("")
    assert (busy, children.exit_code(child)) == (True, 0)
    while children.is_busy(child):
        time.sleep(0.01)


def test_conda_environments_are_made_under_the_prefix_s_lock(tmp_path, monkeypatch):
    def another_run_tries():
        FileLock(tmp_path / "seqwarrant.lock").acquire(timeout=0)

    workflow = SimpleNamespace(
        dag=SimpleNamespace(create_conda_envs=another_run_tries),
        persistence=SimpleNamespace(conda_env_path=tmp_path),
    )
    monkeypatch.setattr(dag, "uses_conda", lambda _: True)
    dag.take_turns_at_conda(workflow)
    with pytest.raises(Timeout):
        workflow.dag.create_conda_envs()
