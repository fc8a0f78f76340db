"""Plots along the genome, with each gene's exons in lanes beneath."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from seqwarrant.views.drawings.plots import Axis, Plot

_LANES, _LANE = 3, 26  # The most, and each one's pixels.
_NAME_SHARE = 0.2  # Of the width, kept free for a short gene's name.


def positions(label: str, first: float, last: float, origin: int = 0) -> Axis:
    """Exactly these bases, with ticks at round distances from `origin`."""
    steps = Axis.linear("", first - origin, last - origin, whole=True).ticks
    edge = last - (last - first) // 25  # A long label any nearer the end would be cut.
    ticks = {at + origin: f"{at:,.0f}" for at in steps if first <= at + origin <= edge}
    return Axis(label, first - 0.5, last + 0.5, ticks)


def with_exons(plot: Plot, genes: pl.DataFrame | None, chrom: str, own: str | None = None) -> Plot:
    """Add lanes to a plot whose x is a position. The gene with the id `own` comes first."""
    if genes is None:
        return plot
    x = plot.x
    near = genes.filter(pl.col("chrom") == chrom, pl.col("end") > x.low, pl.col("start") < x.high)
    first = [pl.col("gene_id").ne_missing(own), pl.col("biotype").ne_missing("protein_coding")]
    lanes: list[list[tuple[float, float]]] = [[] for _ in range(_LANES)]
    base, placed = plot.down(plot.y.low), 0
    for gene in near.sort(first, maintain_order=True).iter_rows(named=True):
        start = min(max(x.share(gene["start"]), 0), 1 - _NAME_SHARE)
        end = max(x.share(gene["end"]), start + _NAME_SHARE)
        for number, lane in enumerate(lanes):
            if all(end < left or start > right for left, right in lane):
                lane.append((start, end))
                _draw(plot, gene, base + number * _LANE + 20)
                placed += 1
                break
    plot.deepen(_LANE * max(sum(map(bool, lanes)), 1) + 4)
    if not placed:
        plot.add("text", "", "no gene here", x=plot.across(x.low) + 4, y=base + 19)
    if placed < len(near):
        note = f"genes not drawn: {len(near) - placed}"
        plot.add("text", "end", note, x=plot.across(x.high), y=plot.floor + 37)
    return plot


def _draw(plot: Plot, gene: Mapping[str, Any], level: float) -> None:
    """The chosen transcript. Coding bases are the thicker."""

    def within(start: float, end: float) -> tuple[float, float]:
        return plot.across(max(start - 0.5, plot.x.low)), plot.across(min(end + 0.5, plot.x.high))

    left, right = within(gene["start"], gene["end"])
    plot.add("path", "intron", d=f"M{left} {level}H{right}")
    for kind, height in (("exon", 5), ("cds", 10)):
        for span in zip(gene[f"{kind}_starts"] or (), gene[f"{kind}_ends"] or (), strict=True):
            if span[1] > plot.x.low and span[0] < plot.x.high:
                start, end = within(*span)
                width = round(max(end - start, 1), 1)
                plot.add("rect", "exon", x=start, y=level - height / 2, width=width, height=height)
    name = gene["gene"] or gene["gene_id"]
    label = f"← {name}" if gene["strand"] == "-" else f"{name} →"
    at = min(left + 2, plot.across(plot.x.high) - 7 * len(label))
    plot.add("text", "gene", label, x=round(at, 1), y=level - 8)
