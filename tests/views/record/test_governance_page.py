import html
import re
import shutil

from seqwarrant.governance.auditing.verify import verify
from seqwarrant.governance.project import Project
from seqwarrant.registry.cards import model_card
from seqwarrant.views.record import governance_page


def page(root):
    """Its text, as a reader sees it."""
    project, out = Project(root), root.parent / "governance.html"
    governance_page.write(project, verify(project), out)
    body = out.read_text().partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def test_it_tells_what_was_run_and_all_that_came_after(finished):
    finished.cli("release", "--key", finished.home / "ada", "--yes", "--meaning", "<b>Seen").ok()
    finished.plan(purpose="Something else")
    finished.policy(warrant_days=7)
    finished.approve().ok()
    finished.cli("revoke").ok()
    for _ in range(2):
        Project(finished.root).ledger.append("refused", action="run", reason="it was revoked")
    text = page(finished.root)
    assert "Verified." in text
    assert "Purpose A test" in text
    assert "Something else" not in text
    assert "self-approved signed with --yes" in text
    assert f"superseded {len(finished.ledger('submitted'))} " in text
    assert "revoked 0 " in text
    assert "The run ended: completed. " in text
    assert "was revoked with no signature" in text
    assert f"{len(finished.results())} <b>Seen" in text
    assert "run it was revoked 2 " in text
    assert "Days a warrant lasts 30 " in text
    assert "Another policy has been signed since" in text
    assert "For research use only" in text


def test_audit_alone_is_enough_and_its_faults_are_shown(finished, tmp_path):
    shutil.copytree(finished / "audit", tmp_path / "export/audit")
    text = page(tmp_path / "export")
    assert "Purpose A test" in text
    assert "NOT verified" in text
    assert "results/variants.tsv is missing" in text


def test_it_names_no_file_or_folder_of_the_users(lab):
    lab.policy(input_folders=[str(lab / "data")], folder_classes={str(lab / "data"): "research"})
    lab.approve().ok()
    strays = ("results/smith/one.vcf", "results/smith 2.vcf", "audit/warrants/smith.json")
    for stray in (*strays, "runs/smith/results/a", "runs/one/results/smith", "runs/one/audit/a"):
        (lab / stray).parent.mkdir(parents=True, exist_ok=True)
        (lab / stray).touch()
    Project(lab.root).ledger.append("child", path="runs/one", head="")
    lab.append("audit/ledger.jsonl", "junk\n")
    text = page(lab.root)
    assert "Something in results/ has no warrant: no recorded job made it. (2 times)" in text
    assert "audit/ledger.jsonl entry 4 is not a ledger entry" in text
    assert "runs/one: Something in results/" in text
    assert "under which nothing has run yet" in text
    assert not re.search(rf"smith|A\.vcf|genome\.fa|{lab.home.name}", text)


def test_an_edited_warrant_is_not_described(finished):
    (warrant,) = (finished / "audit/warrants").glob("*.json")
    finished.replace(warrant, "A test", "A lie")
    text = page(finished.root)
    assert "The last run's warrant cannot be read" in text
    assert "was edited after it was signed" in text
    assert "A lie" not in text


def test_a_models_limits_are_shown_and_a_card_revised_since_is_marked(lab, tmp_path, monkeypatch):
    monkeypatch.setattr("seqwarrant.registry.weights.installed", lambda _: lab / "data/genes.gtf")
    lab.plan(score=[{"model": "ci-spliceai"}])
    lab.approve().ok()
    text = page(lab.root)
    assert all(" ".join(limit.split()) in text for limit in model_card("ci-spliceai").limits)
    assert "not the installed one" not in text
    (card := tmp_path / "registry/models/ci-spliceai.yaml").parent.mkdir(parents=True)
    card.write_text("revised")
    monkeypatch.setattr("seqwarrant.views.provenance.software.BUNDLED", tmp_path)
    monkeypatch.setattr("seqwarrant.views.provenance.software.card_files", lambda _: [card])
    assert "not the installed one, for: ci-spliceai" in page(lab.root)
