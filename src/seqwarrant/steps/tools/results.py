"""What a tool answers with: counts and the first rows. Files in its folder hold the rest."""

from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl
from pydantic_core import to_json

from seqwarrant.genome.large_tables import write_table
from seqwarrant.storage.atomic import write_bytes

ROWS = 100
_LONGEST_TEXT = 2000


def first_rows(table: pl.LazyFrame) -> list[dict[str, Any]]:
    text = pl.col(pl.String)
    cut = text.str.head(_LONGEST_TEXT) + "..."
    short = pl.when(text.str.len_chars() <= _LONGEST_TEXT).then(text).otherwise(cut).name.keep()
    return table.head(ROWS).with_columns(short).collect().to_dicts()


def count(table: pl.LazyFrame) -> int:
    return int(table.select(pl.len()).collect().item())


def write_tsv(table: pl.LazyFrame, out: Path) -> None:
    write_table(chain([table.clear().collect()], table.collect_batches()), out)


def write_result(out: Path, /, **result: object) -> None:
    write_bytes(out, to_json(result, inf_nan_mode="null"))
