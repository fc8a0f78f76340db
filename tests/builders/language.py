"""Running the scoring step on a small genome, for the language models."""

import polars as pl

from seqwarrant.steps.scoring.score import score
from tests.builders.genome import write_vcf


def scored(folder, card, weights, alleles, device="cpu", threads=1, **parameters):
    """The headline rows and the predictions. `folder` holds ref.fa and genes.gtf."""
    records = [f"{chrom} {pos} . {ref} {alt}" for chrom, pos, ref, alt in alleles]
    score(
        card=card,
        parameters=card.resolve(parameters, "test"),
        weights=weights,
        variants=write_vcf(folder / "in.vcf", records),
        reference=folder / "ref.fa",
        genes=folder / "genes.gtf",
        out=folder / "out.parquet",
        predictions=folder / "raw.parquet",
        device=device,
        threads=threads,
    )
    scores = pl.read_parquet(folder / "out.parquet").filter(metric="score")
    return scores, pl.read_parquet(folder / "raw.parquet")
