"""Counts over the joined table, which has a row for each allele and gene and may hold millions.

Each is its own streamed pass over the few columns that it needs, so memory does not grow with the
number of samples, sources or models.
"""

from collections.abc import Sequence
from typing import get_args

import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.models.adapter import SCORED, strength
from seqwarrant.spec.layout import Scorer
from seqwarrant.spec.plan import Impact

_IMPACTS = pl.Enum(get_args(Impact))
# Eight bytes an allele. Among five million, the odds that two share them are below 1 in a million.
_ALLELE = pl.struct(ALLELE).hash().alias("allele")


def alleles(variants: pl.LazyFrame, *conditions: pl.Expr) -> int:
    """How many distinct alleles have a row that meets the conditions."""
    keys = variants.filter(*conditions or [True]).select(_ALLELE).collect(engine="streaming")
    return _once(keys.sort("allele")).height


def _once(rows: pl.DataFrame) -> pl.DataFrame:
    """Each allele's first row, of rows sorted by allele. It takes less memory than a hash table."""
    return rows.filter(pl.col("allele").ne_missing(pl.col("allele").shift()))


def with_a_value(variants: pl.LazyFrame, columns: Sequence[str]) -> int:
    """How many alleles have a value in any of these columns. A flag that is not set is none."""
    schema = variants.collect_schema()
    given = (pl.col(c) if schema[c] == pl.Boolean else pl.col(c).is_not_null() for c in columns)
    return alleles(variants, pl.any_horizontal(given))


def _commonest_first(rows: pl.LazyFrame, *columns: str) -> pl.DataFrame:
    counted = rows.group_by(columns).len().collect(engine="streaming")
    return counted.sort(pl.col("len").cast(pl.Int64).neg(), *columns)


def consequences(variants: pl.LazyFrame) -> list[tuple[str, str, int]]:
    """Rows by their most severe term, with its impact."""
    severest = variants.with_columns(pl.col("consequence").cast(pl.String).str.extract("^([^&]*)"))
    counted = _commonest_first(severest, "consequence", "impact")
    return counted.sort(pl.col("impact").cast(_IMPACTS), maintain_order=True).rows()


def scored(variants: pl.LazyFrame, scorer: Scorer, frequency: pl.Expr) -> pl.DataFrame:
    """For each allele that a model scored, its strongest `score` in any gene, and `frequency`."""
    rows = (
        variants.filter(pl.col(f"{scorer.name}_status") == SCORED)
        .select(_ALLELE, score=pl.col(scorer.column), frequency=frequency)
        .collect(engine="streaming")
    )
    return _once(rows.sort("allele", strength(scorer.strongest, pl.col("score")), descending=True))


def unscored(variants: pl.LazyFrame, name: str, scored: pl.DataFrame) -> list[tuple[str, int]]:
    """The other alleles, by reason. One with a reason in each of its genes counts once."""
    status = pl.col(f"{name}_status").cast(pl.String)
    refused = variants.filter(status != SCORED)
    reasons = refused.select(status.unique()).collect(engine="streaming").to_series().sort()
    rows = refused.select(_ALLELE, reason=status.cast(pl.Enum(reasons))).collect(engine="streaming")
    rows = rows.filter(~pl.col("allele").is_in(scored["allele"].implode()))
    return _commonest_first(_once(rows.sort("allele", "reason")).lazy(), "reason").rows()
