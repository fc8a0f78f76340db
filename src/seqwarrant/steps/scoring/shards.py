"""Sharing a cohort's alleles among scoring jobs, and putting their scores together."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.models.adapter import HEADLINE, UNSPELLED, ModelAdapter, adapter_for
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.errors import UserError
from seqwarrant.storage.atomic import replacing

_CHUNK = 200_000


def chunks(alleles: pl.DataFrame, size: int) -> Iterator[pl.DataFrame]:
    """Consecutive slices of sorted alleles, each on one contig."""
    start = 0
    for count in alleles["chrom"].rle().struct.field("len"):
        yield from alleles.slice(start, count).iter_slices(size)
        start += count


def split(
    *, alleles: Path, genes: Path, model: str, parameters: dict[str, Any], shards: list[Path]
) -> None:
    """Stretches of the genome that cost about the same, so that neighbours stay together."""
    card = model_card(model)
    adapter = adapter_for(card, card.resolve(parameters, model), pl.read_parquet(genes, glob=False))
    table = pl.read_parquet(alleles, columns=ALLELE, glob=False)
    costs = np.concatenate([[], *(_costs(adapter, chunk) for chunk in chunks(table, _CHUNK))])
    middles = costs.cumsum() - costs / 2
    cuts = middles.searchsorted(np.linspace(0, costs.sum(), len(shards) + 1)[1:-1]).tolist()
    for path, start, stop in zip(shards, [0, *cuts], [*cuts, len(table)], strict=True):
        with replacing(path) as draft:
            table[start:stop].write_parquet(draft)


def _costs(adapter: ModelAdapter, alleles: pl.DataFrame) -> pl.Series:
    targets = adapter.targets(alleles.filter(UNSPELLED.is_null()))
    totals = targets.group_by(ALLELE).agg(pl.col("cost").sum())
    return alleles.join(totals, ALLELE, "left", maintain_order="left")["cost"].fill_null(0)


def gather(*, alleles: Path, scores: list[Path], out: Path) -> None:
    """`scores` are in the order of the shards."""
    rows = pl.scan_parquet(scores, glob=False)
    accounted = rows.filter(pl.col("status").is_not_null(), metric=HEADLINE).select(ALLELE)
    wanted = pl.scan_parquet(alleles, glob=False).select(ALLELE)
    missing = wanted.join(accounted, ALLELE, "anti", maintain_order="left").collect(
        engine="streaming"
    )
    if len(missing):
        chrom, pos, ref, alt, _ = missing.row(0)
        raise UserError(
            f"{len(missing):,} alleles of {alleles} have neither a score nor a reason, the first "
            f"being {chrom}:{pos} {ref:.20}>{alt:.20}. Delete the shards' scores and run again."
        )
    with replacing(out) as draft:
        rows.sink_parquet(draft)
