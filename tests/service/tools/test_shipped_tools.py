"""What a project's first service offers, and a BLAST search through the gate."""

import shutil

import pytest

from seqwarrant.genome.reference import Reference
from seqwarrant.governance.project import Project
from seqwarrant.runner.projects.launcher import snakemake
from seqwarrant.service.tools import child_runs
from seqwarrant.service.tools.project import offer, service_project
from seqwarrant.spec.tools import ToolRun
from tests.builders.project import seqwarrant

pytestmark = pytest.mark.skipif(not shutil.which("blastn"), reason="no BLAST+")


def search(sequence):
    inputs = {"sequence": sequence, "database": "reference"}
    return ToolRun(tool_id="blastn", inputs=inputs, resources={"cpu": 2, "ram_gb": 2})


def test_the_projects_own_reference_can_be_searched_once_the_plan_is_signed(lab):
    service = service_project(Project(lab.root))
    assert {"blastn", "annotate", "call"} <= offer(service).cards.keys()
    seqwarrant(service.root, "approve", "--standing", "--key", lab.home / "ada", "--yes").ok()

    (problem,) = child_runs.problems(service, search(">p53\nMEEPQSDPSVEPPLSQETFSDLWKLL"), {})
    assert problem.code == "invalid_input"
    assert "inputs.sequence: record 1 looks like protein" in problem.message

    bases = Reference(lab / "data/genome.fa").fetch("chr2", 300, 500)
    child = child_runs.prepare(service, "one", search(f">q\r\n1 {bases.lower()}\r\n"), {})
    assert (done := snakemake(child.root, "--cores", "2")).returncode == 0, done.stdout
    (hit,) = child_runs.results(child)["hits"]
    assert (hit["subject"], hit["subject_start"], hit["subject_end"]) == ("chr2", 301, 500)
    assert "q\tchr2\t" in child_runs.result_files(child)["hits.tsv"].read_text()


def test_a_large_reference_is_no_database_unless_a_person_adds_it(lab, monkeypatch):
    monkeypatch.setattr("seqwarrant.service.tools.project._SEARCHED_BYTES", 1000)
    offered = offer(service_project(Project(lab.root)))
    assert "blastn" not in offered.cards
    assert "call" in offered.cards
