"""A limit on any file's size stands for a full disk. The ledger is padded to be the largest."""

import subprocess
import sys

import pytest

from seqwarrant.governance.project import Project
from tests.builders.project import ended


@pytest.fixture
def lab(lab):
    Project(lab.root).ledger.append("note", padding="x" * 2**22)
    return lab


def full_disk(lab):
    """It leaves room for the start of one more entry.

    A `preexec_fn` would fork this process, and the child can abort in another test's gRPC threads.
    """
    return ["prlimit", f"--fsize={(lab / 'audit/ledger.jsonl').stat().st_size + 10}"]


def on_a_full_disk(lab, *arguments):
    return subprocess.Popen(
        [*full_disk(lab), sys.executable, "-m", *map(str, arguments)],
        cwd=lab.root,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def require_clear_failure(process):
    outcome = ended(process)
    assert outcome.code and "ledger.jsonl cannot be written" in outcome.text
    assert "Traceback" not in outcome.text


def test_a_signature_that_cannot_be_recorded_leaves_nothing(lab):
    key = lab.home / "ada"
    require_clear_failure(on_a_full_disk(lab, "seqwarrant", "approve", "--key", key, "--yes"))
    assert not list((lab / "audit/warrants").iterdir())
    lab.cli("verify").ok()


@pytest.mark.parametrize("jobs", [0, 1], ids=["before the first job", "during a job"])
def test_nothing_runs_unrecorded_and_the_next_run_recovers(lab, jobs):
    lab.approve().ok()
    if jobs:
        with lab.holding() as env:
            run = lab.start("--cores", 1, env=env)
            lab.wait_for("submitted")
            subprocess.run([*full_disk(lab), f"--pid={run.pid}"], check=True)
    else:
        run = on_a_full_disk(lab, "snakemake", "--cores", 1)
    require_clear_failure(run)
    logs = {str(log.relative_to(lab.root)) for log in lab.root.glob("logs/**/*.log")}
    assert logs == {job["log"] for job in lab.ledger("submitted")}
    assert (len(logs), lab.ledger("finished")) == (jobs, [])
    lab.snakemake("results/calls/A.vcf.gz").ok()
    assert len(lab.ledger("torn")) == 1
    lab.cli("verify").ok()
