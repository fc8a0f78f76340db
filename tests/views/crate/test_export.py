import hashlib
import json
import shutil
import subprocess
from zipfile import ZipFile

import pytest

from seqwarrant.governance.project import Project
from seqwarrant.views.crate import export as crate
from tests.conftest import ROOT

METADATA = "ro-crate-metadata.json"
VALIDATOR = ROOT / "build/validator/bin/python"


def exported(lab, *arguments):
    return lab.cli("export", "--json", *arguments).ok().json


def verdict(lab, *arguments):
    return lab.cli("verify", "--json", *arguments).json


def entities(folder):
    return {e["@id"]: e for e in json.loads((folder / METADATA).read_text())["@graph"]}


@pytest.mark.skipif(not VALIDATOR.exists(), reason="no roc-validator: `make test` installs it")
def test_the_report_plugin_writes_a_crate_that_roc_validator_passes(finished):
    finished.cli("release", "--key", finished.home / "ada", "--yes").ok()
    finished.snakemake("--reporter", "seqwarrant", "--report-seqwarrant-out", "out").ok()
    assert verdict(finished, "out", "--require-release")["ok"]
    command = [VALIDATOR, ROOT / "tests/tools/validate_crate.py", finished / "out"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout.splitlines()[0])
    assert (found["passed"], found["issues"], found["network"]) == (True, [], [])
    assert found["checks"] > 40


def test_the_default_zip_verifies_and_holds_no_genotype_or_file_name(finished):
    path = exported(finished)["path"]
    found = verdict(finished, path, "--trusted-keys", finished.home / "ada.pub")
    assert (found["ok"], found["results"], found["inputs"]) == (True, 3, 0)
    assert {"results/variants.tsv", "input sample.A.vcf"} <= set(found["unchecked"])
    assert not verdict(finished, path, "--trusted-keys", finished.home / "eve.pub")["ok"]
    with ZipFile(finished / path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert not [name for name in files if name.startswith(("work/", "config/", "logs/"))]
    for secret in ("data/A.vcf", "population.vcf.gz", str(finished.home), "\t0/1"):
        assert not [name for name, content in files.items() if secret.encode() in content]
    assert "replaces nothing" in finished.cli("export").text


def test_jobs_people_and_files_are_described_from_the_record(finished):
    exported(finished, "out")
    graph, job = entities(finished / "out"), finished.ledger("submitted")[0]
    assert graph[f"#job/{job['seq']}"]["description"] == job["command"]
    assert graph[graph["#run"]["agent"]["@id"]]["name"] == "ada"
    table = (finished / "results/variants.tsv").read_bytes()
    stated = graph["#results/variants.tsv"]
    assert stated["sha256"] == hashlib.sha256(table).hexdigest()
    assert stated["contentSize"] == str(len(table))
    assert not [name for name in graph if name.startswith("#earlier")]


def test_results_and_inputs_are_embedded_on_request(finished):
    left_out = exported(finished, "some", "--with-results")["left_out"]
    assert [name.split()[0] for name in left_out] == ["input"] * 5
    exported(finished, "all.zip", "--with-inputs")
    found = verdict(finished, "all.zip")
    assert (found["ok"], found["inputs"], found["unchecked"]) == (True, 5, [])


def test_a_result_that_is_dropped_in_later_is_checked(finished):
    exported(finished, "out")
    shutil.copy(finished / "results/variants.tsv", finished / "out/results")
    assert verdict(finished, "out")["results"] == 4
    finished.append("out/results/variants.tsv", "x")
    assert verdict(finished, "out")["faults"] == ["results/variants.tsv changed after it was made."]


def test_files_and_digests_that_disagree_with_the_record_are_named(finished):
    exported(finished, "out")
    stated = entities(finished / "out")["#results/variants.tsv"]["sha256"]
    finished.replace(f"out/{METADATA}", stated, "0" * 64)
    finished.append("out/rules/call.smk", "#")
    finished.append("out/governance.html", " ")
    (finished / "out/envs/steps.yaml").unlink()
    (finished / "out/notes.txt").touch()
    assert set(verdict(finished, "out")["faults"]) == {
        f"{METADATA} and the record disagree about results/variants.tsv.",
        "rules/call.smk changed after it was exported.",
        "governance.html changed after it was exported.",
        "envs/steps.yaml is missing.",
        "notes.txt is no part of the export. If you put it there, move it out.",
    }


def test_a_workflow_file_that_changed_since_is_left_out_and_said_to_be(finished):
    finished.append("Snakefile", "# Later.\n")
    assert exported(finished, "out")["altered"] == ["project/Snakefile"]
    assert "Left out" in entities(finished / "out")["#project/Snakefile"]["description"]


def test_a_child_run_is_exported_and_verified_likewise(finished):
    for folder in ("audit", "results"):
        shutil.copytree(finished / folder, finished / "runs/1" / folder)
    project = Project(finished.root)
    project.ledger.append("child", path="runs/1", head=project.history.head)
    assert "runs/1: results/variants.tsv" in exported(finished, "out")["left_out"]
    assert "#runs/1/run" in entities(finished / "out")
    (finished / "out/runs/1/results/dictionary.tsv").unlink()
    assert verdict(finished, "out")["faults"] == ["runs/1: results/dictionary.tsv is missing."]


def test_a_refused_or_interrupted_export_leaves_nothing(finished, monkeypatch):
    before = set(finished.root.iterdir())
    with Project(finished.root).run_lock:
        assert "under way" in finished.cli("export").text
    assert "Give another place" in finished.cli("export", "results/out.zip").text
    monkeypatch.setattr(crate, "pack", lambda folder, out: out.read_bytes())
    assert finished.cli("export").code == 1
    finished.append("results/variants.tsv", "x")
    assert "variants.tsv changed" in finished.cli("export").text
    assert set(finished.root.iterdir()) == before


@pytest.mark.parametrize(
    ("name", "says"),
    [("../outside", "outside its folder"), ("big", "would unpack to"), ("", "not a readable zip")],
)
def test_a_bad_zip_is_not_unpacked(lab, monkeypatch, name, says):
    monkeypatch.setattr("seqwarrant.views.crate.archive._FLOOR", 0)
    with ZipFile(lab / "bad.zip", "w", 8) as archive:
        archive.writestr(METADATA, "{}")
        archive.writestr(name or "cut", bytes(10**6))
    if not name:
        (lab / "bad.zip").write_bytes((lab / "bad.zip").read_bytes()[:100])
    assert says in lab.cli("verify", "bad.zip").text
