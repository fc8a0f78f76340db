"""An allele's frequency: one meaning, wherever alleles are ranked, left out or plotted."""

from collections.abc import Iterable, Sequence

import polars as pl

from seqwarrant.spec.plan import Rank


def frequency_columns(rank: Rank, sources: Iterable[str], schema: pl.Schema) -> Sequence[str]:
    default = [f"{name}_AF" for name in sources if f"{name}_AF" in schema]
    return default if rank.frequencies is None else rank.frequencies


def highest(columns: Sequence[str], schema: pl.Schema) -> pl.Expr:
    """The highest number in these columns; else null.

    A cell that lists several, for REF or for other ALTs too, counts as its lowest: a rare allele
    must never pass for a common one.
    """
    numbers = (
        pl.col(name).str.split(",").cast(pl.List(pl.Float64), strict=False).list.min()
        if schema[name] == pl.String
        else pl.col(name).cast(pl.Float64)
        for name in columns
    )
    return pl.max_horizontal(pl.lit(None, pl.Float64), *numbers)


def above(limit: float, columns: Sequence[str], schema: pl.Schema) -> pl.Expr:
    """Null where no frequency is known. Compared as VCF stores a number: 0.01 is not above 0.01."""
    return highest(columns, schema).cast(pl.Float32) > pl.lit(limit, pl.Float32)
