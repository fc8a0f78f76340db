"""Every way into Snakemake meets the gate."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.project import Project
from seqwarrant.governance.refusal import Refusal
from seqwarrant.runner.gating.gate import Gate
from tests.builders.project import ended
from tests.conftest import ROOT

MODULE = """\
from seqwarrant.runner import SNAKEFILE

module governed:
    snakefile: SNAKEFILE

use rule * from governed as sw_*
"""
OWN_RULE = '\nrule mine:\n    output: "results/mine.txt"\n    shell: "touch {output}"\n'
API = """\
from pathlib import Path
from snakemake import api, settings

with api.SnakemakeApi() as snakemake:
    resources = settings.types.ResourceSettings(cores=1)
    workflow = snakemake.workflow(resource_settings=resources, snakefile=Path("Snakefile"))
    workflow.dag().execute_workflow()
"""


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--no-hooks", "--forceall", "--scheduler", "greedy", "--executor", "local", "-q", "all"],
        ["--touch"],
        ["--immediate-submit", "--notemp"],
        ["--sdm", "conda", "--conda-create-envs-only"],
    ],
)
def test_nothing_runs_before_approval(lab, options):
    lab.refuses(*options, reason="not approved", says="seqwarrant approve --key")
    assert not (lab / "logs").exists()


def test_the_python_api_meets_the_gate(lab):
    done = subprocess.run([sys.executable, "-c", API], cwd=lab.root, capture_output=True)
    assert done.returncode
    assert [entry["event"] for entry in lab.ledger()] == ["founded", "refused"]


def test_a_module_with_its_own_onstart_is_gated_and_then_runs(lab):
    (lab / "Snakefile").write_text(MODULE + "\nonstart:\n    print('mine')\n")
    lab.refuses("sw_all", reason="not approved")
    lab.approve().ok()
    lab.snakemake("results/calls/A.vcf.gz").ok()
    assert lab.ran() == {"reference", "import_vcf A"}  # `methods` knows steps by these names.


def test_a_job_cannot_be_started_as_if_the_gate_had_submitted_it(lab):
    outcome = lab.snakemake("--mode", "remote")
    assert "Only the gate submits jobs" in outcome.text
    assert not (lab / "results").exists()


@pytest.mark.parametrize("option", ["--dry-run", "--dag", "--lint", "--unlock"])
def test_looking_needs_no_warrant(lab, option):
    lab.snakemake(option, cores=None).ok()
    assert [entry["event"] for entry in lab.ledger()] == ["founded"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--config", "data_class=public"], "overridden"),
        (["--configfile", "config/policy.yaml"], "overridden"),
        (["results/calls/C.vcf.gz"], "target is outside the plan"),
        (["--forcerun", "work/calls/A/7.vcf.gz"], "target is outside the plan"),
        (["--forceall", "--allowed-rules", "join", "summary", "all"], "left out"),
        (["--forceall", "--set-resources", "join:mem_mb=999999"], "mem_mb=999999"),
        (["--forceall", "--set-resources", "join:runtime=30d"], "runtime=43200"),
        (["--forceall", "--set-resources", "join:gres=gpu:a100:4"], "gpu=4"),
        (["--forceall", "--set-threads", "join=64"], "threads=64"),
        (["--touch"], "--touch"),
        (["--all-temp"], "--all-temp"),
        (["--immediate-submit", "--notemp"], "--immediate-submit"),
        (["--delete-all-output"], "deleting outputs"),
        (["--delete-temp-output"], "deleting outputs"),
        (["--cleanup-metadata", "results/variants.tsv"], "--cleanup-metadata"),
    ],
)
def test_a_warrant_does_not_stretch_to(finished, options, reason):
    finished.refuses(*options, reason=reason, cores=64)


def test_a_users_own_rule_is_refused_even_when_signed_for(finished):
    finished.append("Snakefile", OWN_RULE)
    finished.refuses("mine", reason="plan changed", says="project/Snakefile changed")
    finished.approve().ok()
    finished.refuses("all", "mine", reason="job is outside the plan", says="Rule mine")


def test_another_snakefile_is_refused(finished):
    (finished / "other.smk").write_text((finished / "Snakefile").read_text() + OWN_RULE)
    finished.refuses("-s", "other.smk", reason="Snakefile is outside the warrant")


def test_a_rule_changed_after_approval_is_refused(finished, tmp_path):
    copy = tmp_path / "installed"
    for folder in ("src", "workflow", "rules", "envs", "registry"):
        shutil.copytree(ROOT / folder, copy / folder)
    env = os.environ | {"PYTHONPATH": str(copy / "src")}
    assert "Nothing to be done" in finished.snakemake(env=env).ok().text
    with (copy / "rules/report.smk").open("a") as rules:
        rules.write("# edited\n")
    finished.refuses(env=env, reason="plan changed", says="rules/report.smk changed")


def test_a_faulty_plan_is_refused_with_no_file_name_in_the_record(lab):
    lab.append("config/samples.tsv", "C\tdata/Janelle Doe.vcf\n")
    lab.refuses(reason="have problems", says="row 4: data/Janelle Doe.vcf does not exist")
    assert "Janelle" in lab.snakemake("--summary").text
    records = [lab / "audit/ledger.jsonl", *(lab / ".snakemake/log").iterdir()]
    assert not any("Janelle" in path.read_text() for path in records)


def test_a_revocation_stops_the_run_and_running_jobs_are_recorded(lab):
    lab.approve().ok()
    with lab.holding() as env:
        run = lab.start("--cores", "1", env=env)
        lab.wait_for("submitted")
        lab.cli("revoke").ok()
    assert "was revoked" in ended(run).text
    assert len(lab.ledger("finished")) == len(lab.ledger("submitted")) == 1
    assert lab.ledger("submitted")[-1]["seq"] < lab.ledger("revoked")[0]["seq"]
    assert lab.ledger("ended")[0]["outcome"] == "refused"
    lab.cli("verify").ok()


def test_an_input_changed_during_the_run_stops_it(lab):
    lab.approve().ok()
    with lab.holding() as env:
        run = lab.start("--cores", "1", "results/calls/B.vcf.gz", env=env)
        lab.wait_for("started")
        lab.replace("data/B.vcf", "0/1", "1/1")
    assert "B.vcf changed after it was approved" in ended(run).text
    assert not any("results/calls/B.vcf.gz" in job["outputs"] for job in lab.ledger("finished"))


def test_a_job_under_which_the_code_changed_is_not_vouched_for(lab):
    lab.append("Snakefile", 'shell.prefix(shell_prefix(False) + "echo >> Snakefile; ")\n')
    lab.approve().ok()
    assert lab.snakemake(cores=1).code != 0
    reasons = [entry["reason"] for entry in lab.ledger("failed") + lab.ledger("refused")]
    assert reasons == ["the workflow's code changed during the run"] * 2
    assert (len(lab.ledger("submitted")), lab.ledger("finished")) == (1, [])


def test_a_look_at_the_code_serves_only_the_jobs_that_had_ended(lab, monkeypatch):
    monkeypatch.chdir(lab.root)
    gate, early = Gate(Project(), examine(Project())), time.monotonic()
    gate.require_same_code(early)
    (lab / "Snakefile").unlink()
    gate.require_same_code(early)
    for _ in range(2):
        with pytest.raises(Refusal, match="code changed during the run"):
            gate.require_same_code(time.monotonic())


def test_one_run_at_a_time(finished):
    from seqwarrant.governance.project import Project

    with Project(finished.root).run_lock:
        finished.refuses(reason="another run")


def test_the_gate_refuses_a_snakemake_that_it_does_not_fit():
    from snakemake_interface_common.exceptions import ApiError

    from seqwarrant.runner.wiring.hooks import install

    with pytest.raises(ApiError, match="does not fit"):
        install(object())
