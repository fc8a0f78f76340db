"""GWAS loci: each lead and its proxies, ranked by a model's score."""

from collections.abc import Iterator

import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.models.adapter import strength
from seqwarrant.spec.layout import Scorer
from seqwarrant.views.drawings.exons import positions, with_exons
from seqwarrant.views.drawings.panel import Panel, spelled
from seqwarrant.views.drawings.plots import Plot
from seqwarrant.views.drawings.scores import score_axis

MOST_LOCI = 10
_LISTED, _DRAWN = 5, 300  # Of a locus's variants, the strongest first.


def loci(
    table: pl.DataFrame, scorer: Scorer, genes: pl.DataFrame | None, most: int = MOST_LOCI
) -> Iterator[Panel]:
    """From gwas.parquet. The locus with the strongest variant comes first."""
    rows = (
        table.filter(name=scorer.name)
        .sort(-strength(scorer.strongest, pl.col("score")), nulls_last=True, maintain_order=True)
        .unique(["locus", *ALLELE], keep="first", maintain_order=True)
    )
    every = rows.partition_by("locus")
    for place, locus in enumerate(every[:most], 1):
        scored = locus.drop_nulls("score")
        note = (
            f"{scorer.name} · locus {place} of {len(every):,} · "
            f"{len(scored):,} of {len(locus):,} variants scored"
        )
        shown = locus.with_row_index().filter((pl.col("index") < _LISTED) | pl.col("is_lead"))
        listed = [
            {
                "rank": row["rank"],
                "variant": (spelled(row) if row["alt"] else row["locus"])
                + " (lead)" * row["is_lead"],
                "gene": row["gene"],
                "r²": None if row["r2"] is None else f"{row['r2']:.2f}",
                "score": row["status"] if row["score"] is None else row["score"],
            }
            for row in shown.iter_rows(named=True)
        ]
        # One scale for all loci, so that a weak one looks weak.
        plots = (
            [_plot(locus.drop_nulls("pos"), rows["score"], scorer, genes)] if len(scored) else []
        )
        yield Panel(locus["locus"][0], note, plots, tuple(listed))


def _plot(
    locus: pl.DataFrame, scores: pl.Series, scorer: Scorer, genes: pl.DataFrame | None
) -> Plot:
    chrom, first, last = locus["chrom"][0], min(locus["pos"]), max(locus["pos"])
    margin = max((last - first) // 20, 500)
    leads = locus.filter("is_lead")["pos"]
    origin, label = (leads[0], "bases from the lead") if len(leads) else (0, chrom)
    x = positions(label, max(first - margin, 1), last + margin, origin)
    plot = Plot(f"Scores at {locus['locus'][0]}", x, score_axis(scorer, scores), height=220)
    if len(leads):
        plot.vertical(origin, "lead")
    for cut in scorer.cuts:
        plot.horizontal(cut, f"threshold {cut:g}")
    drawn = locus.drop_nulls("score").head(_DRAWN).with_row_index()
    for row in drawn.reverse().iter_rows(named=True):
        style = "dot" if row["index"] else "dot hot"
        plot.dot(row["pos"], row["score"], style, spelled(row), 2 + 2.5 * (row["r2"] or 0))
    return with_exons(plot, genes, chrom)
