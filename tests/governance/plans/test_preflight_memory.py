"""Pre-flight opens a sample again only where its findings could differ."""

import json
import shutil

import pysam
import pytest

from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.project import Project
from seqwarrant.spec.errors import UserError
from seqwarrant.steps.preflight import samples


@pytest.fixture
def opened(lab, monkeypatch):
    """Of three samples that have been examined once. A is the largest."""
    head, _, body = (lab / "data/A.vcf").read_text().partition("\tA\n")
    for name in "BC":
        (lab / f"data/{name}.vcf").write_text(f"{head}\tother\n{body.splitlines()[0]}\n")
    lab.sheet("A", "B", "C")
    examine(Project(lab.root))
    names, inspect = [], samples.inspect_vcf
    monkeypatch.setattr(
        samples, "inspect_vcf", lambda path, *rest: names.append(path.stem) or inspect(path, *rest)
    )
    return names


def test_a_new_sample_leaves_the_others_closed_and_the_findings_the_same(lab, opened):
    shutil.copy(lab / "data/B.vcf", lab / "data/D.vcf")
    lab.sheet("D", "A", "B", "C")
    findings = examine(Project(lab.root)).findings
    assert sorted(opened) == ["A", "D"]
    assert "row 4: data/B.vcf names the sample 'other'" in " ".join(findings.notes)
    shutil.rmtree(lab / "work/cache")
    assert examine(Project(lab.root)).findings == findings


def test_a_note_names_the_row_and_the_path_of_today(lab, opened):
    def notes():
        proposal = examine(Project(lab.root))
        assert proposal.covers.digest == digest
        return sorted(note.partition(" names")[0] for note in proposal.findings.notes)

    digest = examine(Project(lab.root)).covers.digest
    lab.sheet("C", "B", "A")
    rows = ["config/samples.tsv row 2: data/C.vcf", "config/samples.tsv row 3: data/B.vcf"]
    assert notes() == rows
    assert opened == ["A"]
    (lab / "data/B.vcf").rename(lab / "data/moved.vcf")
    lab.replace("config/samples.tsv", "B.vcf", "moved.vcf")
    (lab / "config/samples.tsv").rename(lab / "new.tsv")
    lab.plan(samples="new.tsv")
    assert notes() == ["new.tsv row 2: data/C.vcf", "new.tsv row 3: data/moved.vcf"]


def test_a_note_on_the_panels_index_ends_once_it_is_indexed(lab):
    head, _, body = (lab / "data/A.vcf").read_text().partition("\tA\n")
    (lab / "panel.vcf").write_text(f"{head}\tA\tB\n" + body.replace("\n", "\t0/0\n"))
    pysam.tabix_compress(str(lab / "panel.vcf"), str(lab / "panel.vcf.gz"))
    (lab / "leads.txt").write_text(":".join(body.split("\t")[:2]))
    lab.plan(score=[{"model": "ci-spliceai"}], gwas={"leads": "leads.txt", "panel": "panel.vcf.gz"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("seqwarrant.steps.preflight.analyses.is_small", lambda vcf: False)
        patch.setattr("seqwarrant.registry.weights.installed", lambda card: None)
        assert "no index" in " ".join(examine(Project(lab.root)).findings.notes)
        pysam.tabix_index(str(lab / "panel.vcf.gz"), preset="vcf")
        assert "no index" not in " ".join(examine(Project(lab.root)).findings.notes)


def test_only_the_samples_of_today_are_remembered(lab, opened):
    lab.sheet("A", "B")
    lab.plan(regions=["chr1"])
    examine(Project(lab.root))
    assert len(json.loads((lab / "work/cache/inspections.json").read_text())) == 2


def test_the_default_column_is_still_checked_when_it_is_spelled_out(lab, opened):
    rows = "A\tdata/A.vcf\t\nB\tdata/B.vcf\tB\nC\tdata/C.vcf\t\n"
    (lab / "config/samples.tsv").write_text(f"sample\tvcf\tvcf_sample\n{rows}")
    with pytest.raises(UserError, match="none of them named B"):
        examine(Project(lab.root))


def test_new_regions_open_every_sample(lab, opened):
    lab.plan(regions=["chr2"])
    assert examine(Project(lab.root)).findings.records["B"] == 0
    assert sorted(opened) == ["A", "B", "C"]


def test_a_file_that_has_become_faulty_is_refused_each_time(lab, opened):
    lab.append("data/C.vcf", "chr1\tsomewhere\t.\tA\tT\t50\tPASS\t.\tGT\t0/1\n")
    for _ in range(2):
        with pytest.raises(UserError, match="no whole number"):
            examine(Project(lab.root))
    assert sorted(opened) == ["A", "A", "C", "C"]


def test_a_new_column_in_the_sheet_is_checked_in_a_file_that_is_unchanged(lab, opened):
    rows = "A\tdata/A.vcf\t\nB\tdata/B.vcf\tabsent\nC\tdata/C.vcf\t\n"
    (lab / "config/samples.tsv").write_text(f"sample\tvcf\tvcf_sample\n{rows}")
    with pytest.raises(UserError, match=r"row 3: .*absent"):
        examine(Project(lab.root))
    assert sorted(opened) == ["A", "B"]


def test_of_a_files_contigs_only_those_spelled_otherwise_are_kept(lab, opened):
    (lab / "data/B.vcf").write_text((lab / "data/B.vcf").read_text().replace("chr1", "1"))
    examine(Project(lab.root))
    lab.plan(purpose="Another")
    assert examine(Project(lab.root)).findings.renamed == {"B": {"1": "chr1"}}
    assert sorted(opened) == ["A", "A", "B"]
    assert "chr2" not in (lab / "work/cache/inspections.json").read_text()


def test_samples_that_are_opened_at_once_each_keep_their_own_findings(lab):
    head, _, body = (lab / "data/A.vcf").read_text().partition("\tA\n")
    counts = {f"S{number}": number % 3 + 1 for number in range(40)}
    for name, count in counts.items():
        rows = "".join(body.splitlines(keepends=True)[:count])
        (lab / f"data/{name}.vcf").write_text(f"{head}\t{name}\n{rows}")
    lab.sheet(*counts)
    assert examine(Project(lab.root)).findings.records == counts
