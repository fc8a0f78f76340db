"""Whole plans on real genomes."""

import os
import shutil

import polars as pl
import pytest

from tests.conftest import ROOT


def plan_for(lab, folder, sheet, sources, **more):
    (lab / "config/samples.tsv").write_text(sheet)
    lab.plan(
        reference={"fasta": str(folder / "ref.fa.gz"), "genes": str(folder / "genes.gtf.gz")},
        annotate=[
            {"name": name, "vcf": str(folder / f"{name}.vcf.gz"), "fields": [field]}
            for name, field in sources.items()
        ],
        **more,
    )
    lab.approve().ok()
    lab.snakemake().ok()
    lab.cli("verify").ok()
    return lab.variants()


def test_reads_to_report_from_bam_and_cram(lab, data):
    folder = data / "na12878-hg19"
    sheet = f"sample,reads\nbam,{folder}/NA12878.bam\ncram,{folder}/NA12878.cram\n"
    sources = {"population": "AF", "rsids": "ID"}
    regions = ["20:10,000,000-10,100,000"]
    variants = plan_for(lab, folder, sheet, sources, call={"caller": "bcftools"}, regions=regions)
    assert variants["carriers"].unique().to_list() == ["bam,cram"]
    assert "duplicate: bam, cram" in lab.cli("release", "--key", lab.home / "ada", "--yes").text
    row = variants.filter(gene="ANKEF1", protein_change="L324Q").row(0, named=True)
    assert (row["consequence"], row["rsids_ID"]) == ("missense_variant", "rs652633")
    assert float(row["population_AF"]) == pytest.approx(0.219, abs=5e-4)


def test_every_carried_allele_of_a_genome_is_in_the_table(lab, data):
    folder = data / "hg002-grch38"
    variants = plan_for(
        lab, folder, f"sample,vcf\nHG002,{folder}/HG002.vcf.gz\n", {"population": "AF"}
    )
    alleles = variants.unique(["chrom", "pos", "ref", "alt"])
    assert (alleles.height, alleles["population_AF"].count()) == (4664, 3498)
    assert (
        pl.read_csv(lab / "results/variants.tsv", separator="\t", infer_schema=False).height
        == variants.height
    )


@pytest.mark.parametrize("way", ["image", "conda"])
def test_deepvariant_runs_through_its_rule_and_is_bound(lab, data, monkeypatch, way):
    folder, programs = data / "na12878-hg19", lab.home / "env/bin"
    shutil.copytree(ROOT / "tests/stand_ins", programs)
    (image := lab.home / "deepvariant.sif").write_text("an image")
    monkeypatch.setenv("PATH", f"{programs}:{os.environ['PATH']}")
    monkeypatch.setenv("DEEPVARIANT_REPLAY", str(folder))
    call = {"caller": "deepvariant", way: str(image if way == "image" else programs.parent)}
    sheet = f"sample,reads,sex,platform\nS,{folder}/NA12878.bam,F,WGS\n"
    variants = plan_for(lab, folder, sheet, {}, call=call, regions=["chr20:10000000-10010000"])
    assert variants["pos"].n_unique() == 71  # Of 78 rows, 7 are RefCall.
    assert "results/calls/S.g.vcf.gz" in lab.results()
    lab.append(image if way == "image" else programs / "run_deepvariant", "\n")
    lab.refuses(reason="plan changed", says="input deepvariant.program changed")
