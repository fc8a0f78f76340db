"""A limit on any file's size stands for a full disk. The ledger is padded to be the largest."""

import resource
import subprocess
import sys

import pytest

from seqwarrant.governance.project import Project


def with_room_for(lab, count, *arguments):
    Project(lab.root).ledger.append("note", padding="x" * 2**22)
    limit = (lab / "audit/ledger.jsonl").stat().st_size + count
    done = subprocess.run(
        [sys.executable, "-m", *map(str, arguments)],
        cwd=lab.root,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode and "ledger.jsonl cannot be written" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_signature_that_cannot_be_recorded_leaves_nothing(lab):
    with_room_for(lab, 10, "seqwarrant", "approve", "--key", lab.home / "ada", "--yes")
    assert not list((lab / "audit/warrants").iterdir())
    lab.cli("verify").ok()


@pytest.mark.parametrize("room", [10, 1700], ids=["before the first job", "during a job"])
def test_nothing_runs_unrecorded_and_the_next_run_recovers(lab, room):
    lab.approve().ok()
    with_room_for(lab, room, "snakemake", "--cores", "1")
    logs = {str(log.relative_to(lab.root)) for log in lab.root.glob("logs/**/*.log")}
    assert logs == {job["log"] for job in lab.ledger("submitted")}
    assert bool(logs) == (room > 10)
    lab.snakemake("results/calls/A.vcf.gz").ok()
    assert len(lab.ledger("torn")) == 1
    lab.cli("verify").ok()
