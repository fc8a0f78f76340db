"""What runs again, and what does not."""

import gzip
import hashlib
import os
import shutil
from unittest.mock import patch

import pytest

from seqwarrant.governance.plans import inputs
from tests.builders.project import ended

COHORT = {"merge", "identity", "consequences", "annotate pop", "join", "summary", "twins"}


def test_a_second_run_does_nothing_whatever_the_times_and_metadata(finished):
    results = finished.results()
    for path in [*(finished / "data").iterdir(), finished / "work/reference/genome.fa"]:
        os.utime(path, (2e9, 2e9))
    shutil.rmtree(finished / ".snakemake")
    finished.append("config/config.yaml", "# a comment\n")
    assert "Nothing to be done" in finished.snakemake().ok().text
    assert finished.results() == results


def test_working_files_can_be_deleted(finished):
    shutil.rmtree(finished / "work")
    finished.snakemake().ok()
    assert finished.ran() == set()
    finished.sheet("A")
    finished.approve().ok()
    finished.snakemake().ok()
    assert finished.ran() == {"reference", "genes", "genotypes A"} | COHORT
    finished.cli("verify").ok()


def test_a_changed_input_reruns_its_own_jobs_whatever_its_time(finished):
    before = (finished / "data/A.vcf").stat()
    finished.replace("data/A.vcf", "0/1", "0/0")
    os.utime(finished / "data/A.vcf", ns=(before.st_atime_ns, before.st_mtime_ns))
    finished.refuses(reason="plan changed", says="input sample.A.vcf changed")

    carried = finished.variants()["carriers"].str.contains("A").sum()
    finished.approve().ok()
    finished.snakemake("--rerun-triggers", "mtime").ok()
    assert finished.ran() == {"import_vcf A", "genotypes A"} | COHORT
    assert finished.variants()["carriers"].str.contains("A").sum() == carried - 1
    assert len(finished.ledger("reused")[-1]["entries"]) == 4
    finished.cli("verify").ok()


def test_a_pilot_leaves_no_stale_result_and_deletes_none(finished):
    table = (finished / "results/variants.tsv").read_bytes()
    shutil.copy(finished / "data/B.vcf", finished / "data/007.vcf")
    finished.sheet("A", "007")
    finished.approve().ok()
    finished.snakemake("results/calls/007.vcf.gz").ok()
    assert finished.ran() == {"import_vcf 007"}
    assert {os.path.split(path)[1].split(".")[0] for path in finished.results()} == {"A", "007"}
    (aside,) = finished.ledger("set_aside")
    assert aside["files"]["results/calls/B.vcf.gz"] == "left the plan"
    assert (finished / aside["to"] / "results/variants.tsv").read_bytes() == table
    states = {row["name"]: row["state"] for row in finished.cli("status", "--json").json["work"]}
    assert states == {"007": "waiting", "A": "done", "(cohort)": "waiting"}
    finished.cli("verify").ok()


@pytest.mark.parametrize("fate", ["altered", "missing"])
def test_a_damaged_result_is_made_again(finished, fate):
    results = finished.results()
    finished.append("results/variants.tsv", "x")
    if fate == "missing":
        (finished / "results/variants.tsv").unlink()
    assert "results/variants.tsv" in finished.cli("verify").text
    finished.snakemake().ok()
    assert finished.ran() == {"join", "summary", "twins"}
    assert finished.ledger("set_aside")[0]["files"]["results/variants.tsv"] == fate
    assert finished.results() == results


def test_a_run_resumes_after_its_head_is_killed(lab):
    lab.approve().ok()
    with lab.holding("merge") as env:
        run = lab.start("--cores", "1", env=env)
        lab.wait_for("submitted", step="merge")
        assert lab.cli("status", "--json").json["run"] == "running"
        run.kill()
    ended(run)
    assert lab.cli("status", "--json").json["run"] == "interrupted"
    lab.snakemake().ok()
    assert [entry["outcome"] for entry in lab.ledger("ended")] == ["interrupted", "completed"]
    ends = {entry["job"] for entry in lab.ledger("failed") + lab.ledger("finished")}
    assert ends == {entry["seq"] for entry in lab.ledger("submitted")}
    assert not {"reference", "genotypes A", "genotypes B"} & lab.ran()
    lab.cli("verify").ok()


def test_a_large_input_is_pinned_whole_at_first_use(lab):
    # Here all over 400 bytes is large, and only its first and last 10 bytes are sampled.
    small = "import seqwarrant.governance.plans.inputs as i\n"
    small += "i.LARGE, i._BLOCKS, i._BLOCK = 400, 2, 10\n"
    (lab / "Snakefile").write_text(small + (lab / "Snakefile").read_text())
    target, vcf = "results/calls/A.vcf.gz", lab / "data/A.vcf"
    with patch.multiple(inputs, LARGE=400, _BLOCKS=2, _BLOCK=10):
        lab.approve().ok()
        lab.snakemake(target).ok()
        pinned = {digest for job in lab.ledger("finished") for digest in job["outputs"].values()}
        assert hashlib.sha256(vcf.read_bytes()).hexdigest() in pinned

        vcf.touch()
        assert "Nothing to be done" in lab.snakemake(target).ok().text

        lab.replace(vcf, "0/1", "1/1")
        shutil.rmtree(lab / "work/pinned")
        lab.refuses(target, reason="input sample.A.vcf changed")
        assert "input sample.A.vcf changed" in lab.approve().ok().text
        lab.snakemake(target).ok()
        assert b"1/1" in gzip.decompress((lab / target).read_bytes())
