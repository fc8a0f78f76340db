"""Every substitution in a region, as a heat map of bases by position."""

import math
from collections import defaultdict

import polars as pl

from seqwarrant.models.adapter import HEADLINE, strength
from seqwarrant.spec.layout import Scorer
from seqwarrant.spec.plan import Saturate
from seqwarrant.views.drawings.exons import positions, with_exons
from seqwarrant.views.drawings.panel import Panel, spelled
from seqwarrant.views.drawings.plots import WIDE, Axis, Plot

_BASES = "TGCA"  # From the bottom.
_STRIP, _STRIPS = 250, 10  # Bases in a strip, until there would be more strips than this.
_SHADES = 10  # On each side of zero.
_LISTED = 5
_ZERO, _WARM, _COOL = (247, 246, 243), (178, 48, 4), (23, 82, 156)


def saturation(
    entry: Saturate, scorer: Scorer, scores: pl.DataFrame, genes: pl.DataFrame | None
) -> Panel:
    """`scores` has SCORES rows. A substitution takes its strongest, of any gene or tissue."""
    cells = (
        scores.filter(pl.col("alt").is_in(list(_BASES)), metric=HEADLINE)
        .sort(-strength(scorer.strongest, pl.col("value")), "pos", "alt", "gene", nulls_last=True)
        .unique(["pos", "alt"], keep="first", maintain_order=True)
    )
    scored = cells.drop_nulls("value")
    note = (
        f"{entry.region} · {scorer.name} · {len(scored):,} of {len(cells):,} substitutions scored"
    )
    if scored.is_empty():
        reasons = ", ".join(cells["status"].unique().sort())
        return Panel(entry.name, f"{note} ({reasons})" if reasons else note, [])
    values = scored["value"].to_list()
    # It reaches the threshold at least, so that noise is not drawn as a strong effect.
    limit = max(map(abs, [*values, *scorer.cuts])) or 1
    chrom, first, last = cells["chrom"][0], entry.span.start + 1, entry.span.end
    strips = min(math.ceil((last - first + 1) / _STRIP), _STRIPS)
    length = math.ceil((last - first + 1) / strips)
    plots = []
    for start in range(first, last + 1, length):
        x = positions(chrom, start, start + length - 1)
        y = Axis("", 0, 4, {n + 0.5: base for n, base in enumerate(_BASES)})
        plot = Plot(f"{scorer.name} score of each substitution from {start:,}", x, y, WIDE, 126)
        _fill(
            plot, cells.filter(pl.col("pos").is_between(start, start + length - 1)), scorer, limit
        )
        plots.append(with_exons(plot, genes, chrom))
    both = scorer.strongest == "largest" or min(values) < 0 < max(values)
    _scale(plots[0], scorer, limit, (-1, 1) if both else (-1, 0) if min(values) < 0 else (0, 1))
    rows = [
        {"variant": spelled(row), "gene": row["gene"], "score": row["value"]}
        for row in scored.head(_LISTED).iter_rows(named=True)
    ]
    return Panel(entry.name, note, plots, tuple(rows))


def _colour(shade: int, scorer: Scorer) -> str:
    """Warm is the direction that the card calls strong, or else a rise."""
    end = _WARM if (shade < 0) == (scorer.strongest == "lowest") else _COOL
    mixed = (round(a + (b - a) * abs(shade) / _SHADES) for a, b in zip(_ZERO, end, strict=True))
    return "fill:#{:02x}{:02x}{:02x}".format(*mixed)


def _fill(plot: Plot, cells: pl.DataFrame, scorer: Scorer, limit: float) -> None:
    """One path a colour: thousands of rectangles would make a slow page."""
    width = plot.across(plot.x.low + 1) - plot.across(plot.x.low)
    shapes: dict[int | None, list[str]] = defaultdict(list)
    for pos, alt, value in cells.select("pos", "alt", "value").sort("pos", "alt").iter_rows():
        level = _BASES.index(alt)
        left, right = plot.across(pos - 0.5), plot.across(pos + 0.5)
        shade = None if value is None else round(value / limit * _SHADES)
        shapes[shade].append(f"M{left} {plot.down(level + 1)}H{right}V{plot.down(level)}H{left}z")
    for shade, paths in shapes.items():
        paint = {} if shade is None else {"style": _colour(shade, scorer)}
        plot.add("path", "cell", d="".join(paths), **paint)
    reference = cells.filter(pl.col("ref").is_in(list(_BASES))).select("pos", "ref").unique()
    dots = "".join(
        f"M{plot.across(pos)} {plot.down(_BASES.index(ref) + 0.5)}h0"
        for pos, ref in reference.sort("pos").iter_rows()
    )
    plot.add("path", "reference", d=dots, style=f"stroke-width:{min(max(width * 0.5, 1), 5):.1f}")


def _scale(plot: Plot, scorer: Scorer, limit: float, ends: tuple[int, int]) -> None:
    shades = range(ends[0] * _SHADES, ends[1] * _SHADES + 1)
    left, step = plot.across(plot.x.high) - 250, 200 / len(shades)
    for n, shade in enumerate(shades):
        box = f"M{left + n * step:.1f} 3h{step + 0.1:.1f}v11h-{step + 0.1:.1f}z"
        plot.add("path", "cell", d=box, style=_colour(shade, scorer))
    plot.add("text", "end", f"score  {ends[0] * limit:.3g}", x=left - 6, y=13)
    plot.add("text", "", f"{ends[1] * limit:.3g}", x=left + 206, y=13)
    legend = f"A dot is the reference base, and grey is not scored. {scorer.direction}."
    plot.add("text", "", legend, x=plot.across(plot.x.low), y=13)
