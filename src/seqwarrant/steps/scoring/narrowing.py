"""The alleles that a `score` entry's `only` leaves out, each with the reason."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.genome.large_tables import on_contig
from seqwarrant.spec.plan import Only
from seqwarrant.steps.annotation.frequency import above


def is_listed(only: Only) -> pl.Expr:
    """Whether a row's gene is among those to be scored."""
    genes = [gene.upper() for gene in only.genes or ()]
    names = pl.col("gene", "gene_id").str.to_uppercase().is_in(genes)
    return pl.any_horizontal(names).fill_null(False) if genes else pl.lit(True)


def reasons(
    alleles: pl.DataFrame,
    only: Only,
    consequences: Path | None,
    annotations: Sequence[Path],
    frequencies: Sequence[str],
) -> pl.DataFrame:
    """One contig's alleles, with a `status` that is null for those to be scored."""
    rows, contig = alleles.lazy(), alleles["chrom"][0]
    status: list[pl.Expr] = [pl.lit(None, pl.String)]
    if consequences:
        listed = is_listed(only)
        terms = pl.col("consequence").str.split("&").list
        wanted = [terms.contains(term) for term in only.consequences or ()] or [pl.lit(True)]
        # One gene must meet both conditions.
        met = (
            on_contig(consequences, contig)
            .with_columns(listed=listed, wanted=listed & pl.any_horizontal(wanted))
            .group_by(ALLELE)
            .agg(pl.col("listed", "wanted").any())
        )
        rows = rows.join(met, ALLELE, "left", maintain_order="left")
        status.append(pl.when(~pl.col("listed")).then(pl.lit("left out: gene")))
        status.append(pl.when(~pl.col("wanted")).then(pl.lit("left out: consequence")))
    if only.max_frequency is not None:
        for path in annotations:
            rows = rows.join(on_contig(path, contig), ALLELE, "left", maintain_order="left")
        common = above(only.max_frequency, frequencies, rows.collect_schema())
        status.append(pl.when(common).then(pl.lit("left out: frequency")))
    return rows.select(*ALLELE, status=pl.coalesce(status)).collect()
