"""Sharing a cohort's alleles among scoring jobs, and putting their scores together."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from seqwarrant.genome.alleles import ALLELE, SCHEMA
from seqwarrant.genome.large_tables import on_contig, write_table
from seqwarrant.models.adapter import HEADLINE, SCORES, UNSPELLED, ModelAdapter, adapter_for
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Only
from seqwarrant.steps.scoring.narrowing import reasons

_CHUNK = 200_000


def chunks(alleles: pl.DataFrame, size: int) -> Iterator[pl.DataFrame]:
    """Consecutive slices of sorted alleles, each on one contig."""
    start = 0
    for count in alleles["chrom"].rle().struct.field("len"):
        yield from alleles.slice(start, count).iter_slices(size)
        start += count


def split(
    *,
    alleles: Path,
    genes: Path,
    model: str,
    parameters: dict[str, Any],
    shards: list[Path],
    left_out: Path,
    scored: list[Path],
    only: Only,
    consequences: Path | None = None,
    annotations: list[Path] = [],  # noqa: B006
    frequencies: list[str] = [],  # noqa: B006
    extra: list[Path] = [],  # noqa: B006
) -> None:
    """Cut the wanted alleles that `scored` lacks into stretches of the genome of equal cost.

    The `extra` alleles are wanted whatever `only` says.
    """
    card = model_card(model)
    adapter = adapter_for(card, card.resolve(parameters, model), pl.read_parquet(genes, glob=False))
    new = [pl.DataFrame(schema=SCHEMA).with_columns(cost=pl.lit(0.0))]
    listed = [pl.read_parquet(path, glob=False) for path in extra]
    extras = pl.concat([pl.DataFrame(schema=SCHEMA), *listed]).partition_by("chrom", as_dict=True)

    def want(wanted: pl.DataFrame, chrom: str) -> None:
        if (chrom,) in extras:
            wanted = pl.concat([wanted, extras.pop((chrom,))]).unique().sort(ALLELE)
        if scored:
            done = _rows(scored, chrom).filter(metric=HEADLINE).select(ALLELE).collect()
            wanted = wanted.join(done, ALLELE, "anti", maintain_order="left")
        new.extend(costed(adapter, chunk) for chunk in chunks(wanted, _CHUNK))

    def unwanted() -> Iterator[pl.DataFrame]:
        yield pl.DataFrame(schema=SCORES)
        for contig in _by_contig(alleles):
            judged = reasons(contig, only, consequences, annotations, frequencies)
            want(judged.filter(pl.col("status").is_null()).select(ALLELE), contig["chrom"][0])
            rows = judged.drop_nulls("status").with_columns(metric=pl.lit(HEADLINE))
            yield pl.concat([pl.DataFrame(schema=SCORES), rows], how="diagonal")

    write_table(unwanted(), left_out)
    for (chrom,) in list(extras):
        want(pl.DataFrame(schema=SCHEMA), chrom)
    table = pl.concat(new)
    costs = table["cost"].to_numpy()
    middles = costs.cumsum() - costs / 2
    cuts = middles.searchsorted(np.linspace(0, costs.sum(), len(shards) + 1)[1:-1]).tolist()
    for path, start, stop in zip(shards, [0, *cuts], [*cuts, len(table)], strict=True):
        write_table([table[start:stop].select(ALLELE)], path)


def _by_contig(alleles: Path) -> Iterator[pl.DataFrame]:
    names = pl.scan_parquet(alleles, glob=False).select("chrom").unique(maintain_order=True)
    return (on_contig(alleles, name).select(ALLELE).collect() for name in names.collect()["chrom"])


def _rows(segments: list[Path], chrom: str) -> pl.LazyFrame:
    """Those on one contig, each with the number of its `segment`."""
    return pl.concat(
        on_contig(path, chrom).with_columns(segment=number) for number, path in enumerate(segments)
    )


def costed(adapter: ModelAdapter, alleles: pl.DataFrame) -> pl.DataFrame:
    targets = adapter.plan(alleles.filter(UNSPELLED.is_null()))
    totals = targets.group_by(ALLELE).agg(pl.col("cost").cast(pl.Float64).sum())
    joined = alleles.join(totals, ALLELE, "left", maintain_order="left")
    return joined.with_columns(pl.col("cost").fill_null(0))


def gathered(alleles: Path, scores: list[Path]) -> Iterator[pl.DataFrame]:
    """Each allele's rows, from the first of `scores` that has it."""
    yield pl.scan_parquet(scores[0], glob=False).head(0).collect()
    for wanted in _by_contig(alleles):
        rows = _rows(scores, wanted["chrom"][0])
        answered = rows.filter(pl.col("status").is_not_null(), metric=HEADLINE)
        first = answered.group_by(ALLELE).agg(pl.col("segment").min()).collect()
        chosen = wanted.join(first, ALLELE, "left", maintain_order="left")
        if len(missing := chosen.filter(pl.col("segment").is_null())):
            chrom, pos, ref, alt = missing.row(0)[:4]
            raise UserError(
                f"{len(missing):,} alleles of {alleles} have neither a score nor a reason, the "
                f"first being {chrom}:{pos} {ref:.20}>{alt:.20}. Run with --forcerun score."
            )
        kept = chosen.lazy().join(rows, [*ALLELE, "segment"], maintain_order="left_right")
        yield kept.drop("segment").collect()


def gather(*, alleles: Path, scores: list[Path], out: Path) -> None:
    write_table(gathered(alleles, scores), out)
