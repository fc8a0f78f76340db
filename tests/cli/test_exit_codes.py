"""What a script sees: one JSON document, and a code from the manual's table."""

import re

import pytest

from seqwarrant.cli.app import PANELS
from seqwarrant.governance.signing import approval
from tests.builders.project import seqwarrant
from tests.conftest import ROOT

WITHOUT_JSON = {"demo", "init", "serve", "score", "annotate", "pgx"}
REPORTING = sorted({name for names in PANELS.values() for name in names} - WITHOUT_JSON)
NEEDED = {
    "approve": "--key ada",
    "request": "--key ada",
    "release": "--key ada",
    "twin": "A",
    "trace": "results/variants.tsv",
    "whois": "A",
    "watch": "--once",
    "models": "show none",
    "resources": "show none",
    "tokens": "list",
}


def documented(words):
    """The code in the one row of the manual that has these words."""
    manual = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
    (table,) = re.findall(r"^\| Exit code \|.*\n((?:\|.*\n)+)", manual, re.MULTILINE)
    (code,) = re.findall(rf"^\| (\d+) \|.*{words}", table, re.MULTILINE)
    return int(code)


def failed(outcome, words):
    assert (outcome.code, outcome.json["ok"]) == (documented(words), False), outcome.text
    return outcome.json


@pytest.mark.parametrize("name", REPORTING)
def test_each_command_fails_in_json(tmp_path, name):
    command = [name, *NEEDED.get(name, "").split(), "--json"]
    misused = failed(seqwarrant(tmp_path, *command, "--colour"), "wrong option")
    assert "--colour" in misused["problems"][0]
    if name != "doctor":
        assert failed(seqwarrant(tmp_path, *command), "Bad input")["problems"]


def test_a_refusal_is_told_from_bad_input(lab):
    assert lab.cli("check", "--json").code == documented("Nothing went wrong")
    failed(lab.request("eve"), "Refused")
    lab.plan(data_class="patient")
    failed(lab.request("ada"), "Refused")
    lab.plan(data_class="research", samples="nowhere.tsv")
    failed(lab.request("ada"), "Bad input")


def test_a_failed_verification_lists_faults(lab):
    lab.replace("audit/ledger.jsonl", "founded", "altered")
    assert failed(lab.cli("verify", "--json"), "`verify`")["faults"]


def test_a_crash_has_its_own_code_and_keeps_its_traceback(lab, monkeypatch):
    monkeypatch.setattr(approval, "revoke", lambda *_: 1 / 0)
    outcome = lab.cli("revoke", "--json")
    assert "ZeroDivisionError" in failed(outcome, "fault in seqwarrant")["problems"][0]
    assert "Traceback" in outcome.text
