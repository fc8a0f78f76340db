"""How a run's scores are spread, and the axis that every plot of scores shares."""

import math
from collections.abc import Mapping

import polars as pl

from seqwarrant.models.adapter import reaches
from seqwarrant.spec.layout import Scorer
from seqwarrant.views.drawings.plots import Axis, Plot

_BINS = 40
_RAREST = -7  # Powers of ten. One allele in the largest population study is about 6e-7.


def binned(column: str, axis: Axis) -> pl.Expr:
    share = (pl.col(column).cast(pl.Float64) - axis.low) / (axis.high - axis.low)
    return (share * _BINS + 1e-9).floor().clip(0, _BINS - 1).cast(pl.Int16).alias("bin")


def score_axis(scorer: Scorer, scores: pl.Series, label: str = "score") -> Axis:
    # Room on both sides of the threshold, so that a run of weak scores does not look strong.
    ends = pl.Series(
        [scores.min(), scores.max(), 0, *(2 * c for c in scorer.cuts)], dtype=pl.Float64
    )
    return Axis.linear(label, min(ends), max(ends))


def _reaches(scorer: Scorer, column: str = "score") -> pl.Expr:
    return reaches(scorer.strongest, pl.col(column), scorer.threshold).alias("hot")


def score_histogram(scorer: Scorer, scored: pl.DataFrame) -> Plot:
    """`scored` has a row for each allele, with its `score`."""
    x = score_axis(scorer, scored["score"])
    width = (x.high - x.low) / _BINS
    # A threshold cuts the bin that holds it. A score right on it goes to the stronger side.
    score, hot = pl.col("score"), _reaches(scorer)
    upper = {"highest": hot, "lowest": ~hot, "largest": hot & (score >= 0)}[scorer.strongest]
    part = upper.cast(pl.Int8) * bool(scorer.cuts)
    if len(scorer.cuts) == 2:
        part += ~(hot & (score < 0))
    bins = (
        scored.lazy()
        .group_by(binned("score", x), part.alias("part"), _reaches(scorer))
        .agg(pl.len())
        .sort("bin", "part")
        .collect(engine="streaming")
    )
    y = Axis.counts("alleles (log scale)", max(bins["len"]))
    plot = Plot(f"Alleles by {scorer.name} score", x, y)
    edges = (x.low, *scorer.cuts, x.high)
    for index, side, strong, count in bins.iter_rows():
        start = max(x.low + index * width, edges[side])
        end = max(min(x.low + (index + 1) * width, edges[side + 1]), start + width / 8)
        tip = f"{start:.3g} to {end:.3g}: {count:,}"
        plot.box((start, end), (y.low, math.log10(count)), "bar hot" if strong else "bar", tip)
    for cut in scorer.cuts:
        plot.vertical(cut, f"threshold {cut:g}")
    return plot


def score_by_frequency(scorer: Scorer, scored: pl.DataFrame) -> Plot:
    """A dot stands for all the alleles in its cell. No frequency, and 0, have their own lanes."""
    frequency = pl.col("frequency")
    power = frequency.log10().clip(_RAREST, 0)
    rarest, any_zero = scored.select(
        power.filter(frequency > 0).min(), zero=(frequency <= 0).any()
    ).row(0)
    low = min(math.floor((rarest or 0) + 1e-6), -2)
    lane = -low / 6
    zero, absent = low - lane, low - lane * (1 + any_zero)
    ticks = {absent: "none", **({zero: "0"} if any_zero else {})}
    ticks |= {p: f"{10.0**p:g}" if p > -4 else f"1e{p}" for p in range(low, 1)}
    x = Axis("highest frequency in the sources", absent - lane / 2, lane / 4, ticks)
    y = score_axis(scorer, scored["score"])
    place = pl.when(frequency > 0).then(power).when(frequency <= 0).then(zero).otherwise(absent)
    cells = (
        scored.lazy()
        .with_columns(place=place.cast(pl.Float64))
        .group_by(binned("place", x).alias("column"), binned("score", y), _reaches(scorer))
        # Sums of floats depend on the threads' order. Extremes do not.
        .agg((pl.col("place", "score").min() + pl.col("place", "score").max()) / 2, pl.len())
        .sort("hot", "column", "bin")
        .collect(engine="streaming")
    )
    plot = Plot(f"{scorer.name} score against frequency", x, y)
    plot.box((x.low, absent + lane / 2), (y.low, y.high), "lane")
    plot.cloud(cells.select("place", "score", "hot", "len").rows())
    for cut in scorer.cuts:
        plot.horizontal(cut, f"threshold {cut:g}")
    return plot


def scatter(title: str, x: str, y: str, points: Mapping[str, tuple[float, float]]) -> Plot:
    """A dot for each name."""
    across, up = zip(*points.values(), strict=True)
    plot = Plot(title, Axis.linear(x, min(across), max(across)), Axis.linear(y, min(up), max(up)))
    for name, point in points.items():
        plot.dot(*point, "dot", name)
    return plot
