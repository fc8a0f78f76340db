"""What the watcher tells, and what it keeps out of a log."""

import sys

import pytest
import typer

from seqwarrant.cli.watch import watch
from seqwarrant.governance.project import Project
from seqwarrant.spec.identity import Flag
from tests.builders.drop import drop, once


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_log_holds_no_file_name(lab, heads, options):
    drop(lab, "Doe.vcf")
    drop(lab, "Doe_again.vcf")
    (lab / "drop/Doe_cut.vcf").write_text("##fileformat")
    (lab / "drop/Doe_odd.vcf").write_text((lab / "data/B.vcf").read_text().replace("chr", "Doe"))
    log = lab.cli("watch", "--once", "--settle", 0, *options).text
    log += lab.cli("watch", "--retry", "all", *options).ok().text
    assert all(word in log for word in (*heads.started, "done", "repeat", "not taken", "held"))
    assert "Doe" not in log


def test_a_terminal_is_shown_file_names(lab, heads, monkeypatch, capsys):
    drop(lab, "Doe.vcf")
    monkeypatch.chdir(lab.root)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    with pytest.raises(typer.Exit):
        watch(once=True, settle=0)
    assert f"{heads.started[0]} Doe.vcf: done" in capsys.readouterr().out


def test_a_swap_between_dropped_samples_is_told_and_saved(lab, heads, monkeypatch):
    def raised(_):
        samples = tuple(f"{name} in runs/{name}" for name in heads.started)
        return [Flag(kind="swap", samples=samples, reason="They differ.")] * (len(samples) > 1)

    monkeypatch.setattr("seqwarrant.views.twins.read.raised", raised)
    drop(lab, "a.vcf")
    assert once(lab).ok().json["ended"][0]["reason"] is None
    assert "No sample is flagged" in (lab / "runs/identity.html").read_text()
    drop(lab, "b.vcf", "B")
    log = lab.cli("watch", "--once", "--settle", 0).ok().text
    assert "flagged (swap): see runs/identity.html" in log
    page = (lab / "runs/identity.html").read_text()
    assert "They differ." in page and all(f"twins/{name}.html" in page for name in heads.started)


def test_a_run_that_was_removed_stops_no_other_and_the_page_says_so(lab, heads):
    Project(lab.root).ledger.append("child", path="runs/gone", head="", outputs={})
    drop(lab, "a.vcf")
    (row,) = once(lab).ok().json["ended"]
    assert (row["state"], "not compared" in row["reason"]) == ("done", True)
    assert "No sample is flagged" not in (lab / "runs/identity.html").read_text()
