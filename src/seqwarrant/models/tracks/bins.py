"""Coverage in bins: which bins are a gene's, and how two alleles' bins are compared."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from seqwarrant.models.dna import Floats


def with_genes(targets: pl.DataFrame, genes: pl.DataFrame, width: int) -> pl.DataFrame:
    """A DNA adapter's targets, repeated for each gene with an exon in the `width` bases about POS.

    Adds the gene's `strand`, `all_exon_starts` and `all_exon_ends`. With no gene, gives a status.
    """
    exons = ["all_exon_starts", "all_exon_ends"]
    genes = genes.filter(pl.col("chrom").is_in(targets["chrom"].unique().implode()))
    first = pl.col("pos").cast(pl.Int64) - width // 2
    genes = genes.with_row_index("locus")
    near = (
        targets.select("pos", first=first, after=first + width)
        .unique()
        .join_where(
            genes.select("locus", *exons).explode(exons),
            pl.col("all_exon_starts") < pl.col("after"),
            pl.col("all_exon_ends") >= pl.col("first"),
        )
        .select("pos", "locus")
        .unique()
        .join(genes.select("locus", "gene_id", "gene", "strand", *exons), "locus")
        .sort("pos", "locus")
        .drop("locus")
    )
    rows = targets.drop("gene_id", "gene").join(near, "pos", "left", maintain_order="left_right")
    status = pl.coalesce("status", pl.when(pl.col("gene_id").is_null()).then(pl.lit("no gene")))
    # One pass serves all of an allele's genes.
    paid = status.is_null() & pl.struct("pos", "ref", "alt").is_first_distinct()
    return rows.with_columns(status=status, cost=pl.col("cost") * paid)


def exon_bins(
    starts: Sequence[int], ends: Sequence[int], first: int, step: int, bins: int
) -> NDArray[np.bool_]:
    """Which bins any exon touches. `first` is the first bin's first position; all count from 1."""
    touched = np.zeros(bins, bool)
    for start, end in zip(starts, ends, strict=True):
        touched[max((start - first) // step, 0) : max((end - first) // step + 1, 0)] = True
    return touched


def rebinned(alt: Floats, ref: Floats, kept: int, shift: int, step: int) -> Floats:
    """ALT's coverage (bins, tracks) in the reference's bins, taking it as even within a bin.

    The first `kept` bases stay, and the rest have moved by `shift`. Deleted bases have no coverage,
    inserted ones count where they are inserted, and those pushed out of view keep the reference's.
    """
    if not shift:
        return alt
    edges = np.arange(len(alt) + 1) * step
    moved = np.where(edges < kept, edges, np.maximum(edges + shift, kept))
    totals = np.pad(alt.cumsum(axis=0, dtype=np.float64), ((1, 0), (0, 0)))
    seen = np.stack([np.diff(np.interp(moved, edges, total)) for total in totals.T], axis=1)
    unseen = np.diff(np.maximum(moved, edges[-1])) / step
    return (seen + unseen[:, None] * ref).astype(np.float32)  # type: ignore[no-any-return]


def log_sed(ref: Floats, alt: Floats) -> float:
    """From a gene's (exon bins, tracks): log2(ALT + 1) - log2(REF + 1) of sums, over the tracks."""
    before, after = (np.log2(each.sum(axis=0, dtype=np.float64) + 1) for each in (ref, alt))
    return float((after - before).mean())
