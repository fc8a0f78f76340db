import shutil

import pysam.version
import pytest

from seqwarrant.governance.privacy import notes
from seqwarrant.governance.project import Project
from seqwarrant.spec.warrant import Bound
from seqwarrant.storage import digests
from seqwarrant.views.provenance import methods, trace
from seqwarrant.views.provenance.lineage import Lineage
from tests.builders.entries import finish, submit

TABLE = "results/variants.tsv"


def test_trace_leads_to_inputs_people_and_the_release(finished):
    found = finished.cli("trace", "results/calls/A.vcf.gz", "--json").ok().json
    assert [job["step"] for job in found["jobs"]] == ["import_vcf", "reference"]
    assert {each["name"]: each["sha256"] for each in found["inputs"]} == {
        "reference.fasta": digests.of_file(finished / "data/genome.fa"),
        "sample.A.vcf": digests.of_file(finished / "data/A.vcf"),
    }
    assert (found["intact"], found["released"]) == (True, None)
    finished.cli("release", "--key", finished.home / "ada", "--yes").ok()
    assert finished.cli("status", "--json").json["release_current"]
    finished.append(TABLE, "x")
    text = finished.cli("trace", TABLE).ok().text
    for words in ("CHANGED", "Released: by ada", "Approver: ada", "$ seqwarrant annotate"):
        assert words in text
    assert "has no warrant" in finished.cli("trace", "data/A.vcf").text


def test_trace_gives_the_planners_words_until_they_are_erased(finished):
    project, approval = Project(finished.root), finished.ledger("approved")[0]
    project.ledger.append("proposed", plan=approval["plan"], request=notes.keep(project, "Do it"))
    assert "planner" not in finished.cli("trace", TABLE).text  # Asked after that approval.
    finished.approve().ok()
    warrant = finished.ledger("approved")[-1]["warrant"]
    finish(project.ledger, submit(finished, project.ledger, "join", warrant=warrant))
    assert "Asked of the planner: Do it" in finished.cli("trace", TABLE).text
    shutil.rmtree(finished / "private")
    assert "private note is not here" in finished.cli("trace", TABLE).text


@pytest.fixture
def widened(finished, monkeypatch):
    """The signed plan, as if it had also covered a model, DeepVariant and a large input."""
    warrant = Lineage(Project(finished.root)).warrant(finished.ledger("approved")[0]["warrant"])
    covers = warrant.covers
    covers.plan["score"] = [{"model": "spliceai", "name": "s", "distance": 50}]
    covers.inputs["model.spliceai.weights"] = Bound(size=1, sha256="a" * 64)
    covers.inputs["deepvariant.program"] = Bound(size=2**31, sha256="b" * 64, sampled=True)
    monkeypatch.setattr(Lineage, "warrant", lambda *_: warrant)
    return covers


def test_methods_cites_what_ran_and_trusts_only_the_signed_card(finished, widened):
    project = Project(finished.root)
    for step, wildcards, output in [
        ("bcftools", {"sample": "A"}, "results/calls/A.vcf.gz"),
        ("deepvariant", {"sample": "B"}, "results/calls/B.vcf.gz"),
        ("score", {"score": "s"}, "results/scores/s/0.parquet"),
    ]:
        changes = {"step": step, "wildcards": wildcards, "outputs": [output]}
        finish(project.ledger, submit(finished, project.ledger, "join", **changes))
    found = methods.methods(project)
    for words, author in {
        f"bcftools {pysam.version.__bcftools_version__} (in pysam {pysam.__version__})": "Danecek",
        "DeepVariant (sampled SHA-256 bbbbbbbbbbbb)": "Poplin",
        "SpliceAI 1.3.1 (weights SHA-256 aaaaaaaaaaaa)": "Jaganathan",
    }.items():
        number = int(found.text.split(f"{words} [")[1][0])
        assert found.references[number - 1].startswith(author)
    widened.workflow["registry/models/spliceai.yaml"] = "0" * 64
    found = methods.methods(project)
    assert "1.3.1" not in found.text
    assert "not the one installed here" in found.warnings[0]


def test_trace_gives_a_large_inputs_whole_digest(finished, widened):
    ledger, place = Project(finished.root).ledger, "bbbbbbbbbbbb/deepvariant.program"
    pin = submit(finished, ledger, "join", step="pin", outputs=[f"work/pinned/{place}"])
    finish(ledger, pin, {f"work/inputs/{place}": "b" * 64})
    finish(ledger, submit(finished, ledger, "join"), {f"work/pinned/{place}": "f" * 64})
    (found,) = trace.trace(Project(finished.root), TABLE).inputs
    assert (found.sha256, found.sampled) == ("f" * 64, "b" * 64)


def test_a_child_runs_result_is_released_with_its_parent(finished, tmp_path):
    project, table = Project(finished.root), f"runs/1/{TABLE}"
    for folder in ("audit", "results"):
        shutil.copytree(finished / folder, tmp_path / "later" / "1" / folder)
    head, release = project.history.head, ("release", "--key", finished.home / "ada", "--yes")
    finished.cli(*release).ok()
    (tmp_path / "later").rename(finished / "runs")
    project.ledger.append("child", path="runs/1", head=head)
    assert trace.trace(project, table).released is None
    finished.cli(*release, "--accept-flags").ok()
    assert "Released: by ada" in finished.cli("trace", table).ok().text
