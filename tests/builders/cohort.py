"""The steps from samples' VCFs to the joined table, in the workflow's order."""

import polars as pl

from seqwarrant.spec.layout import Layout
from seqwarrant.steps.annotation.annotate import annotate
from seqwarrant.steps.annotation.consequences import consequences
from seqwarrant.steps.calling.imported import import_vcf
from seqwarrant.steps.cohort.counts import Counts
from seqwarrant.steps.cohort.genotypes import genotypes
from seqwarrant.steps.cohort.join import join
from seqwarrant.steps.cohort.merge import merge


def sample_genotypes(folder, vcf, reference, sample="s", regions=None, vcf_sample=None):
    """The genotypes table and the counts. Files are named after the sample."""
    calls, out, counts = (folder / f"{sample}.{end}" for end in ("calls.vcf.gz", "parquet", "json"))
    shared = {"reference": reference, "regions": regions, "sample": sample}
    import_vcf(vcf=vcf, vcf_sample=vcf_sample, out=calls, **shared)
    genotypes(calls=calls, out=out, counts=counts, **shared)
    return pl.read_parquet(out), Counts.model_validate_json(counts.read_text())


def joined(folder, vcfs, reference, genes, sources=(), scores=None, rank=None):
    """`vcfs` is by sample, and `scores` maps a Scorer to its table. Writes folder/variants.*."""
    for sample, vcf in vcfs.items():
        sample_genotypes(folder, vcf, reference, sample)
    alleles, effects = folder / "alleles.parquet", folder / "consequences.parquet"
    samples = [folder / f"{sample}.parquet" for sample in vcfs]
    merge(samples=samples, reference=reference, alleles=alleles, genotypes=folder / "all.parquet")
    consequences(alleles=alleles, reference=reference, genes=genes, out=effects)
    annotations = [folder / f"{source.name}.source.parquet" for source in sources]
    for source, out in zip(sources, annotations, strict=True):
        annotate(variants=alleles, out=out, sources=[source], reference=reference)
    scores = scores or {}
    for scorer, table in scores.items():
        table.write_parquet(folder / f"{scorer.name}.scores.parquet")
    join(
        alleles=alleles,
        consequences=effects,
        annotations=annotations,
        scores=[folder / f"{scorer.name}.scores.parquet" for scorer in scores],
        reference=reference,
        layout=Layout(
            sources=[each.name for each in sources], scores=list(scores), rank=rank or {}
        ),
        parquet=folder / "variants.parquet",
        tsv=folder / "variants.tsv",
        vcf=folder / "variants.vcf.gz",
        dictionary=folder / "dictionary.tsv",
    )
    return pl.read_parquet(folder / "variants.parquet")
