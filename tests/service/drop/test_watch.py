"""One test runs Snakemake. In the others, a child's head is a stand-in that ends when told to."""

import gzip
import hashlib
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pysam
import pytest
import typer

from seqwarrant.cli.watch import watch
from seqwarrant.governance import filling
from seqwarrant.governance.project import Project
from seqwarrant.runner import children
from seqwarrant.service.drop import child_runs, completeness, watcher
from seqwarrant.service.drop.tickets import Tickets
from seqwarrant.spec.identity import Flag
from seqwarrant.storage import digests
from tests.builders import pgx
from tests.builders.literature import serving
from tests.builders.project import seqwarrant


def sign(lab, **terms):
    (lab / "drop").mkdir(exist_ok=True)
    lab.plan(standing={"folder": "drop", **terms})
    lab.cli("approve", "--standing", "--key", lab.home / "ada", "--yes").ok()


def drop(lab, name, source="A"):
    shutil.copy(lab / f"data/{source}.vcf", lab / "drop" / name)


def once(lab, *arguments, settle=0):
    return lab.cli("watch", "--once", "--json", "--settle", settle, *arguments)


def listed(lab):
    return {row["file"]: row for row in lab.cli("watch", "--list", "--json").ok().json}


@pytest.fixture
def heads(lab, monkeypatch):
    """Each head ends at once, with the next of `codes`, or else with 0."""
    fake = SimpleNamespace(started=[], codes=[])

    def start(child, *arguments):
        fake.started.append(child.root.name)
        (child.root / "work").mkdir(exist_ok=True)
        (child.root / "work/head.exit").write_text(str(fake.codes.pop(0) if fake.codes else 0))
        return SimpleNamespace(poll=lambda: 0)

    monkeypatch.setattr(children, "start", start)
    monkeypatch.setattr(filling, "collect", lambda *_: None)
    monkeypatch.setattr(watcher, "POLL", 0.01)
    sign(lab)
    return fake


@pytest.fixture
def papers(lab):
    with serving() as services:
        lab.policy(network=True)
        lab.plan(literature=services.section(genes=1, findings=3))
        yield services


def test_three_samples_give_three_twins_though_the_watcher_and_a_head_are_killed(
    lab, papers, data_if_any, monkeypatch
):
    monkeypatch.setattr(watcher, "POLL", 0.2)
    third = (lab / "data/A.vcf").read_text().replace("0/1", "1/1")
    if data_if_any:
        pgx.add_pgx(lab, data_if_any)
        third += pgx.write_vcf(lab, lab / "data/V.vcf").read_text().split("\tS\n")[1]
    sign(lab)
    drop(lab, "Jane_Doe.vcf")
    (lab / "drop/b.vcf.gz").write_bytes(gzip.compress((lab / "data/B.vcf").read_bytes()))
    (lab / "drop/c.vcf").write_text(third)
    (lab / "drop/run.csv").write_text("file,sample,name,date\nc.vcf,MRN4711,Jane_Doe,2026-03-14\n")
    command = [sys.executable, "-m", "seqwarrant", "watch", "--settle", "0"]
    with subprocess.Popen(command, cwd=lab.root, stdout=subprocess.DEVNULL) as first:
        try:
            while len(ledgers := list(lab.root.glob("runs/*/audit/ledger.jsonl"))) < 3 or not all(
                '"submitted"' in ledger.read_text() for ledger in ledgers
            ):
                assert first.poll() is None
                assert not [t.reason for t in Tickets(Project(lab.root)).all() if t.reason]
                time.sleep(0.1)
            assert "Another watcher" in once(lab).ok().text
            assert {row["state"] for row in lab.cli("status", "--json").json["work"]} != {"done"}
            shell = Path(f"/proc/{first.pid}/task/{first.pid}/children").read_text().split()[-1]
            head = Path(f"/proc/{shell}/task/{shell}/children").read_text().split()[0]
            os.kill(int(head), signal.SIGKILL)
        finally:
            first.kill()

    drop(lab, "again.vcf")
    assert not once(lab).ok().json["left"]
    assert "came before, as Jane_Doe.vcf" in listed(lab)["again.vcf"]["reason"]
    names = [row["sample"] for row in listed(lab).values() if row["state"] == "done"]
    twins = {f"results/twins/{name}.{kind}" for name in names for kind in ("json", "html")}
    assert (len(twins), lab.results().keys()) == (6, twins)
    assert (len(lab.ledger("filled")), len(lab.ledger("child"))) == (3, 3)
    ran = [Project(lab / "runs" / name).ledger.entries() for name in names]
    assert sorted(sum(e["event"] == "started" for e in each) for each in ran) == [1, 1, 2]

    assert "Across 3 runs" in (lab / "runs/identity.html").read_text()

    poor = listed(lab)["c.vcf"]["sample"]
    page, shown = (lab / f"results/twins/{poor}.html").read_text(), lab.cli("twin", poor).ok().text
    expected = ["(shifted)", "Paper 1 on"]
    if data_if_any:
        expected += ["*2/*2", "Poor Metabolizer", "Avoid clopidogrel if possible"]
        expected += ["Paper 1 on CYP2C19 and clopidogrel"]
        other = listed(lab)["b.vcf.gz"]["sample"]
        assert "Metabolizer" not in (lab / f"results/twins/{other}.html").read_text()
    assert not [words for words in expected if words not in page or words not in shown]
    assert not [words for words in (poor, "MRN4711", "Jane") if words in papers.heard]

    (lab / "drop/Jane_Doe.vcf").write_text("The run has a copy of its own.")
    verdict = lab.cli("verify", "--json", "--trusted-keys", lab.home / "ada.pub").ok().json
    assert (verdict["children"], verdict["results"], verdict["unchecked"]) == (3, 6, [])
    state, twin = lab.cli("status", "--json").json, f"results/twins/{names[0]}.json"
    assert ([row["state"] for row in state["work"]], state["standing"]["runs"]) == (["done"] * 3, 3)
    assert "3 of 1,000 runs" in lab.cli("status").ok().text
    assert "Derived from standing warrant" in lab.cli("trace", twin).ok().text
    assert "twins" in {job["step"] for job in lab.cli("trace", twin, "--json").json["jobs"]}
    assert lab.cli("log", "--sample", names[0]).ok().text.count(f"runs/{names[0]}") == 2
    assert "was signed before" in " ".join(lab.cli("methods").ok().text.split())
    for arguments in (["status"], ["trace", twin], ["results"], ["log"], ["verify"]):
        seqwarrant(lab / "runs" / names[0], *arguments).ok()
    lab.cli("release", "--key", lab.home / "ada", "--yes").ok()
    lab.cli("export", lab.home / "crate", "--with-results").ok()
    assert (
        lab.cli("verify", lab.home / "crate", "--require-release", "--json").ok().json["children"]
    )
    assert "3 child runs" in (lab.home / "crate/governance.html").read_text()
    for folder in (lab / "runs", lab / "audit", lab / "results", lab.home / "crate"):
        for file in (path for path in folder.rglob("*") if path.is_file()):
            assert b"Jane_Doe" not in file.read_bytes(), file
            assert b"MRN4711" not in file.read_bytes(), file


def test_content_decides_what_is_new(lab, heads):
    drop(lab, "a.vcf")
    drop(lab, "copy.vcf")
    assert sorted(row["state"] for row in once(lab).ok().json["ended"]) == ["done", "repeat"]
    assert listed(lab)["copy.vcf"]["state"] == "repeat"
    drop(lab, "a.vcf")
    once(lab).ok()
    assert len(heads.started) == 1
    drop(lab, "a.vcf", "B")
    once(lab).ok()
    assert len(set(heads.started)) == 2
    assert {path.name for path in (lab / "drop").iterdir()} == {".kept", "a.vcf", "copy.vcf"}
    kept = {path.read_text() for path in (lab / "drop/.kept").iterdir()}
    assert kept == {(lab / f"data/{name}.vcf").read_text() for name in "AB"}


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


def test_an_idle_pass_opens_no_dropped_file(lab, heads, monkeypatch):
    drop(lab, "a.vcf")
    once(lab).ok()
    opened, of_file = [], digests.of_file
    monkeypatch.setattr(digests, "of_file", lambda path: opened.append(path) or of_file(path))
    (lab / "drop/notes.txt").touch()
    assert once(lab).ok().json == {"ok": True, "problems": [], "ended": [], "left": []}
    assert not [path for path in opened if "drop" in path.parts]


def test_a_file_waits_until_it_is_complete(lab, heads):
    whole = (lab / "data/A.vcf").read_bytes()
    for name in (".a.vcf.Xy12", "a.vcf.part", "a.vcf", "b.tmp.vcf", "odd\udcff.vcf", "sum.vcf"):
        (lab / "drop" / name).write_bytes(whole)
    (lab / "drop/cut.vcf").write_bytes(whole[:-2])
    (lab / "drop/link.vcf").symlink_to(lab / "data/B.vcf")
    (lab / "drop/m.tsv").write_text(f"file\tmd5\nsum.vcf\t{'0' * 32}\nlost.bam\t\n")
    once(lab).ok()
    left = {file: row["reason"] for file, row in listed(lab).items()}
    says = {
        "a.vcf": "still be arriving",
        "cut.vcf": "before its end",
        "link.vcf": "link out",
        "sum.vcf": "checksum",
        "lost.bam": "has not come",
        r"'odd\udcff.vcf'": "Rename",
    }
    assert left.keys() == says.keys()
    assert all(says[name] in left[name] for name in says)
    assert not heads.started
    (lab / "drop/m.tsv").write_text(f"file\tmd5\nsum.vcf\t{hashlib.md5(whole).hexdigest()}\n")
    assert [row["sample"] for row in once(lab).ok().json["ended"]] == heads.started
    assert [listed(lab)["sum.vcf"]["sample"]] == heads.started


def test_a_folder_that_cannot_be_entered_is_not_passed_over_in_silence(lab, heads, monkeypatch):
    closed, access = {"sent", "lost+found"}, os.access  # No mode would keep root out.
    monkeypatch.setattr(
        os, "access", lambda p, *a, **k: Path(p).name not in closed and access(p, *a, **k)
    )
    for name in closed:
        (lab / "drop" / name).mkdir()
    (lab / "drop/linked").symlink_to(lab / "data")
    once(lab).ok()
    assert {file: row["state"] for file, row in listed(lab).items()} == {
        "linked/": "not taken",
        "sent/": "not taken",
    }
    closed.add("drop")
    assert "drop cannot be read" in once(lab).text


@pytest.mark.parametrize("mode", ["wb", "wc"])
def test_end_markers_tell_a_cut_file(tmp_path, mode):
    path, header = tmp_path / "reads", {"HD": {"VN": "1.6"}, "SQ": [{"SN": "c", "LN": 9}]}
    pysam.AlignmentFile(str(path), mode, header=header, format_options=[b"no_ref=1"]).close()
    assert completeness.is_whole(path)
    for size in (path.stat().st_size - {"wb": 28, "wc": 38}[mode], 20, 0):
        os.truncate(path, size)
        assert not completeness.is_whole(path)


def test_a_manifest_may_come_a_little_later_and_a_faulty_one_holds_its_files(lab, heads):
    drop(lab, "a.vcf")
    drop(lab, "b.vcf", "B")
    watching = watcher.Watcher(Project(lab.root), print, None, None, 4, settle=60)
    assert watching.step() == (0, True)
    (lab / "drop/m.csv").write_text("file,sex\na.vcf,male\nb.vcf,see http://x\n")
    once(lab, settle=0.3).ok()
    (name,) = heads.started
    assert "\tmale" in (lab / "runs" / name / "config/samples.tsv").read_text()
    assert "has faults" in listed(lab)["b.vcf"]["reason"]


def test_each_column_that_a_manifest_names_is_a_sample(lab, heads):
    text = (lab / "data/A.vcf").read_text().replace("\tA\n", "\tJane\tJohn\n")
    (lab / "drop/two.vcf").write_text(text.replace("0/1", "0/1\t1/1"))
    assert "2 samples" in once(lab).ok().json["left"][0]["reason"]
    (lab / "drop/m.csv").write_text("file,sample\ntwo.vcf,Jane\ntwo.vcf,John\n")
    once(lab).ok()
    sheets = [(lab / "runs" / name / "config/samples.tsv").read_text() for name in heads.started]
    assert [sheet.split()[-1] for sheet in sheets] == ["column:1", "column:2"]


def test_two_rows_for_a_vcf_of_one_person_hold_it_back(lab, heads):
    drop(lab, "a.vcf")
    (lab / "drop/m.csv").write_text("file,sample\na.vcf,Jane\na.vcf,John\n")
    assert "Several rows" in once(lab).ok().json["left"][0]["reason"]
    assert not heads.started


def test_a_failure_backs_off_is_set_aside_and_can_be_retried(lab, heads, monkeypatch):
    heads.codes += [137, 1, 1, 1]
    drop(lab, "a.vcf")
    assert (once(lab).code, len(heads.started)) == (4, 2)  # A kill costs no wait.
    assert (once(lab).code, len(heads.started)) == (0, 2)
    real = time.time
    for tries, later in ((3, child_runs.BACK_OFF[0]), (4, sum(child_runs.BACK_OFF)), (4, 10**6)):
        monkeypatch.setattr(time, "time", lambda later=later: real() + later)
        once(lab)
        assert len(heads.started) == tries
    row = listed(lab)["a.vcf"]
    assert (row["state"], "Snakemake failed" in row["reason"]) == ("set aside", True)
    assert "goes by 'nobody'" in once(lab, "--retry", "nobody").text
    assert "waiting" in lab.cli("watch", "--retry", row["sample"]).ok().text
    assert once(lab).ok().json["ended"][0]["state"] == "done"
    assert len(lab.ledger("filled")) == 1


def test_what_the_warrant_does_not_cover_waits_for_a_person(lab, heads):
    (lab / "drop/a.vcf").write_text((lab / "data/A.vcf").read_text().replace("chr", "scaffold"))
    drop(lab, "b.vcf", "B")
    assert once(lab).code == 4
    assert once(lab).ok().json["left"][0]["state"] == "held"
    assert (len(heads.started), len(lab.ledger("refused"))) == (1, 1)
    assert "not the folder that was signed" in once(lab, "data").text
    assert "no profile 'slrum'" in once(lab, "--profile", "slrum").text


def test_a_dismissed_sample_is_left_alone_until_it_is_retried_by_name(lab, heads):
    (lab / "drop/a.vcf").write_text((lab / "data/A.vcf").read_text().replace("chr", "scaffold"))
    assert once(lab).code == 4
    assert lab.cli("watch", "--dismiss", "a.vcf", "--json").ok().json == []
    sign(lab, runs=5)  # A held one would now be tried again.
    assert once(lab).ok().json["left"] == []
    assert listed(lab)["a.vcf"]["state"] == "dismissed"
    assert "goes by 'all'" in lab.cli("watch", "--retry", "all").text
    assert once(lab, "--retry", "a.vcf").code == 4
    assert [row["state"] for row in lab.cli("watch", "--list", "--json").json] == ["held"]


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


def test_a_lapsed_warrant_exits_3_and_a_new_one_lets_the_rest_go_on(lab, heads):
    sign(lab, runs=1)
    drop(lab, "a.vcf")
    drop(lab, "b.vcf", "B")
    outcome = once(lab)
    assert (outcome.code, len(outcome.json["ended"]), len(outcome.json["left"])) == (3, 1, 1)
    sign(lab, runs=2)
    heads.codes.append(1)
    watcher.Watcher(Project(lab.root), print, None, None, 4, settle=0).step()
    lab.cli("revoke").ok()
    assert lab.cli("watch").code == 3
    assert [ticket.failures for ticket in Tickets(Project(lab.root)).all()] == [0]
    sign(lab, runs=3)
    assert not once(lab).ok().json["left"]
    assert heads.started[1] == heads.started[2]
