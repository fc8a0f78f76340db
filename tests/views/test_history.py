"""status, log, trace and methods."""

import json
import os
import shutil
from importlib import metadata

import pysam.version
import pytest

from seqwarrant.governance.privacy import notes
from seqwarrant.governance.project import Project
from seqwarrant.spec.identity import IDENTITY
from seqwarrant.spec.warrant import Bound
from seqwarrant.storage import digests
from seqwarrant.views.record import methods, trace
from seqwarrant.views.record.lineage import Lineage
from tests.builders.project import seqwarrant

TABLE = "results/variants.tsv"


def again(lab, pending):
    """Records the start of another run, and gives the ledger."""
    ledger = Project(lab.root).ledger
    ledger.append(**facts(lab.ledger("started")[-1]) | {"pending": pending})
    return ledger


def facts(entry):
    return {k: v for k, v in entry.items() if k not in ("seq", "prev", "hash", "time")}


def submit(lab, ledger, like, **changes):
    job = next(job for job in lab.ledger("submitted") if job["step"] == like)
    return ledger.append(**facts(job) | changes)


def finish(ledger, job, inputs=None):
    outputs = dict.fromkeys(job["outputs"], "f" * 64)
    ledger.append(
        "finished", job=job["seq"], warrant=job["warrant"], inputs=inputs or {}, outputs=outputs
    )


def rows(lab):
    return {row["name"]: row for row in lab.cli("status", "--json").ok().json["work"]}


def events(lab, *options):
    return [line["event"] for line in lab.cli("log", "--json", *options).ok().json["lines"]]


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


def test_log_folds_jobs_and_filters(finished):
    assert events(finished) == ["founded", "approved", "started", "jobs", "ended"]
    assert events(finished, "--jobs") == [entry["event"] for entry in finished.ledger()]
    assert events(finished, "--sample", "A", "--step", "genotypes") == ["submitted", "finished"]
    assert events(finished, "--person", "ada") == ["approved"]
    assert events(finished, "--last", "2") == ["jobs", "ended"]
    approval, end = finished.ledger("approved")[0], finished.ledger("ended")[0]
    assert events(finished, "--warrant", approval["warrant"][:8]) == events(finished)[1:]
    assert events(finished, "--until", end["time"][:10]) == events(finished)
    assert events(finished, "--until", approval["time"])[-1] == "approved"
    assert events(finished, "--since", "2999-01-01") == []
    assert "Annotate: pop: ID, AF" in finished.cli("log", "--event", "approved", "--plans").text
    assert "Event " not in finished.cli("log", "--jobs").ok().text
    assert "--since 'May' is not a time" in finished.cli("log", "--since", "May").text


def test_log_reads_past_odd_entries_and_a_broken_chain(finished):
    odd = [{"event": "new", "x": 1}, {"event": "approved", "warrant": 3}, {"event": "finished"}]
    refusal = {"event": "refused", "action": "run", "reason": "\x1b[2J"}
    Project(finished.root).ledger.extend([*odd, refusal])
    finished.replace("audit/ledger.jsonl", '"event":"started"', '"event":"stopped"')
    outcome = finished.cli("log")
    assert outcome.code == 1
    for words in ('Event new: {"x": 1}', "Event approved", "Event finished", "\\x1b[2J", "BROKEN"):
        assert words in outcome.text
    assert "entry 3 was altered" in finished.cli("log", "--json").json["faults"][0]


def test_trace_leads_to_inputs_people_and_the_release(finished):
    found = finished.cli("trace", "results/calls/A.vcf.gz", "--json").ok().json
    assert [job["step"] for job in found["jobs"]] == ["import_vcf", "reference"]
    assert {each["name"]: each["sha256"] for each in found["inputs"]} == {
        "reference.fasta": digests.of_file(finished / "data/genome.fa"),
        "sample.A.vcf": digests.of_file(finished / "data/A.vcf"),
    }
    assert (found["intact"], found["released"]) == (True, None)
    finished.cli("release", "--key", finished.home / "ada", "--yes").ok()
    assert finished.cli("status", "--json").json["release_current"]
    finished.append(TABLE, "x")
    text = finished.cli("trace", TABLE).ok().text
    for words in ("CHANGED", "Released: by ada", "Approver: ada", "$ seqwarrant annotate"):
        assert words in text
    assert "has no warrant" in finished.cli("trace", "data/A.vcf").text


def test_trace_gives_the_planners_words_until_they_are_erased(finished):
    project, approval = Project(finished.root), finished.ledger("approved")[0]
    project.ledger.append("proposed", plan=approval["plan"], request=notes.keep(project, "Do it"))
    assert "planner" not in finished.cli("trace", TABLE).text  # Asked after that approval.
    finished.approve().ok()
    warrant = finished.ledger("approved")[-1]["warrant"]
    finish(project.ledger, submit(finished, project.ledger, "join", warrant=warrant))
    assert "Asked of the planner: Do it" in finished.cli("trace", TABLE).text
    shutil.rmtree(finished / "private")
    assert "private note is not here" in finished.cli("trace", TABLE).text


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


@pytest.fixture
def widened(finished, monkeypatch):
    """The signed plan, as if it had also covered a model, DeepVariant and a large input."""
    warrant = Lineage(Project(finished.root)).warrant(finished.ledger("approved")[0]["warrant"])
    covers = warrant.covers
    covers.plan["score"] = [{"model": "spliceai", "name": "s", "distance": 50}]
    covers.inputs["model.spliceai.weights"] = Bound(size=1, sha256="a" * 64)
    covers.inputs["deepvariant.program"] = Bound(size=2**31, sha256="b" * 64, sampled=True)
    monkeypatch.setattr(Lineage, "warrant", lambda *_: warrant)
    return covers


def test_methods_cites_what_ran_and_trusts_only_the_signed_card(finished, widened):
    project = Project(finished.root)
    for step, wildcards, output in [
        ("bcftools", {"sample": "A"}, "results/calls/A.vcf.gz"),
        ("deepvariant", {"sample": "B"}, "results/calls/B.vcf.gz"),
        ("score", {"score": "s"}, "results/scores/s/0.parquet"),
    ]:
        changes = {"step": step, "wildcards": wildcards, "outputs": [output]}
        finish(project.ledger, submit(finished, project.ledger, "join", **changes))
    found = methods.methods(project)
    for words, author in {
        f"bcftools {pysam.version.__bcftools_version__} (in pysam {pysam.__version__})": "Danecek",
        "DeepVariant (sampled SHA-256 bbbbbbbbbbbb)": "Poplin",
        "SpliceAI 1.3.1 (weights SHA-256 aaaaaaaaaaaa)": "Jaganathan",
    }.items():
        number = int(found.text.split(f"{words} [")[1][0])
        assert found.references[number - 1].startswith(author)
    widened.workflow["registry/models/spliceai.yaml"] = "0" * 64
    found = methods.methods(project)
    assert "1.3.1" not in found.text
    assert "not the one installed here" in found.warnings[0]


def test_trace_gives_a_large_inputs_whole_digest(finished, widened):
    ledger, place = Project(finished.root).ledger, "bbbbbbbbbbbb/deepvariant.program"
    pin = submit(finished, ledger, "join", step="pin", outputs=[f"work/pinned/{place}"])
    finish(ledger, pin, {f"work/inputs/{place}": "b" * 64})
    finish(ledger, submit(finished, ledger, "join"), {f"work/pinned/{place}": "f" * 64})
    (found,) = trace.trace(Project(finished.root), TABLE).inputs
    assert (found.sha256, found.sampled) == ("f" * 64, "b" * 64)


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
