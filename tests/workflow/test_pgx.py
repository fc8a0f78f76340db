"""The plan's `pgx` section, from `check` to the report."""

import json
import shutil

import polars as pl
import pytest

from seqwarrant.genome.contigs import BUILDS
from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Pgx
from seqwarrant.steps.preflight.inspection import Inspection
from seqwarrant.steps.preflight.pgx import inspect_pgx
from tests.builders import pgx
from tests.builders.context import Agent
from tests.builders.literature import serving

CLOPIDOGREL = "Avoid clopidogrel if possible"


@pytest.fixture
def lab(lab, data):
    pgx.add_pgx(lab, data)
    return lab


def test_a_poor_metabolizer_is_found_in_a_vcf_and_in_reads(lab):
    pgx.write_vcf(lab, lab / "data/V.vcf", "V")
    pgx.write_bam(lab, lab / "data/R.bam", "R")
    rows = ["sample\tvcf\treads", "V\tdata/V.vcf\t", "R\t\tdata/R.bam", "A\tdata/A.vcf\t"]
    (lab / "config/samples.tsv").write_text("\n".join(rows) + "\n")
    lab.plan(call={"caller": "bcftools"}, annotate=[])
    assert "A position that a VCF lacks is missing" in lab.approve().ok().text
    lab.snakemake().ok()

    table = pl.read_csv(lab / "results/annotations/pgx.tsv", separator="\t")
    found = {row["sample"]: row for row in table.to_dicts()}
    assert found["A"]["status"] == "no data"
    for sample in "VR":
        assert found[sample]["diplotypes"] == "*2/*2"
        assert found[sample]["phenotypes"] == "Poor Metabolizer"
        saved = json.loads((lab / f"results/annotations/pgx/{sample}.json").read_text())
        assert saved["calls"][0]["missing_positions"] == []
        texts = [row["text"] for row in saved["recommendations"] if row["drug"] == "clopidogrel"]
        assert any(CLOPIDOGREL in text for text in texts)
    for page in ("summary", "report/pgx"):
        text = (lab / f"results/{page}.html").read_text()
        assert all(words in text for words in ("Poor Metabolizer", CLOPIDOGREL, "not advice"))

    asked = {"sample": "sample_2", "drug": "Clopidogrel"}
    seen = Agent(lab, local=True).result("view_pharmacogenomics", **asked)
    assert seen["calls"][0]["diplotypes"] == ["*2/*2"]
    assert {row["drug"] for row in seen["recommendations"]} == {"clopidogrel"}
    assert Agent(lab).error("view_pharmacogenomics", **asked)["code"] == "denied"
    assert "quoted from CPIC" in lab.cli("methods").ok().text
    lab.cli("verify").ok()
    lab.append("data/pgx/cpic/drug.json", "\n")
    assert "pgx.recommendations" in lab.cli("verify").text


def test_the_agent_finds_a_patients_findings_and_is_told_whom_a_pilot_left_out(lab):
    pgx.write_vcf(lab, lab / "data/Vivienne.vcf")
    lab.sheet("Vivienne", "A")
    lab.policy(data_classes=["patient"], requesters=lab.people("bob"), network=True)
    with serving() as services:
        lab.plan(data_class="patient", annotate=[], literature=services.section(findings=1))
        lab.request("bob").ok()
        lab.approve().ok()
        (entry,) = lab.cli("whois", "Vivienne", "--json").ok().json["entries"]
        lab.snakemake("--config", f"pilot={entry['pseudonym']}").ok()
    agent = Agent(lab, local=True)
    (call,) = agent.result("view_pharmacogenomics", sample="sample_1")["calls"]
    assert call["diplotypes"] == ["*2/*2"]
    topics = agent.result("view_literature", sample="sample_1")["topics"]
    assert {tuple(topic["samples"]) for topic in topics} == {("sample_1",)}
    said = agent.error("view_literature", sample="sample_2")["message"]
    assert "no sample 'sample_2'. They hold: sample_1." in said


def test_flags_draft_the_section_and_regions_that_cut_a_gene_are_noted(lab):
    lab.plan(pgx=None, regions=["chr1", "chr10:1-20000"])
    flags = ["--pgx-definitions", pgx.SECTION["definitions"], "--pgx-absent", "reference"]
    said = lab.cli("plan", *flags, "--pgx-gene", "cyp2c19").ok().text
    assert "absent: reference" in said and "CYP2C19 (17 of 35)" in said
    assert "CYP2C19" in lab.cli("plan", "--pgx-gene", "CYP9").text
    assert "as a folder" in lab.cli("plan", "--pgx-definitions", "data/A.vcf").text
    assert "definitions/" in lab.cli("plan", "--pgx-recommendations", "data/pgx/definitions/").text
    assert "-pgx:" in lab.cli("plan", "--drop", "pgx").ok().text


def test_the_reference_must_be_the_definitions_genome(lab, data):
    alleles = "pgx/definitions/alleles"
    shutil.copy(data / alleles / "VKORC1_translation.json", lab / "data" / alleles)
    assert "lacks the contigs of VKORC1" in lab.cli("check").ok().text
    shutil.copyfile(*(root / alleles / "CYP2C19_translation.json" for root in (data, lab / "data")))
    assert "35 defining positions, such as chr10:94761900" in lab.cli("check").text

    reference = Reference(lab / "data/genome.fa")
    reference.lengths["chr10"] = BUILDS["GRCh37"]["10"]
    with pytest.raises(UserError, match="is GRCh37"):
        inspect_pgx(Pgx(**pgx.SECTION), reference, [], Inspection())
