"""Who may sign, and when a signature stops counting."""

import json
import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.project import Project
from seqwarrant.governance.refusal import Refusal
from seqwarrant.governance.signing.policies import in_force
from seqwarrant.spec.policy import Policy
from tests.builders.project import seqwarrant


def denial(lab):
    """What the gate would say now, without the cost of starting Snakemake."""
    from seqwarrant.governance.signing import warrants

    project = Project(lab.root)
    try:
        warrants.current(project, examine(project))
    except Refusal as refusal:
        return str(refusal)
    return None


def warrant_file(lab):
    return lab / f"audit/warrants/{lab.ledger('approved')[-1]['warrant'][:16]}.json"


def test_stock_ssh_keygen_checks_a_warrant(lab):
    lab.approve().ok()
    (lab / "signers").write_text("ada " + (lab.home / "ada.pub").read_text())
    command = ["ssh-keygen", "-Y", "verify", "-f", "signers", "-I", "ada"]
    command += ["-n", "seqwarrant-warrant", "-s", f"{warrant_file(lab)}.sig"]
    done = subprocess.run(command, cwd=lab.root, input=warrant_file(lab).read_bytes())
    assert done.returncode == 0
    assert json.loads(warrant_file(lab).read_text())["yes"] is True


def test_with_no_terminal_the_answer_is_no(lab):
    outcome = lab.cli("approve", "--key", lab.home / "ada")
    assert outcome.code and "no terminal" in outcome.text
    assert not lab.ledger("approved")


@pytest.mark.parametrize(("answer", "signed"), [(b"y\n", True), (b"\n", False)])
def test_at_a_terminal_the_person_is_asked(lab, answer, signed):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    command = [sys.executable, "-m", "seqwarrant", "approve", "--key", lab.home / "ada"]
    done = subprocess.run(command, cwd=lab.root, stdin=theirs, capture_output=True, text=True)
    assert "self-approval" in done.stdout
    assert bool(lab.ledger("approved")) == signed


def test_approve_shows_what_changed_and_no_control_character(lab):
    lab.approve().ok()
    lab.plan(purpose="hide\x1b[2Kthis", regions=["chr1"])
    lab.sheet("A")
    lab.policy(warrant_days=5)
    text = lab.approve().ok().text
    for line in ("sample B removed", 'plan.regions: (not set) -> ["chr1"]', "30.0 -> 5.0"):
        assert line in text
    assert "\x1b" not in text


def test_an_expired_warrant_is_refused(lab):
    lab.policy(warrant_days=0.000001)
    lab.approve().ok()
    lab.refuses(reason="expired", says="seqwarrant approve")


@pytest.mark.parametrize("signed", [False, True])
def test_a_revoked_warrant_is_refused_until_a_new_one_is_signed(finished, signed):
    finished.cli("revoke", *(["--key", finished.home / "ada"] if signed else [])).ok()
    finished.refuses(reason="revoked")
    finished.approve().ok()
    assert denial(finished) is None


def test_an_edited_warrant_is_refused_and_can_be_replaced(finished):
    finished.replace(warrant_file(finished), '"expires":"2', '"expires":"3')
    finished.refuses(reason="not genuine", says="edited after it was signed")
    finished.approve().ok()
    assert denial(finished) is None
    assert "edited after it was signed" in finished.cli("verify").text


def test_another_warrants_signature_does_not_pass(lab):
    lab.approve().ok()
    old = f"{warrant_file(lab)}.sig"
    lab.approve().ok()
    shutil.copy(old, f"{warrant_file(lab)}.sig")
    assert "does not bear the signature of ada" in denial(lab)


def test_an_old_warrant_does_not_come_back_with_its_plan(lab):
    lab.approve().ok()
    lab.plan(purpose="Another")
    lab.approve().ok()
    lab.plan(purpose="A test")
    lab.refuses(reason="plan changed", says="plan.purpose: Another -> A test")


@pytest.mark.parametrize(
    ("path", "old", "new", "named"),
    [
        ("data/genes.gtf", "synthetic", "Synthetic", "input reference.genes changed"),
        ("config/samples.tsv", "B\t", "C\t", "sample C added"),
        ("config/policy.yaml", "threads: 32", "threads: 64", "policy.budget.threads: 32 -> 64"),
    ],
)
def test_a_change_voids_the_warrant_and_is_named(lab, path, old, new, named):
    lab.approve().ok()
    lab.replace(path, old, new)
    assert named in denial(lab)


def test_changed_weights_void_the_warrant(lab, ci_spliceai, home, monkeypatch):
    shutil.copytree(ci_spliceai, copy := lab.home / "home" / ci_spliceai.relative_to(home))
    monkeypatch.setenv("SEQWARRANT_HOME", str(lab.home / "home"))
    lab.plan(score=[{"model": "ci-spliceai"}])
    lab.approve().ok()
    for file in copy.rglob("*.safetensors"):
        file.write_bytes(file.read_bytes()[:-1] + b"!")
    lab.refuses(reason="plan changed", says="input model.ci-spliceai.weights changed")


def test_spelling_order_defaults_and_paths_leave_the_warrant_good(lab):
    lab.plan(regions=["chr1:1-9,000", "chr1:8000-12000"])
    lab.approve().ok()
    (lab / "data/genome.fa").rename(lab / "data/my génome's.fa")
    (lab / "config/panel.bed").write_text("track name=x\r\nchr1\t0\t12000\tname\r\n")
    reference = {"genes": "data/genes.gtf", "fasta": "data/my génome's.fa"}
    lab.plan(reference=reference, regions="config/panel.bed", rank={"impacts": ["high"]})
    lab.policy(data_classes=["research", "public"])
    lab.sheet("B", "A")
    assert denial(lab) is None


def test_an_unlisted_key_cannot_approve(lab):
    assert "is not the key of an approver" in lab.approve("eve").text
    assert [entry["event"] for entry in lab.ledger()] == ["founded", "refused"]


def test_a_policy_does_not_authorise_itself(lab):
    lab.policy(approvers=lab.people("ada", "eve"))
    assert "nobody has signed for that" in lab.approve("eve").text
    lab.refuses(reason="not approved")
    lab.policy(approvers=lab.people("eve"))
    lab.approve("ada").ok()
    lab.policy(approvers=[lab.people("eve")[0] | {"name": "Eve 猜颗颤敦"}])
    assert "Eve 猜颗颤敦" in lab.approve("eve").ok().text
    lab.policy(approvers=lab.people("ada", "eve"))
    assert "nobody has signed for that" in lab.approve("ada").text
    lab.cli("verify").ok()


def test_a_policy_signed_alone_takes_effect_and_ends_the_warrant(lab):
    lab.approve().ok()
    before = (lab / "config/policy.yaml").read_text()
    lab.policy(approvers=lab.people("eve"), endpoints=[{"model": "openai/x"}])
    assert lab.cli("approve", "--policy", "--key", lab.home / "eve", "--yes").code
    with pytest.raises(Refusal, match="approve --policy"):
        in_force(Project(lab.root))
    assert (
        "openai/x" in lab.cli("approve", "--policy", "--key", lab.home / "ada", "--yes").ok().text
    )
    assert in_force(Project(lab.root))["config/policy.yaml"].endpoints
    (lab / "config/policy.yaml").write_text(before)
    assert "revoked" in denial(lab)
    lab.cli("verify").ok()


UNSORTED = {
    "endpoints": [{"model": "n", "data_classes": ["research", "public"]}, {"model": "m"}],
    "input_folders": ["./data/"],
}


def test_a_policy_needs_no_new_signature_when_it_is_only_written_another_way(lab):
    lab.policy(**UNSORTED)
    lab.approve().ok()
    lab.policy(endpoints=[{"model": "m"}, {"model": "n"}], input_folders=["data"])
    assert in_force(Project(lab.root))
    assert denial(lab) is None


def test_a_policy_that_was_signed_as_it_was_written_stays_in_force(lab):
    lab.policy(**UNSORTED)
    with pytest.MonkeyPatch.context() as patch:  # As an older version signed it.
        patch.setattr(Policy, "normal", property(lambda policy: policy))
        lab.cli("approve", "--policy", "--key", lab.home / "ada", "--yes").ok()
        lab.approve().ok()
    assert json.loads(warrant_file(lab).read_text())["covers"]["policy"]["input_folders"] == [
        "./data/"
    ]
    assert in_force(Project(lab.root))
    lab.cli("verify").ok()
    assert "policy." not in lab.approve().ok().text
    lab.policy(input_folders=["."])
    with pytest.raises(Refusal, match="approve --policy"):
        in_force(Project(lab.root))


def test_a_policy_can_forbid_yes(lab):
    lab.policy(allow_yes=False)
    assert "forbids --yes" in lab.approve().text


@pytest.fixture
def guarded(lab):
    lab.plan(data_class="patient")
    lab.policy(data_classes=["patient"], requesters=lab.people("bob"))
    return lab


def test_patient_data_needs_two_people(guarded):
    assert "patient data needs two people" in guarded.approve().text
    guarded.request("ada").ok()
    assert "both requester and approver" in guarded.approve().text
    assert "not the key of a requester" in guarded.request("eve").text
    guarded.request("bob").ok()
    assert "not the key of an approver" in guarded.approve("bob").text
    guarded.approve().ok()
    assert denial(guarded) is None
    assert guarded.ledger("approved")[0]["requester"]["name"] == "bob"


@pytest.mark.parametrize(("name", "key"), [("Ada", "bob"), ("someone", "ada")])
def test_one_person_is_not_two_by_a_second_key_or_name(guarded, name, key):
    guarded.policy(requesters=[guarded.people(key)[0] | {"name": name}])
    guarded.request(key).ok()
    assert "both requester and approver" in guarded.approve().text


def test_a_request_serves_once(guarded):
    guarded.request("bob").ok()
    guarded.approve().ok()
    guarded.cli("revoke").ok()
    assert "needs two people" in guarded.approve().text


def countersign(lab, edit=lambda text: text):
    (away := lab.home / "laptop").mkdir()
    (away / "r.json").write_text(edit((lab / lab.request("bob").json["file"]).read_text()))
    options = ("--request", "r.json", "--key", lab.home / "ada", "--yes", "--json")
    return away, seqwarrant(away, "approve", *options)


def test_an_approver_countersigns_without_the_data(guarded):
    away, outcome = countersign(guarded)
    assert "patient" in outcome.ok().text
    file = away / outcome.json["file"]
    guarded.cli("approve", "--warrant", file).ok()
    assert denial(guarded) is None
    guarded.cli("revoke").ok()
    assert "used before" in guarded.cli("approve", "--warrant", file).text


def test_a_warrant_for_an_older_plan_is_not_taken_in(guarded):
    away, outcome = countersign(guarded)
    guarded.plan(purpose="Another")
    assert (
        "A test -> Another" in guarded.cli("approve", "--warrant", away / outcome.json["file"]).text
    )
    assert not guarded.ledger("approved")


def test_a_warrant_serves_one_project(guarded, tmp_path_factory):
    examine(Project(guarded.root))  # Both then have one key, and so the same pseudonyms.
    twin = guarded.copy(tmp_path_factory.mktemp("twin"))
    twin.approve("eve")  # From here the two ledgers differ.
    guarded.request("bob").ok()
    away, outcome = countersign(guarded)
    assert "another project" in twin.cli("approve", "--warrant", away / outcome.json["file"]).text


def test_an_edited_request_is_not_countersigned(guarded):
    _, outcome = countersign(guarded, lambda text: text.replace("A test", "Harmless"))
    assert outcome.code and "for another plan" in outcome.text


@pytest.mark.parametrize("by_link", [False, True])
def test_an_input_outside_the_permitted_folders_is_refused(lab, by_link):
    lab.policy(input_folders=["data"])
    lab.approve().ok()
    outside = (lab / "data/A.vcf").rename(lab / "data-A.vcf")
    if by_link:
        (lab / "data/A.vcf").symlink_to(outside)
    else:
        lab.replace("config/samples.tsv", "data/A.vcf", "data/../data-A.vcf")
    lab.refuses(reason="input_folders", says=str(outside))


def test_a_denied_data_class_model_and_licence_are_all_named(lab):
    lab.plan(data_class="proprietary", score=[{"model": "spliceai"}])
    lab.policy(models=["ci-spliceai"], licences=["CC-BY-4.0"])
    lab.refuses(
        reason="(data_classes, licences, models)", says="does not permit the model spliceai"
    )


def test_a_plan_over_the_budget_is_refused(lab):
    lab.policy(budget={"cpu_hours": 1e-9})
    assert "CPU hours" in lab.approve().text
    lab.policy(budget={"jobs": 3})
    lab.approve().ok()
    lab.refuses(reason="the budget is 3")


@pytest.mark.parametrize(
    ("site", "says"),
    [
        ({"self_approval": False}, "does not allow self-approval"),
        ({"data_classes": ["public"]}, "does not permit research data"),
        ({"folder_classes": {"/": "patient"}}, "to be patient data"),
        ({"warrant_days": 1}, "1 days at most"),
        ({"approvers": "bob"}, "does not list ada"),
    ],
)
def test_the_site_policy_binds_a_project(lab, monkeypatch, site, says):
    lab.approve().ok()
    if "approvers" in site:
        site = {"approvers": lab.people("bob")}
    Path(path := lab.home / "site.yaml").write_text(yaml.safe_dump({"self_approval": True} | site))
    monkeypatch.setenv("SEQWARRANT_SITE_POLICY", str(path))
    assert says in denial(lab)
