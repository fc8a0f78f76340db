"""The drop folder from end to end, with real Snakemake."""

import gzip
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from seqwarrant.governance.project import Project
from seqwarrant.service.drop import watcher
from seqwarrant.service.drop.tickets import Tickets
from tests.builders import pgx
from tests.builders.drop import drop, listed, once, sign
from tests.builders.literature import serving
from tests.builders.project import seqwarrant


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
    with (
        lab.holding("twins") as env,
        subprocess.Popen(command, cwd=lab.root, env=env, stdout=subprocess.DEVNULL) as first,
    ):
        try:
            while len(ledgers := list(lab.root.glob("runs/*/audit/ledger.jsonl"))) < 3 or not all(
                '"submitted"' in ledger.read_text() for ledger in ledgers
            ):
                assert first.poll() is None
                assert not [t.reason for t in Tickets(Project(lab.root)).all() if t.reason]
                time.sleep(0.1)
            assert "Another watcher" in once(lab).ok().text
            assert {row["state"] for row in lab.cli("status", "--json").json["work"]} != {"done"}
            shell = (ledgers[0].parents[1] / "work/head.group").read_text().split()[1]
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
