import json

from typer.testing import CliRunner

from seqwarrant.cli.models import models


def run(*arguments):
    return CliRunner().invoke(models, arguments, catch_exceptions=False).stdout


def test_the_list_says_what_is_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("SEQWARRANT_HOME", str(tmp_path))
    listed = {card["name"]: card["installed"] for card in json.loads(run("list", "--json"))}
    assert not listed["ci-spliceai"]
    row = "spliceai 1.3.1 splicing CC-BY-NC-4.0 no reference 10,001"
    assert row.split() in [line.split() for line in run("list").splitlines()]


def test_a_card_shows_its_defaults_and_its_terms():
    shown = run("show", "spliceai")
    assert "distance (default 50)" in shown
    assert "non-commercial use only" in shown


def test_fetching_what_is_installed_reports_its_folder(request):
    folder = request.getfixturevalue("ci_spliceai")
    assert json.loads(run("fetch", "ci-spliceai", "--json"))["weights"] == str(folder)
