"""Checking what a model returned, before anything is derived from it."""

from collections.abc import Iterator

import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.models.adapter import FLOATS, HEADLINE, METRICS, ModelAdapter, Result
from seqwarrant.spec.errors import UserError


def require_sound(adapter: ModelAdapter, targets: pl.DataFrame, results: list[Result]) -> None:
    for fault in _faults(adapter, targets, results):
        raise UserError(
            f"{adapter.card.title} returned {fault}, so none of this job's scores is kept. "
            "Fetch its weights again, and check its environment and its adapter."
        )


def _faults(adapter: ModelAdapter, targets: pl.DataFrame, results: list[Result]) -> Iterator[str]:
    for metrics, raw, _ in results:
        if metrics.schema != METRICS or (len(raw) and raw.schema != adapter.predictions):
            yield "other columns than it declares"
    metrics = pl.concat([pl.DataFrame(schema=METRICS), *(result.metrics for result in results)])
    if not metrics["value"].is_finite().fill_null(False).all():
        yield "a score that is not a finite number"
    scores, key = metrics.filter(metric=HEADLINE), [*ALLELE, "gene_id"]
    if (limits := adapter.card.range) and not scores["value"].is_between(*limits).all():
        yield f"a score outside its range, {limits[0]:g} to {limits[1]:g}"
    answered = pl.concat([scores.select(key), *(result.declined.select(key) for result in results)])
    if not answered.sort(key).equals(targets.select(key).sort(key)):
        yield f"{len(scores):,} scores that are not those of the {len(targets):,} alleles asked for"
    if saved := [result.predictions for result in results if len(result.predictions)]:
        yield from _raw_faults(pl.concat(saved))


def _raw_faults(raw: pl.DataFrame) -> Iterator[str]:
    for name in (name for name, kind in raw.schema.items() if kind == FLOATS):
        if not raw[name].explode().is_finite().all():
            yield f"a value in {name} that is not a finite number"
    if "embedding" in raw.columns and raw["embedding"].list.len().drop_nulls().n_unique() > 1:
        yield "embeddings of different lengths"
