"""Saturation, GWAS loci and comparisons, from the plan to their results."""

import polars as pl
import pytest

from seqwarrant.genome.reference import Reference
from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.project import Project
from seqwarrant.registry.cards import model_card
from seqwarrant.runner.projects.launcher import jobs_to_run
from tests.builders.context import Agent
from tests.builders.panel import write_panel

MODEL = {"model": "ci-spliceai", "distance": 50, "intergenic": False}
ALLELE = ["chrom", "pos", "ref", "alt"]
pytestmark = pytest.mark.usefixtures("ci_spliceai")


def test_one_run_answers_all_three_from_the_same_segments(finished):
    lab, before = finished, finished.variants()
    donor = before.filter(consequence="splice_donor_variant").row(0, named=True)
    chrom, pos, ref, alt = (donor[key] for key in ALLELE)
    base = Reference(lab / "data/genome.fa").fetch(chrom, pos + 29, pos + 30)
    lead = (chrom, pos + 30, "rs2", base, "A" if base != "A" else "C", "0|1 1|1 0|0")
    write_panel(lab / "data/Donoghue.vcf", [(chrom, pos, "rs1", ref, alt, lead[-1]), lead])
    (lab / "data/Rosenthal.txt").write_text("rs2\nrs404\n")
    narrow = {"name": "narrow", "mask": True, "only": {"consequences": ["missense_variant"]}}
    lab.plan(score=[MODEL | {"name": "wide"}, MODEL | narrow])
    region = f"{chrom.removeprefix('chr')}:{pos - 1}-{pos + 2}"
    flags = [
        "--leads",
        "data/Rosenthal.txt",
        "--panel",
        "data/Donoghue.vcf",
        "--compare",
        "wide,narrow",
    ]
    assert "lacks 1 of 2" in lab.cli("plan", "--saturate", f"d=narrow:{region}", *flags).ok().text
    shown = lab.approve().ok().text
    assert f"every SNV of chr{region}" in shown  # As the reference spells it.
    assert all(words in shown for words in ("r² of 0.8", "wide, narrow"))
    lab.snakemake().ok()

    after = lab.variants()
    assert set(after.select(ALLELE).rows()) == set(before.select(ALLELE).rows())
    own = after.filter(chrom=chrom, pos=pos, alt=alt).row(0, named=True)
    assert own["narrow_status"] == "left out: consequence"
    snvs = pl.read_parquet(lab / "results/scores/saturation/d.parquet").filter(metric="score")
    assert snvs["status"].to_list() == ["scored"] * 12
    assert snvs.filter(pos=pos, alt=alt)["value"].item() > 0.5

    loci = pl.read_parquet(lab / "results/scores/gwas.parquet").filter(name="wide")
    assert loci.select("locus", "id", "r2", "is_lead", "rank", "status").rows() == [
        ("rs2", "rs1", 1, False, 1, "scored"),
        ("rs2", "rs2", 1, True, 2, "scored"),
        ("rs404", "rs404", None, True, None, "lead not in the panel"),
    ]
    assert loci["score"][0] == own["wide_score"]
    (pair,) = pl.read_parquet(lab / "results/scores/comparison.parquet").to_dicts()
    assert pair["alleles"] == len(after.drop_nulls(["wide_score", "narrow_score"])) > 0

    _check_the_views(lab, f"{chrom}:{pos} {ref}>{alt}")
    assert jobs_to_run(lab.root) == {}
    methods = lab.cli("methods").ok().text
    assert all(word in methods for word in ("SNV", "haplotypes", "Spearman"))
    record = (lab / "audit/ledger.jsonl").read_text() + (lab / "logs/proxies.log").read_text()
    assert "Donoghue" not in record and "Rosenthal" not in record
    lab.cli("verify").ok()
    lab.append("data/Rosenthal.txt", "rs1\n")
    assert "gwas.leads" in lab.cli("verify").text


def _check_the_views(lab, donor):
    pages = {path.stem: path.read_text() for path in (lab / "results/report").iterdir()}
    assert "embeddings" not in pages
    assert all('class="exon"' in pages[name] for name in ("saturation", "gwas", "predictions"))
    assert "Spearman" in pages["comparison"]
    agent = Agent(lab, local=True)
    found, missing = agent.result("rank_loci", model="wide")["parts"]
    assert found["strongest"][0]["variant"] == donor
    assert missing["strongest"][0]["score"] == "lead not in the panel"
    drawn = agent.result("plot_saturation", name="d")
    assert 'class="reference"' in (lab / drawn["path"]).read_text()
    assert "embeddings: true" in agent.aliases.reveal(agent.error("plot_embeddings")["message"])
    assert donor in lab.cli("results", "--figure", "gwas", "--draw", "loci.svg").ok().text


def test_saturation_is_bounded_and_counted(lab):
    def saturating(region, score="ci-spliceai"):
        entry = {"name": "d", "score": score, "region": region}
        lab.plan(score=[MODEL | {"intergenic": True}], saturate=[entry])
        return lab

    assert "at most 10,000 bases" in saturating("chr1").cli("check").text
    assert "on no contig" in saturating("chr9:1-9").cli("check").text
    assert "the plan's scores are: ci-spliceai" in saturating("chr1:1-9", "x").cli("check").text
    few, many = (examine(Project(saturating(f"1:7001-{n}").root)) for n in (7001, 8000))
    assert many.findings.extra["ci-spliceai"][0] == 3000
    assert many.estimate.cpu_hours > few.estimate.cpu_hours


def test_leads_of_another_build_or_folder_are_refused(lab):
    base = Reference(lab / "data/genome.fa").fetch("chr1", 99, 100)
    ref, alt = [each for each in "ACGT" if each != base][:2]
    write_panel(lab / "data/panel.vcf", [("chr1", 100, ".", base, alt, "0|1 0|0")])
    (lab.home / "leads.txt").write_text(f"chr1:100:{ref}:{alt}\n")
    lab.plan(score=[MODEL], gwas={"leads": "../leads.txt", "panel": "data/panel.vcf"})
    assert "another build" in lab.cli("check").text
    lab.policy(input_folders=["data"])
    assert "and not ../leads.txt" in lab.cli("check").text


def test_saturation_needs_a_card_that_offers_attribution(lab, monkeypatch):
    card = model_card("ci-spliceai").model_copy(update={"outputs": ("scores",)})
    monkeypatch.setattr("seqwarrant.governance.plans.normal.model_card", lambda _: card)
    lab.plan(score=[MODEL], saturate=[{"name": "d", "score": "ci-spliceai", "region": "1:9"}])
    assert "saturate d: ci-spliceai offers no attribution" in lab.cli("check").text
