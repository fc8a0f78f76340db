"""Two models' scores against each other, and where they differ most."""

import math
from collections.abc import Iterator, Mapping

import polars as pl

from seqwarrant.models.adapter import reaches
from seqwarrant.spec.layout import Scorer
from seqwarrant.views.drawings.panel import Panel, spelled
from seqwarrant.views.drawings.plots import Plot
from seqwarrant.views.drawings.scores import binned, score_axis

_LISTED = 8


def comparison(
    pairs: pl.DataFrame,
    disagreements: pl.DataFrame,
    variants: pl.LazyFrame,
    scorers: Mapping[str, Scorer],
) -> Iterator[Panel]:
    for pair in pairs.iter_rows(named=True):
        one, other = scorers[pair["first"]], scorers[pair["second"]]
        rho = pair["spearman"]
        facts = [
            f"{pair['alleles']:,} scored by both",
            "no rank correlation" if rho is None or math.isnan(rho) else f"Spearman {rho:.2f}",
        ]
        if pair["both"] is not None:
            facts.append(
                f"reaching thresholds: {pair['both']:,} both, {pair['only_first']:,} only "
                f"{one.name}, {pair['only_second']:,} only {other.name}"
            )
        worst = disagreements.filter(first=one.name, second=other.name).head(_LISTED)
        rows = [
            {"variant": spelled(row), "gene": row["gene"]}
            | {f"{one.name} score": row["first_score"], f"{other.name} score": row["second_score"]}
            for row in worst.iter_rows(named=True)
        ]
        plots = list(_scatter(one, other, variants, worst))
        yield Panel(f"{one.name} and {other.name}", " · ".join(facts), plots, tuple(rows))


def _scatter(
    one: Scorer, other: Scorer, variants: pl.LazyFrame, worst: pl.DataFrame
) -> Iterator[Plot]:
    """A dot stands for all the rows in its cell, and a ring for a listed disagreement."""
    scores = pl.col("x", "y")
    both = variants.select(x=one.column, y=other.column).drop_nulls().collect(engine="streaming")
    if both.is_empty():
        return
    x, y = (score_axis(s, both[a], f"{s.name} score") for a, s in (("x", one), ("y", other)))
    hot = reaches(one.strongest, pl.col("x"), one.threshold)
    hot |= reaches(other.strongest, pl.col("y"), other.threshold)
    cells = (
        both.group_by(binned("x", x).alias("column"), binned("y", y), hot.alias("hot"))
        .agg((scores.min() + scores.max()) / 2, pl.len())
        .sort("hot", "column", "bin")
    )
    plot = Plot(f"{other.name} against {one.name}", x, y, height=330)
    plot.cloud(cells.select("x", "y", "hot", "len").rows())
    for row in worst.iter_rows(named=True):
        plot.dot(row["first_score"], row["second_score"], "ring", spelled(row), 6.5)
    for cut in one.cuts:
        plot.vertical(cut, f"threshold {cut:g}")
    for cut in other.cuts:
        plot.horizontal(cut, f"threshold {cut:g}")
    yield plot
