"""Saved embeddings, on their first two principal components."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.genome.transcripts import IMPACTS
from seqwarrant.views.drawings.panel import Panel, spelled
from seqwarrant.views.drawings.plots import WIDE, Axis, Plot

MOST_POINTS = 1000
_COLOURS = 6


def project(vectors: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """(points, dimensions) to (points, 2), and each component's share of the variance."""
    centred = vectors - vectors.mean(axis=0)
    variances, directions = np.linalg.eigh(centred @ centred.T)
    variances, directions = variances[::-1].clip(0), directions[:, ::-1][:, :2]
    # A component's sign is arbitrary, so fix it.
    signs = np.sign(directions[np.abs(directions).argmax(axis=0), [0, 1]])
    return directions * signs * np.sqrt(variances[:2]), variances[:2] / (variances.sum() or 1)


def embeddings(name: str, predictions: list[Path], variants: pl.LazyFrame) -> Panel:
    saved = pl.scan_parquet(predictions, glob=False) if predictions else pl.LazyFrame()
    if "embedding" not in saved.collect_schema():
        return Panel(name, "no embedding is saved", [])
    saved = saved.filter(pl.col("embedding").is_not_null()).with_row_index("row")
    known = variants.select(*ALLELE, "consequence", "impact", its_gene="gene_id")
    # The embedding's own gene's consequence, else the allele's most severe.
    order = [pl.col("gene_id").ne_missing("its_gene"), pl.col("impact").cast(pl.Enum(IMPACTS))]
    subjects = (
        saved.select("row", *ALLELE, "gene_id")
        .join(known, ALLELE)
        .sort("row", *order, "consequence")
        .unique("row", keep="first", maintain_order=True)
        .with_columns(term=pl.col("consequence").cast(pl.String).str.extract("^([^&]*)"))
        .collect(engine="streaming")
    )
    if len(subjects) < 3:
        return Panel(name, f"{len(subjects)} saved, and a projection needs 3", [])
    drawn = subjects.sample(min(len(subjects), MOST_POINTS), seed=0).sort("row")
    chosen = saved.filter(pl.col("row").is_in(drawn["row"].implode())).select("row", "embedding")
    vectors = chosen.collect(engine="streaming").sort("row")["embedding"].to_list()
    points, shares = project(np.array(vectors, float))

    counts = drawn["term"].value_counts().sort("count", "term", descending=[True, False]).rows()
    styles = {term: f"c{n}" for n, (term, _) in enumerate(counts[:_COLOURS])}
    x, y = (
        Axis.linear(f"component {n} ({share:.0%} of the variance)", min(values), max(values))
        for n, (share, values) in enumerate(zip(shares, points.T, strict=True), 1)
    )
    plot = Plot(f"{name} embeddings, projected", x, y, WIDE, 420, right=330)
    common = dict(counts)
    rows = zip(drawn.iter_rows(named=True), points, strict=True)
    for row, (across, up) in sorted(rows, key=lambda pair: -common[pair[0]["term"]]):
        plot.dot(across, up, f"dot {styles.get(row['term'], 'other')}", spelled(row), 3.5)
    key = {styles[t]: f"{t.replace('_', ' ')} ({n:,})" for t, n in counts[:_COLOURS]}
    if others := sum(n for _, n in counts[_COLOURS:]):
        key["other"] = f"others ({others:,})"
    plot.key(key)
    sampled = f"a random {len(drawn):,} of " * (len(drawn) < len(subjects))
    note = f"{sampled}{len(subjects):,} embeddings of {len(vectors[0]):,} numbers"
    return Panel(name, note, [plot])
