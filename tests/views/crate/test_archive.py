"""An export as an auditor receives it.

tests/stored holds one of synthetic data, written in format 1 before a run recorded its targets and
a release its completeness. Never write it again: it shows that what users have stored still opens.
It has three signers, a refusal, a pilot, a failed run, a revocation, a new plan and a release.
"""

import re
import shutil
import subprocess
from zipfile import ZipFile

import pytest

from tests.builders.project import seqwarrant
from tests.conftest import ROOT

STORED = ROOT / "tests/stored"
SEALED = ("--trusted-keys", "keys", "--require-release", "--json")


@pytest.fixture
def desk(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    shutil.unpack_archive(tmp_path / "export.zip", tmp_path / "export")
    return tmp_path


def test_a_stored_export_still_verifies_and_reads(desk):
    found = seqwarrant(desk, "verify", "export.zip", *SEALED).ok().json
    assert (found["complete"], found["jobs"], found["failed"], found["refusals"]) == (
        True,
        22,
        1,
        1,
    )
    assert (found["approval"]["approver"], found["approval"]["requester"]) == ("ada", "bob")
    lines = seqwarrant(desk, "log", "-C", "export.zip", "--json").ok().json["lines"]
    assert [bool(line["details"]) for line in lines if line["event"] == "ended"] == [1, 1, 0]
    changed = dict([line for line in lines if line["event"] == "approved"][1]["details"])["Changed"]
    assert changed.startswith("policy.warrant_days: 30.0 -> 7.0, plan.score.ci-spliceai.")
    assert "Releasers: cyd" in seqwarrant(desk, "log", "-C", "export.zip", "--plans").ok().text
    traced = seqwarrant(desk, "trace", "-C", "export.zip", "results/variants.tsv").ok().text
    assert "model.ci-spliceai.weights" in traced
    assert "--with-results" in seqwarrant(desk, "twin", "-C", "export.zip", "A").text


@pytest.mark.parametrize(("top", "slash"), [("export/", "/"), ("To ada/export/", "\\"), ("", "/")])
def test_an_export_that_was_packed_again_is_the_same_export(desk, top, slash):
    litter = (".DS_Store", "results/._dictionary.tsv", "audit/warrants/._a.json", "rules/Thumbs.db")
    with ZipFile(desk / "export.zip") as sent, ZipFile(desk / "again.zip", "w") as again:
        files = {top + name: sent.read(name) for name in sent.namelist()}
        files |= dict.fromkeys([f"__MACOSX/{top}._audit", *(top + name for name in litter)], b"")
        for name, content in files.items():
            again.writestr(name.replace("/", slash), content)
    for name, content in files.items():
        (desk / "again" / name).parent.mkdir(parents=True, exist_ok=True)
        (desk / "again" / name).write_bytes(content)
    for path in ("again.zip", "again"):
        assert seqwarrant(desk, "verify", path, *SEALED).ok().json["results"] == 3


def test_what_is_not_one_export_is_called_that(desk):
    shutil.copytree(desk / "export", desk / "two/a")
    shutil.copytree(desk / "export", desk / "two/b")
    for name in ("two", "keys"):
        shutil.make_archive(desk / name, "zip", desk / name)
    for path, says in {
        "two.zip": "holds 2 exports",
        "keys.zip": "holds no export",
        "two": "is not a project",
        "keys/ada.pub": "--file",
        "typo.zip": "does not exist",
    }.items():
        assert says in seqwarrant(desk, "verify", path).text


def test_a_zips_faults_name_no_temporary_folder(desk):
    ledger = desk / "export/audit/ledger.jsonl"
    ledger.write_text(ledger.read_text().replace("not approved", "fine"))
    shutil.make_archive(desk / "edited", "zip", desk, "export")
    for command in (["verify"], ["log", "-C"]):
        faults = seqwarrant(desk, *command, "edited.zip", "--json").json["faults"]
        assert faults[0] == "audit/ledger.jsonl entry 3 was altered after it was written."


def by_hand(folder, script):
    page = (ROOT / "docs/reference/formats.md").read_text().partition("## Without seqwarrant")[2]
    command = ["bash", "-c", re.findall(r"```sh\n(.*?)```", page, re.DOTALL)[script]]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_the_manuals_check_by_hand_works(desk):
    key = desk / "keys/ada.pub"
    key.write_bytes(b"\xef\xbb\xbf" + key.read_bytes().replace(b"\n", b"\r\n"))
    good = by_hand(desk, 0)
    assert re.findall(r"signature for (\w+)", good.stdout) == ["ada", "ada", "ada", "cyd"]
    assert good.stdout.endswith("results/dictionary.tsv: OK\nAll good\n")
    shutil.copy(desk / "export/results/dictionary.tsv", desk / "variants.tsv")
    (desk / "report.html").write_text('"data:text/html;filename=top.html;base64,YWI="')
    found = by_hand(desk, 1).stdout
    assert found == "variants.tsv: results/dictionary.tsv\npages/top.html: NOT released\n"
    assert (desk / "pages/top.html").read_text() == "ab"


@pytest.mark.parametrize(
    "pattern", ["keys/cyd.pub", "*/results/*.tsv", "*/audit/*.jsonl", "*/audit/warrants/*.json"]
)
def test_the_check_by_hand_stops_at_a_fault(desk, pattern):
    file = next(desk.glob(pattern))
    file.write_text(file.read_text().replace("e", "E", 1))
    assert by_hand(desk, 0).returncode
