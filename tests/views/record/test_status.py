import json
import os
import shutil
from importlib import metadata

from seqwarrant.governance.project import Project
from seqwarrant.spec.identity import IDENTITY
from seqwarrant.storage import digests
from tests.builders.entries import again, facts, finish, submit
from tests.builders.project import seqwarrant

TABLE = "results/variants.tsv"


def rows(lab):
    return {row["name"]: row for row in lab.cli("status", "--json").ok().json["work"]}


def test_all_four_read_a_bare_record_from_elsewhere_and_write_nothing(finished, tmp_path):
    again(finished, {"A": 0, "B": 0, "": 0})  # An unended run, so that status asks the lock.
    copy = tmp_path / "export"
    shutil.copytree(finished / "audit", copy / "audit", ignore=shutil.ignore_patterns("*.lock"))
    before = {path: digests.stamp(path) for path in copy.rglob("*")}
    for command, says in {
        ("status",): "interrupted",
        ("log",): "Purpose: A test",
        ("trace", TABLE): "not in this folder",
        ("methods",): "read from 2 VCF files",
    }.items():
        assert says in seqwarrant(tmp_path, *command, "-C", copy).ok().text
        assert seqwarrant(tmp_path, *command, "-C", copy, "--json").ok().json
    assert {path: digests.stamp(path) for path in copy.rglob("*")} == before


def test_status_sees_a_live_run(finished):
    submit(
        finished, again(finished, {"A": 1, "B": 0, "": 0}), "genotypes", wildcards={"sample": "A"}
    )
    project = Project(finished.root)
    with project.run_lock:
        assert [row["state"] for row in rows(finished).values()] == ["running", "done", "done"]
    assert rows(finished)["A"]["state"] == "interrupted"


def test_a_run_that_ends_as_status_looks_is_not_called_interrupted(finished, monkeypatch):
    ledger = again(finished, {"A": 0, "B": 0, "": 0})

    def has_just_ended(_):
        ledger.append("ended", outcome="completed", unfinished=[])
        return False

    monkeypatch.setattr(Project, "is_running", has_just_ended)
    assert finished.cli("status", "--json").ok().json["run"] == "completed"


def test_many_samples_are_folded_and_a_failure_stands_out(finished):
    names = [f"S{n}" for n in range(30)]
    ledger, made = again(finished, dict.fromkeys([*names, ""], 1)), {}
    for number, name in enumerate(names):
        outputs, log = [f"results/calls/{name}.counts.json"], f"logs/{name}.log"
        job = submit(
            finished, ledger, "genotypes", wildcards={"sample": name}, outputs=outputs, log=log
        )
        ledger.append("queued", jobs=[job["seq"]], id=str(700 + number))
        if name == "S29":
            (finished / log).write_text("fine\nout of memory\n")
            ledger.append("failed", job=job["seq"], reason="the job did not complete")
        else:
            finish(ledger, job)
            made[outputs[0]] = "f" * 64
    finish(ledger, submit(finished, ledger, "join"), made)
    text = finished.cli("status").ok().text
    assert "29 done, 1 failed" in text
    assert "S28" not in text
    for words in ("729", "the job did not complete", "logs/S29.log", "out of memory"):
        assert words in text
    text = finished.cli("trace", TABLE).text
    assert "Slurm job 728" in text
    assert "and 28 more of genotypes (Slurm jobs 727, " in text
    assert finished.cli("trace", TABLE, "--all").text.count("Slurm job ") == 29


def test_a_pilot_leaves_its_sample_waiting_even_when_repeated(lab):
    lab.approve().ok()
    for options in ([], ["--force"]):
        lab.snakemake("results/calls/A.vcf.gz", *options).ok()
        assert {row["state"] for row in rows(lab).values()} == {"waiting"}
    assert "only part of the plan" in lab.cli("status").text
    for command in (["results"], ["twin", "A"]):
        assert "results/calls/. Run `snakemake` with no target" in lab.cli(*command).text
    found = lab.cli("methods", "--json").ok().json
    assert "calls of 1 sample were" in found["text"]
    assert "annotated" not in found["text"]
    assert "has not run to its end" in found["warnings"][0]


def test_status_and_methods_keep_to_the_plan_that_ran(finished):
    finished.plan(annotate=[])
    finished.approve().ok()
    assert "newer one is approved" in finished.cli("status").text
    found = finished.cli("methods", "--json").ok().json
    assert f"Snakemake {metadata.version('snakemake')} [1]" in found["text"]
    assert "annotated with ID, AF from pop" in found["text"]
    assert (len(found["references"]), found["warnings"]) == (1, [])


def test_of_steps_that_fail_together_status_names_the_one_at_work_and_the_cure(finished):
    ledger = again(finished, {"A": 0, "B": 0, "": 3})
    for seconds, step in ((1, "merge"), (2, "identity"), (0, "consequences")):
        job = submit(finished, ledger, step)
        os.utime(finished / job["log"], (seconds, seconds))
        ledger.append("failed", job=job["seq"], reason="did not complete (Slurm: OUT_OF_MEMORY)")
    ledger.append("ended", outcome="failed", unfinished=[])
    assert "Raise identity's mem_mb" in finished.cli("status").ok().text


def test_status_and_methods_tell_of_identity_flags(finished):
    assert "Identity" not in finished.cli("status").ok().text
    found = json.loads((finished / IDENTITY).read_text())
    found["samples"][0]["flags"] = [{"kind": "duplicate", "samples": ["A", "B"], "reason": "Alike"}]
    (finished / IDENTITY).write_text(json.dumps(found))
    assert "2 of the samples may not be who" in finished.cli("status").ok().text
    assert "flagged 2 samples" in finished.cli("methods", "--json").ok().json["warnings"][0]


def test_the_plan_is_complete_by_its_targets_and_not_by_a_count_of_jobs(finished):
    ledger = again(finished, {"A": 0, "B": 0, "": 1})  # The twins are to be made.
    ledger.append("set_aside", files={"results/twins/A.json": "out of date"}, to="set-aside/1")
    finish(ledger, submit(finished, ledger, "summary"))  # But only this is asked for, by force.
    ledger.append("ended", outcome="completed", unfinished=[])
    assert "only part of the plan" in finished.cli("status").ok().text
    assert rows(finished)["(cohort)"]["state"] == "waiting"
    assert "has not run to its end" in finished.cli("methods").ok().text


def test_a_child_run_that_ended_is_done_only_if_it_completed(finished, tmp_path):
    ((parent := tmp_path / "parent") / "audit").mkdir(parents=True)
    for name, outcome in {"good": "completed", "bad": "failed", "cut": None}.items():
        shutil.copytree(finished / "audit", (child := parent / "runs" / name) / "audit")
        ledger = Project(child).ledger
        ledger.append(**facts(finished.ledger("started")[0]) | {"pending": {"": 0}})
        if outcome:
            ledger.append("ended", outcome=outcome, unfinished=[])
        filled = {"event": "filled", "derived": "d", "warrant": "w", "cpu_hours": 0}
        ended = {"event": "child", "head": "h", "outputs": {}}
        Project(parent).ledger.extend([e | {"path": f"runs/{name}"} for e in (filled, ended)])
    work = seqwarrant(parent, "status", "--json").ok().json["work"]
    states = {row["name"]: row["state"] for row in work}
    assert states == {"good": "done", "bad": "failed", "cut": "interrupted"}
    assert "runs/cut alone, the latest of 3 child runs" in seqwarrant(parent, "methods").ok().text
    assert "Each child run has its own" in seqwarrant(parent, "results").text
