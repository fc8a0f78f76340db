"""A model's tracks for the reference and the alternate sequence."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from seqwarrant.spec.cards import ModelCard
from seqwarrant.views.drawings.exons import positions, with_exons
from seqwarrant.views.drawings.plots import Axis, Plot

_VISIBLE = 0.005  # Of a track's height.
_COLUMNS = 500  # A longer track keeps only the extremes of this many stretches.

Values = NDArray[np.float64]


def tracks(
    prediction: Mapping[str, Any], card: ModelCard, genes: pl.DataFrame | None
) -> Iterator[Plot]:
    """For each pair of lists `ref_NAME` and `alt_NAME`: see `ModelAdapter.predictions`."""
    lists = (key for key, value in prediction.items() if isinstance(value, list))
    for name in (key.removeprefix("ref_") for key in lists if key.startswith("ref_")):
        ref, alt = (np.array(prediction.get(f"{s}_{name}") or (), float) for s in ("ref", "alt"))
        if not (np.isfinite(ref).any() and np.isfinite(alt).any()):
            continue
        strand = f", {prediction['strand']} strand" if prediction.get("strand") else ""
        label, sides = name.replace("_", " ") + strand, {"ref": ref, "alt": alt}
        sites = card.tasks == ("splicing",)  # Probabilities, nearly all of them zero.
        plots = [_plot(prediction, label, sides, sites)]
        plots[0].key({"ref": "reference", "alt": "alternate"})
        if not sites and len(ref) == len(alt):  # One base seldom moves a signal visibly.
            plots.append(_plot(prediction, "alternate - reference", {"alt": alt - ref}, sites))
        for plot in plots:
            yield with_exons(plot, genes, prediction["chrom"], prediction["gene_id"])


def _plot(
    prediction: Mapping[str, Any], label: str, sides: Mapping[str, Values], sites: bool
) -> Plot:
    start, step, pos = prediction["start"], prediction.get("step") or 1, prediction["pos"]
    last = start + step * max(map(len, sides.values())) - 1
    bins = f", in bins of {step:,}" * (step > 1)
    x = positions(f"bases from the allele{bins}", min(start, pos), max(last, pos), pos)
    every = np.concatenate([*sides.values(), [0, sites]])
    y = Axis.linear(label, float(np.nanmin(every)), float(np.nanmax(every)))
    plot = Plot(f"{label}, around the allele", x, y, height=190)
    for side, values in sides.items():
        at = start + step * np.arange(len(values)) + (step - 1) / 2
        if sites:
            seen = np.abs(values) > _VISIBLE * y.high
            plot.stems(list(zip(at[seen], values[seen], strict=True)), f"stem {side}")
        else:
            kept = _extremes(values)
            plot.line(list(zip(at[kept], values[kept], strict=True)), f"line {side}")
    plot.vertical(pos, "allele")
    return plot


def _extremes(values: Values) -> Sequence[int]:
    """Each stretch's lowest and highest point, so that no peak is lost; or its gap."""
    kept: set[int] = set()
    for stretch in np.array_split(np.arange(len(values)), min(len(values), _COLUMNS)):
        known = stretch[np.isfinite(values[stretch])]
        ends = (
            known[[values[known].argmin(), values[known].argmax()]] if len(known) else stretch[:1]
        )
        kept.update(ends.tolist())
    return sorted(kept)
