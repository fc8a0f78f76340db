import hashlib
import shutil

import pytest

from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.project import Project
from seqwarrant.governance.signing import approval, releasing, warrants
from seqwarrant.governance.signing.ssh import sign
from seqwarrant.governance.signing.store import recording
from seqwarrant.spec.policy import Person
from seqwarrant.spec.warrant import Warrant
from seqwarrant.storage import digests
from tests.builders.forgery import keep, lines, rechain


def faults(lab, *options):
    outcome = lab.cli("verify", "--json", *options)
    assert outcome.code == bool(outcome.json["faults"])
    return "\n".join(outcome.json["faults"])


def release(lab, who="ada", *options):
    return lab.cli("release", "--key", lab.home / who, "--yes", *options)


def test_a_copied_project_verifies_and_is_left_as_it_was(finished):
    before = {path: path.stat().st_mtime_ns for path in finished.root.rglob("*")}
    verdict = finished.cli("verify", "--json").ok().json
    assert (verdict["warrants"], verdict["results"]) == (1, len(finished.results()))
    assert (verdict["inputs"], verdict["unchecked"]) == (5, [])
    assert before == {path: path.stat().st_mtime_ns for path in finished.root.rglob("*")}


def test_absent_inputs_are_named_and_are_no_fault(finished):
    shutil.rmtree(finished / "work")
    (finished / "data/A.vcf").unlink()
    assert finished.cli("verify", "--json").ok().json["unchecked"] == ["input sample.A.vcf"]
    shutil.rmtree(finished / "config")
    assert "input reference.fasta" in finished.cli("verify").ok().text


@pytest.mark.parametrize(
    ("path", "old", "new", "fault"),
    [
        ("results/variants.tsv", "missense", "missensE", "variants.tsv changed after it was made"),
        ("data/B.vcf", "0/1", "1/1", "input sample.B.vcf changed"),
        ("audit/ledger.jsonl", "completed", "Completed", "was altered"),
    ],
)
def test_one_changed_byte_is_named(finished, path, old, new, fault):
    finished.replace(path, old, new)
    assert fault in faults(finished)


def test_added_removed_and_swapped_results_are_named(finished):
    calls = finished / "results/calls"
    (finished / "results/mine.vcf").write_text("")
    (finished / "results/more").symlink_to(finished / "data")
    (finished / "results/dictionary.tsv").unlink()
    shutil.copy(calls / "A.vcf.gz", calls / "B.vcf.gz")
    assert faults(finished).splitlines() == [
        "results/calls/B.vcf.gz changed after it was made: "
        "it holds what was made as results/calls/A.vcf.gz.",
        "results/dictionary.tsv is missing.",
        "results/mine.vcf has no warrant: no recorded job made it.",
        "results/more has no warrant: no recorded job made it.",
    ]


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        (lambda all_: all_[:5] + all_[6:], "does not follow"),
        (lambda all_: [*all_[:5], all_[6], all_[5], *all_[7:]], "does not follow"),
        (lambda all_: all_[:-2], ".html has no warrant: its job has no recorded end"),
        (lambda all_: all_[:1], "the ledger does not record it"),
        (lambda all_: [], "missing or empty"),
    ],
    ids=["dropped", "reordered", "tail cut", "all but the first", "emptied"],
)
def test_lost_or_moved_lines_are_named(finished, edit, fault):
    keep(finished, edit(lines(finished)))
    assert fault in faults(finished)


@pytest.mark.parametrize(
    ("event", "change", "fault"),
    [
        ("submitted", {"time": "2999-01-01T00:00:00+00:00"}, "no valid warrant"),
        ("submitted", {"warrant": "0" * 64}, "no valid warrant"),
        ("finished", {"inputs": {"work/x": "0" * 64}}, "neither approved nor made"),
        ("finished", {"job": 1}, "No job was submitted"),
        ("finished", {"outputs": 7}, "lacks what such an entry holds"),
        ("approved", {"requester": {}}, "does not say what its warrant says"),
        ("ended", {"event": "hypothesised", "outputs": {"results/x": ""}}, "no hypothesis"),
    ],
)
def test_a_forged_entry_in_an_unbroken_chain_is_named(finished, event, change, fault):
    entries = finished.ledger()
    rechain(finished, entries)
    assert not faults(finished)
    next(entry for entry in entries if entry["event"] == event).update(change)
    rechain(finished, entries)
    assert fault in faults(finished)


def test_an_unreadable_end_or_whole_of_the_ledger_is_called_that(finished):
    whole = lines(finished)
    keep(finished, [*whole, b'{"event":"ended"}'])
    assert "unfinished last line" in finished.cli("verify").ok().text
    keep(finished, [line.replace(b"\n", b"\r\n") for line in whole])
    assert "Windows line ends" in finished.cli("verify").text


def test_a_folder_that_cannot_be_listed_is_named(finished, monkeypatch):
    (finished / "results/closed").mkdir()
    assert not faults(finished)
    monkeypatch.setattr("os.access", lambda path, _: "results/closed" not in str(path))  # For root.
    assert "results/closed has no warrant" in faults(finished)


def test_what_cannot_be_read_is_one_named_fault(finished, monkeypatch):
    def of_file(path, readable=digests.of_file):
        if path.name in ("variants.tsv", "call.smk"):
            raise PermissionError
        return readable(path)

    finished.cli("export", "out").ok()
    monkeypatch.setattr(digests, "of_file", of_file)  # Root reads anything.
    assert faults(finished, "out").startswith("rules/call.smk cannot be read. Mend")
    closed = ("project/results/calls", "out/rules")
    monkeypatch.setattr("os.access", lambda path, _: not str(path).endswith(closed))
    assert (
        faults(finished, "out") == "rules/ cannot be read. Mend its permissions, or copy it again."
    )
    named = [fault.partition(" cannot be read.")[0] for fault in faults(finished).splitlines()]
    assert named == ["results/calls/", "results/variants.tsv"]


def test_an_edited_warrant_is_one_fault_and_not_one_for_each_job(finished):
    finished.replace(next((finished / "audit/warrants").glob("*.json")), "A test", "A lie")
    (fault,) = faults(finished).splitlines()
    assert "was edited after it was signed" in fault


def test_a_run_that_the_ledger_does_not_know_is_named(finished):
    (finished / "runs/held/audit").mkdir(parents=True)  # Made, but never authorised or started.
    shutil.copytree(finished / "audit", finished / "runs/ran/audit")
    shutil.copytree(finished / "results/calls", finished / "runs/made/results")
    assert faults(finished).splitlines() == [
        f"runs/{name} has no warrant: the ledger records no such run." for name in ("made", "ran")
    ]


def test_a_link_is_no_litter(finished):
    (finished / "results/Thumbs.db").write_text("")
    (finished / "results/.DS_Store").symlink_to(finished / "data")
    assert faults(finished) == "results/.DS_Store has no warrant: no recorded job made it."


def test_a_key_that_was_added_to_the_policy_afterwards_signs_nothing(finished):
    finished.policy(approvers=finished.people("ada", "eve"))
    project, eve = Project(finished.root), Person(**finished.people("eve")[0])
    honest = approval.draft(project, examine(project), finished.home / "ada", True).warrant
    forged = honest.model_copy(update={"approver": eve, "requester": eve})
    with recording(project, Warrant, signed := sign(forged, finished.home / "eve")):
        project.ledger.append("approved", **warrants.facts(signed))
    assert "was added to config/policy.yaml, and nobody has signed" in faults(finished)


def test_a_forged_revocation_is_named(finished):
    finished.cli("revoke", "--key", finished.home / "ada").ok()
    assert not faults(finished)
    entries = finished.ledger()
    entries[-1]["by"] = Person(**finished.people("bob")[0]).plain()
    rechain(finished, entries)
    assert "revocation does not bear the signature of bob" in faults(finished)


def test_only_trusted_keys_may_have_signed(finished):
    keys = ("--trusted-keys", finished.home / "bob.pub")
    assert "signed as approver and requester, and is not among the" in faults(finished, *keys)
    verdict = finished.cli("verify", "--json", *keys, "--trusted-keys", finished.home / "ada.pub")
    assert [signer["trusted_as"] for signer in verdict.ok().json["signers"]] == ["line 1 (ada.pub)"]
    assert "private key" in finished.cli("verify", "--trusted-keys", finished.home / "ada").text


def test_a_replaced_child_ledger_is_named(finished, tmp_path_factory):
    child = finished.copy(tmp_path_factory.mktemp("child"))
    shutil.copytree(child.root, finished / "runs/one", symlinks=True)
    head = child.ledger()[-1]["hash"]
    Project(finished.root).ledger.append("child", path="runs/one", head=head)
    assert not faults(finished)
    finished.replace("runs/one/results/variants.tsv", "missense", "nonsense")
    assert "runs/one: results/variants.tsv changed" in faults(finished)
    rechain(child, [*child.ledger()[:-1], child.ledger()[-1] | {"user": "eve"}])
    shutil.copy(child / "audit/ledger.jsonl", finished / "runs/one/audit")
    assert "runs/one: Its ledger is not the one" in faults(finished)


# Releases


def test_a_release_seals_the_ledger_until_it_grows(finished):
    assert "unsealed" in finished.cli("verify").ok().text
    assert "No release" in faults(finished, "--require-release")
    assert "no terminal" in finished.cli("release", "--key", finished.home / "ada").text
    release(finished).ok()
    verdict = finished.cli("verify", "--json", "--require-release").ok().json
    assert (verdict["unsealed"], verdict["release"]["current"]) == (0, True)
    assert verdict["complete"]
    assert "unsealed" not in finished.cli("verify").text
    finished.cli("revoke").ok()
    assert finished.cli("verify", "--json").ok().json["unsealed"] == 1
    assert "It has been revoked or replaced" in finished.cli("verify").text


def test_a_release_that_misstates_completeness_is_named(finished):
    project, key = Project(finished.root), finished.home / "ada"
    draft, _ = releasing.draft(project, key, True, None)
    releasing.record(project, sign(draft.model_copy(update={"complete": False}), key))
    assert "disagree on whether the whole plan had run" in faults(finished)


def test_what_does_not_verify_is_not_released(finished, tmp_path_factory, _new_lab):
    finished.replace("results/variants.tsv", "missense", "nonsense")
    assert "variants.tsv changed" in release(finished).text
    assert finished.ledger()[-1]["reason"] == "verification failed"
    assert "Nothing has been made" in release(_new_lab.copy(tmp_path_factory.mktemp("x"))).text


def test_a_chain_rewritten_or_cut_after_a_release_is_named(finished):
    release(finished).ok()
    finished.replace("results/variants.tsv", "missense", "nonsense")
    entries = finished.ledger()
    join = next(e for e in finished.ledger("finished") if "results/variants.tsv" in e["outputs"])
    forged = hashlib.sha256(finished.results()["results/variants.tsv"]).hexdigest()
    entries[join["seq"] - 1]["outputs"]["results/variants.tsv"] = forged
    rechain(finished, entries)
    assert "signed over another ledger" in faults(finished)
    rechain(finished, entries[:-1])
    assert "audit/releases/" in faults(finished)


def test_results_under_a_revoked_warrant_are_not_released(finished):
    finished.cli("revoke").ok()
    assert "warrant was revoked" in release(finished).text
    finished.approve().ok()
    assert "warrant was revoked" in release(finished).text
    started = {"warrant": finished.ledger("approved")[-1]["warrant"]}
    Project(finished.root).ledger.append("started", **started)
    release(finished).ok()


def test_a_run_under_a_replaced_warrant_does_not_bring_its_policy_back(finished):
    finished.policy(self_release=False)
    finished.approve().ok()
    project = Project(finished.root)
    draft, _ = releasing.draft(project, finished.home / "ada", True, None)
    project.ledger.append("started", warrant=draft.warrant)
    assert "revoked or replaced" in release(finished).text
    head = finished.ledger()[-1]["hash"]
    releasing.record(
        project, sign(draft.model_copy(update={"follows": head}), finished.home / "ada")
    )
    assert "revoked or replaced" in faults(finished)


def test_a_release_does_not_cover_a_child_that_changed_after_it(finished, _finished_lab):
    shutil.copytree(_finished_lab.root, finished / "runs/one", symlinks=True)
    parent, child = Project(finished.root).ledger, Project(finished / "runs/one").ledger
    parent.append("child", path="runs/one", head=child.entries()[-1]["hash"])
    release(finished).ok()
    (finished / "runs/one/results/variants.tsv").unlink()
    head = child.append("set_aside", files={"results/variants.tsv": "missing"})["hash"]
    assert "runs/one: Its results changed" in faults(finished)
    parent.append("child", path="runs/one", head=head)
    assert faults(finished, "--require-release") == "No release covers these results."


def test_a_policy_can_require_three_people(lab):
    people = {"requesters": lab.people("bob"), "releasers": lab.people("ada", "bob", "eve")}
    lab.policy(self_approval=False, self_release=False, **people)
    lab.request("bob").ok(), lab.approve("ada").ok()
    lab.snakemake("results/calls/A.vcf.gz").ok()
    lab.policy(self_release=True)  # Too late: the policy that was signed with the plan counts.
    for who in ("ada", "bob"):
        assert "self_release: false" in release(lab, who).text
    release(lab, "eve", "--accept-flags").ok()  # A pilot has had no identity check.
    assert "The plan is NOT complete" in lab.cli("verify").ok().text
    (signed,) = (lab / "audit/releases").glob("*.json")
    assert '"complete":false' in signed.read_text()
    signers = lab.cli("verify", "--json").ok().json["signers"]
    roles = {signer["name"]: signer["roles"] for signer in signers}
    assert roles == {"ada": ["approver"], "bob": ["requester"], "eve": ["releaser"]}


def test_a_stranger_does_not_release(finished):
    assert "not the key of a releaser" in release(finished, "eve").text


def test_the_record_names_no_file_of_the_users(finished):
    records = [*(finished / "audit").rglob("*.json*"), *(finished / "logs").rglob("*.log")]
    assert len(records) > 10
    for record in records:
        assert "data/" not in record.read_text()
        assert "pytest-" not in record.read_text()
