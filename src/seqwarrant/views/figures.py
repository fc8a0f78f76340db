"""The plots of scores, calls and raw predictions."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from seqwarrant.views.plots import Axis, Plot

_BINS = 40
_RAREST = -7  # Powers of ten. One allele in the largest population study is about 6e-7.
_VISIBLE = 0.005  # Of a track's height.


def _bin(column: str, axis: Axis) -> pl.Expr:
    share = (pl.col(column).cast(pl.Float64) - axis.low) / (axis.high - axis.low)
    return (share * _BINS + 1e-9).floor().clip(0, _BINS - 1).cast(pl.Int16).alias("bin")


def _score_axis(scored: pl.DataFrame, threshold: float | None) -> Axis:
    low, high = scored.select(low=pl.min("score"), high=pl.max("score")).row(0)
    # Room on both sides of the threshold, so that a run of low scores does not look high.
    ends = (low, high, 0, 2 * (threshold or 0))
    return Axis.linear("score", min(ends), max(ends))


def _reaches(threshold: float | None) -> pl.Expr:
    reaches = pl.lit(False) if threshold is None else pl.col("score") >= threshold
    return reaches.alias("reaches")


def score_histogram(name: str, scored: pl.DataFrame, threshold: float | None) -> Plot:
    """`scored` has a row for each allele, with its `score`."""
    x = _score_axis(scored, threshold)
    width = (x.high - x.low) / _BINS
    bins = (
        scored.lazy()
        .group_by(_bin("score", x), _reaches(threshold))
        .agg(pl.len())
        .sort("bin", "reaches")
        .collect(engine="streaming")
    )
    y = Axis.counts("alleles (log scale)", max(bins["len"]))
    plot = Plot(f"Alleles by {name} score", x, y)
    for index, reaches, count in bins.iter_rows():
        start, end = x.low + index * width, x.low + (index + 1) * width
        if threshold is not None:  # It cuts the bin that holds it.
            start, end = (max(start, threshold), end) if reaches else (start, min(end, threshold))
        tip = f"{start:.3g} to {end:.3g}: {count:,}"
        plot.box((start, end), (y.low, math.log10(count)), "bar hot" if reaches else "bar", tip)
    if threshold is not None:
        plot.vertical(threshold, f"threshold {threshold:g}")
    return plot


def score_by_frequency(name: str, scored: pl.DataFrame, threshold: float | None) -> Plot:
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
    y = _score_axis(scored, threshold)
    place = pl.when(frequency > 0).then(power).when(frequency <= 0).then(zero).otherwise(absent)
    cells = (
        scored.lazy()
        .with_columns(place=place.cast(pl.Float64))
        .group_by(_bin("place", x).alias("column"), _bin("score", y), _reaches(threshold))
        # Sums of floats depend on the threads' order. Extremes do not.
        .agg((pl.col("place", "score").min() + pl.col("place", "score").max()) / 2, pl.len())
        .sort("reaches", "column", "bin")
        .collect(engine="streaming")
    )
    plot = Plot(f"{name} score against frequency", x, y)
    plot.box((x.low, absent + lane / 2), (y.low, y.high), "lane")
    radius = 3.5 if len(cells) < 200 else 1.6
    for at, score, reaches, count in cells.select("place", "score", "reaches", "len").iter_rows():
        style = "dot hot" if reaches else "dot"
        plot.dot(at, score, style, f"{count:,}", radius + math.log10(count) * 0.7)
    if threshold is not None:
        plot.horizontal(threshold, f"threshold {threshold:g}")
    return plot


def scatter(title: str, x: str, y: str, points: Mapping[str, tuple[float, float]]) -> Plot:
    """A dot for each name."""
    across, up = zip(*points.values(), strict=True)
    plot = Plot(title, Axis.linear(x, min(across), max(across)), Axis.linear(y, min(up), max(up)))
    for name, point in points.items():
        plot.dot(*point, "dot", name)
    return plot


def tracks(prediction: Mapping[str, Any]) -> Iterator[Plot]:
    """A plot for each pair of lists `ref_NAME` and `alt_NAME`, which begin at `start`."""
    for name in (key.removeprefix("ref_") for key in prediction if key.startswith("ref_")):
        sides: dict[str, Sequence[float]] = {s: prediction[f"{s}_{name}"] for s in ("ref", "alt")}
        first = prediction["start"] - prediction["pos"]
        last = first + max(map(len, sides.values())) - 1
        ticks = Axis.linear("", first, last, whole=True).ticks
        ticks = {at: text for at, text in ticks.items() if first <= at <= last}
        x = Axis("bases from the allele", first - 0.5, last + 0.5, ticks)
        y = Axis.linear(
            f"{name}, {prediction['strand']} strand", 0, max(1, *map(max, sides.values()))
        )
        plot = Plot(f"{y.label}, for reference and alternate", x, y, height=190)
        plot.vertical(0, "allele")
        for side, values in sides.items():
            seen = [(at, v) for at, v in enumerate(values, first) if v > _VISIBLE * y.high]
            plot.stems(seen, f"stem {side}")
        yield plot
