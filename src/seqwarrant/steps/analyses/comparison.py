"""Models' saved scores, compared by rank and by each one's threshold: their scales differ."""

import math
from itertools import combinations
from pathlib import Path
from typing import Any

import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.genome.large_tables import write_table
from seqwarrant.models.adapter import reaches, strength
from seqwarrant.spec.layout import Layout, Scorer

KEPT = 1_000  # Disagreements, for each pair.
AGREEMENT = pl.Schema(
    {
        "first": pl.String(),
        "second": pl.String(),
        "alleles": pl.Int64(),
        "spearman": pl.Float64(),
        **dict.fromkeys(("both", "only_first", "only_second"), pl.Int64()),
    }
)


def compared(
    variants: pl.LazyFrame, first: Scorer, second: Scorer, limit: int
) -> tuple[dict[str, Any], pl.DataFrame]:
    """A row of AGREEMENT and the greatest disagreements, over the rows that both have scored."""
    sides = {"first": first, "second": second}
    scores = {f"{side}_score": pl.col(scorer.column) for side, scorer in sides.items()}
    powers = {side: strength(s.strongest, pl.col(f"{side}_score")) for side, s in sides.items()}
    names = {side: pl.lit(scorer.name).alias(side) for side, scorer in sides.items()}
    both = (
        variants.select(*ALLELE, "gene", **scores)
        .drop_nulls(list(scores))
        .with_columns(
            (100 * (power.rank() - 0.5) / pl.len()).alias(f"{side}_percentile")
            for side, power in powers.items()
        )
        .collect()
    )
    one, other = pl.col("first_percentile"), pl.col("second_percentile")
    spearman = both.select(pl.corr(one, other)).item()
    agreement = dict.fromkeys(AGREEMENT) | {
        "first": first.name,
        "second": second.name,
        "alleles": len(both),
        "spearman": spearman if spearman is not None and math.isfinite(spearman) else None,
    }
    gap = (one - other).abs()
    split = gap < 0  # Without both thresholds, one model's silence is no disagreement.
    if first.threshold is not None and second.threshold is not None:
        a, b = (reaches(s.strongest, pl.col(f"{n}_score"), s.threshold) for n, s in sides.items())
        reaching = both.select(both=a & b, only_first=a & ~b, only_second=b & ~a)
        agreement |= reaching.sum().row(0, named=True)
        split = a != b
    worst = both.filter(split | (gap > 0)).sort(split, gap, descending=True, maintain_order=True)
    return agreement, worst.head(limit).with_columns(*names.values()).select(*names, *both.columns)


def compare(*, variants: Path, layout: Layout, comparison: Path, disagreements: Path) -> None:
    """Each pair of the layout's scores."""
    table = pl.scan_parquet(variants, glob=False)
    pairs = [compared(table, *pair, KEPT) for pair in combinations(layout.scores, 2)]
    write_table([pl.DataFrame([agreement for agreement, _ in pairs], AGREEMENT)], comparison)
    write_table((worst for _, worst in pairs), disagreements)
