import pytest
import yaml

from seqwarrant.governance.plans.drafting import Wish, draft
from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.project import Project
from seqwarrant.registry.routing import Need
from seqwarrant.spec.errors import UserError
from tests.builders.project import seqwarrant

pytestmark = pytest.mark.usefixtures("ci_spliceai")
SPLICING = Need(task="splicing")
MINE = """\
# Zoë's plan
purpose: "Mine"  # Why.
data_class: research
samples: config/samples.tsv
reference:
    fasta: data/genome.fa
    genes: data/genes.gtf
regions:
- chr1
# Ask Ada before changing these.
annotate:
- {name: pop, vcf: data/population.vcf.gz, fields: [ID, AF]}
score:
- model: ci-spliceai
  distance: 50  # Enough.
"""


@pytest.fixture
def file(lab):
    (lab / "config/config.yaml").write_text(MINE)
    return lab / "config/config.yaml"


def drafted(lab, **wish):
    return draft(Project(lab.root), Wish(**wish))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_draft_changes_only_what_was_wished_and_only_once(lab, file, newline):
    file.write_text(MINE, newline=newline)
    file.chmod(0o600)
    wish = {"need": SPLICING, "genes": ["DEMO3"], "regions": ["chr2"], "max_frequency": 0.01}
    first = drafted(lab, **wish)
    expected = MINE.replace("regions:\n- chr1", "regions: [chr2]")
    expected += "  only: {genes: [DEMO3], max_frequency: 0.01}\n"
    assert file.read_bytes() == expected.replace("\n", newline).encode()
    assert file.stat().st_mode & 0o777 == 0o600
    assert "+regions: [chr2]" in first.diff
    second = drafted(lab, **wish)
    assert second.diff == ""
    assert first.digest == second.digest == examine(Project(lab.root)).covers.digest


def test_a_subset_is_the_same_plan_as_a_shorter_sheet(lab, file):
    sheet = (lab / "config/samples.tsv").read_text()
    subset = drafted(lab, samples=["B"]).digest
    assert (lab / "config/samples.tsv").read_text() == sheet
    lab.sheet("B")
    assert drafted(lab, drop=["subset"]).digest == subset


def test_a_later_wish_inherits_nothing_in_silence(lab, file):
    drafted(lab, need=SPLICING, samples=["A"], genes=["DEMO1"])
    notes = " ".join(drafted(lab, need=SPLICING, max_frequency=0.1).notes)
    (entry,) = yaml.safe_load(file.read_text())["score"]
    assert entry["only"] == {"genes": ["DEMO1"], "max_frequency": 0.1}
    for said in ("still has `genes` (DEMO1)", "still takes only A", "still covers only chr1"):
        assert said in notes
    drafted(lab, drop=["genes", "max_frequency"])
    assert yaml.safe_load(file.read_text())["score"] == [{"model": "ci-spliceai", "distance": 50}]


@pytest.mark.parametrize(
    ("wish", "says"),
    [
        ({"samples": ["Z"], "genes": ["NOPE"]}, "(?s)subset names Z.*NOPE"),
        ({"consequences": ["misense"]}, "missense_variant"),
        ({"regions": ["chr9"]}, "no contig"),
        ({"regions": ["data/regions.bed"]}, "is a path"),
        ({"regions": ["regions.txt"]}, "is a path"),
        ({"drop": ["data_class"]}, "no 'data_class' to drop"),
    ],
)
def test_a_faulty_draft_is_never_written(lab, file, wish, says):
    with pytest.raises(UserError, match=says):
        drafted(lab, need=SPLICING, **wish)
    assert file.read_text() == MINE


def test_a_purpose_stays_text(lab, file):
    drafted(lab, purpose="x\ndata_class: public\n# y")
    plan = yaml.safe_load(file.read_text())
    assert (plan["purpose"], plan["data_class"]) == ("x\ndata_class: public\n# y", "research")


def test_missing_weights_get_the_fetch_command(lab, file, monkeypatch, tmp_path):
    monkeypatch.setenv("SEQWARRANT_HOME", str(tmp_path / "empty"))
    with pytest.raises(UserError, match="seqwarrant models fetch ci-spliceai"):
        drafted(lab, need=SPLICING)


@pytest.mark.parametrize(
    ("flags", "outcome"), [([], "question"), (["--task", "weather"], "refusal")]
)
def test_a_question_and_a_refusal_fail_and_write_nothing(lab, file, flags, outcome):
    result = lab.cli("plan", *flags, "--json")
    assert (result.code, result.json["outcome"], file.read_text()) == (1, outcome, MINE)


def test_flags_alone_take_a_new_project_to_a_valid_plan(lab):
    (lab / "data/population.vcf.gz").rename(sites := lab.home / "population.vcf.gz")
    for bam in (lab / "data").glob("*.bam*"):
        bam.unlink()
    seqwarrant(lab.home, "init", "new", "--approver=ada=ada.pub", "--samples", lab / "data").ok()
    file = lab.home / "new/config/config.yaml"
    comments = [line for line in file.read_text().splitlines() if line.lstrip().startswith("#")]
    result = seqwarrant(
        *(lab.home / "new", "plan", "--task=splicing", "--tissue=kidney", "--max-frequency=0.01"),
        *("--reference", lab / "data/genome.fa", "--genes", lab / "data/genes.gtf"),
        *("--caller=none", f"--source=pop={sites}:AF", "--sample=A,B"),
    ).ok()
    assert "not specific to kidney" in result.stdout
    assert set(comments) <= set(file.read_text().splitlines())
    plan = examine(Project(lab.home / "new")).covers.plan
    assert (plan["call"], plan["score"][0]["only"]["max_frequency"]) == (None, 0.01)
