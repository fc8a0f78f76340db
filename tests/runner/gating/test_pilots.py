"""Some of the plan's samples, through all of its steps, under the plan's own warrant."""

import shutil
from types import SimpleNamespace

import polars as pl
import pytest
from snakemake.settings.types import ConfigSettings

from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.project import Project
from seqwarrant.governance.refusal import Refusal
from seqwarrant.runner.gating.pilots import chosen
from seqwarrant.runner.wiring import invocation
from tests.builders.context import Agent

CAUTION = "Pilot: only 1 of the plan's 2 samples"


def choose(lab, typed):
    project = Project(lab.root)
    return chosen(typed, examine(project).covers, project.history)


def test_a_pilot_gives_a_scored_table_and_the_full_run_reuses_its_work(lab, ci_spliceai):
    lab.plan(score=[{"model": "ci-spliceai", "distance": 50, "intergenic": False}])
    lab.approve().ok()
    lab.snakemake("--config", "pilot=A", "--report", "pilot.html", "--report-after-run").ok()
    piloted = lab.variants()
    assert set(piloted["carriers"]) == {"A"} and "scored" in piloted["ci-spliceai_status"]
    assert not [path for path in lab.results() if "/B." in path or "twins" in path]
    for page in ("summary", "report/top"):
        text = (lab / f"results/{page}.html").read_text()
        assert CAUTION in text.replace("&#39;", "'") and 'href="twins/' not in text
    assert CAUTION in lab.cli("results").ok().text
    assert lab.cli("results", "--json").json["caution"] == CAUTION
    assert "no sample 'B'" in lab.cli("results", "--sample", "B").text
    for command in ("log", "status", "verify"):
        assert "a pilot of A" in lab.cli(command).ok().text
    assert "merged only 1 of the plan's 2 samples" in lab.cli("methods").ok().text
    agent = Agent(lab)
    assert agent.result("count_results")["caution"] == CAUTION
    assert agent.result("job_status")["complete"] is False
    state = lab.cli("status", "--json").json
    assert (state["complete"], state["doubted"]) == (False, 0)
    assert [row["state"] for row in state["work"]] == ["done", "waiting", "waiting"]
    assert lab.cli("verify", "--json").ok().json["complete"] is False
    assert "whole cohort's identity" in lab.cli("release", "--key", lab.home / "ada", "--yes").text
    lab.refuses("results/twins/B.json", "--config", "pilot=A", reason="outside the plan")

    lab.snakemake().ok()
    assert len(lab.ledger("approved")) == 1 and not [j for j in lab.ran() if j.endswith(" A")]
    first, second = map(pl.read_parquet, sorted(lab.root.glob("results/scores/ci-spliceai/*")))
    assert len(second) and first.join(second, on=["chrom", "pos", "ref", "alt"]).is_empty()
    columns = ["chrom", "pos", "alt", "gene", "ci-spliceai_score", "pop_AF"]
    ours = lab.variants().filter(pl.col("carriers").str.contains("A"))
    assert ours.select(columns).equals(piloted.select(columns))
    assert lab.cli("results", "--json").json["caution"] is None
    assert lab.cli("verify", "--json").ok().json["complete"]
    assert "pilot" not in lab.cli("methods").ok().text


def test_the_samples_that_a_pilot_leaves_out_keep_their_results_unless_stale(finished):
    for name in ("007", "7"):
        shutil.copy(finished / "data/B.vcf", finished / f"data/{name}.vcf")
    finished.sheet("A", "B", "007", "7")
    finished.replace("data/B.vcf", "0/1", "1/1")
    finished.approve().ok()
    finished.snakemake("--config", "pilot=007").ok()
    assert set(finished.variants()["carriers"]) == {"007"}
    called = {path.name for path in finished.root.glob("results/calls/*.vcf.gz")}
    assert called == {"A.vcf.gz", "007.vcf.gz"}
    assert not list(finished.root.glob("results/twins/*"))
    finished.cli("verify").ok()


def test_a_pilot_needs_the_warrant_and_spares_a_finished_plan(finished):
    finished.refuses("--config", "pilot=A", reason="would replace", says="results --sample")
    finished.sheet("B")
    finished.append("config/samples.tsv", "C\tdata/A.vcf\n")
    finished.refuses("--config", "pilot=B", reason="changed")


@pytest.mark.parametrize(
    ("typed", "pilot"),
    [("B", ("B",)), ("B, B,", ("B",)), ("['B']", ("B",)), ("B,A", ()), ("[A, B]", ())],
)
def test_a_pilot_is_a_set_of_samples_and_all_of_them_are_the_plan(lab, typed, pilot):
    assert choose(lab, typed) == pilot


def test_a_pilot_through_snakemakes_api_is_not_taken_for_the_whole_plan(lab):
    workflow = SimpleNamespace(config_settings=ConfigSettings(config={"pilot": ["B"]}))
    assert choose(lab, invocation.pilot(workflow)) == ("B",)


@pytest.mark.parametrize("typed", ["", "2", "a", "A,C", "A;B"])
def test_a_name_that_the_plan_lacks_is_refused_with_those_that_it_has(lab, typed):
    with pytest.raises(Refusal, match="Choose from: A, B") as refusal:
        choose(lab, typed)
    assert refusal.value.reason == "the pilot is not of the plan's samples"


def test_a_patient_is_named_by_pseudonym(lab):
    lab.plan(data_class="patient")
    lab.policy(data_classes=["patient"], requesters=lab.people("bob"))
    with pytest.raises(Refusal, match="whois"):
        choose(lab, "A")
    (entry,) = lab.cli("whois", "A", "--json").ok().json["entries"]
    assert choose(lab, entry["pseudonym"]) == (entry["pseudonym"],)
