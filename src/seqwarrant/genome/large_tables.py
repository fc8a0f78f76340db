"""Tables too large to hold at once: read a contig at a time, and written a part at a time."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from seqwarrant.genome.reference import Reference
from seqwarrant.storage.atomic import replacing

_ROW_GROUP = 100_000
_FORMULA = r"^\s*[=+\-@]"
_SUSPECT = rf"{_FORMULA}|[\t\r\n]"  # Most columns have none, and finding that out is quick.
_HARMLESS = r"^[+-]?([\d.,]+([eE][+-]?\d+| [ACGT]+)?)?$"  # A number, or VKORC1's "-1639 AG".


def contigs_in(tables: Sequence[Path | pl.LazyFrame], reference: Reference) -> list[str]:
    """In the reference's order. One at least, so that empty tables still pass on their columns."""
    present: set[str] = set()
    for table in tables:
        rows = pl.scan_parquet(table, glob=False) if isinstance(table, Path) else table
        present.update(rows.select("chrom").unique().collect()["chrom"])
    return [name for name in reference.lengths if name in present] or [*reference.lengths][:1]


def on_contig(table: Path, contig: str) -> pl.LazyFrame:
    return pl.scan_parquet(table, glob=False).filter(chrom=contig)


def placed(rows: pl.DataFrame, places: pl.Series, length: int) -> pl.DataFrame:
    """`length` rows, null but for `rows` at their `places`, where a later one stands."""
    order = np.full(length, len(rows), np.uint32)
    order[places.to_numpy()] = np.arange(len(rows))
    return pl.concat([rows, rows.clear(1)], rechunk=True)[pl.Series(order)]


def write_part(part: pl.DataFrame, out: Path) -> None:
    """Parquet that is quick to write and to read back."""
    part.write_parquet(out, compression_level=1, row_group_size=_ROW_GROUP)


def spool(parts: Iterable[pl.DataFrame], folder: Path) -> pl.LazyFrame:
    """The parts as one table, kept on disk in a new folder."""
    folder.mkdir()
    paths = []
    for number, part in enumerate(parts):
        paths.append(folder / f"{number}.parquet")
        write_part(part, paths[-1])
    return pl.scan_parquet(paths, glob=False)


def write_table(
    parts: Iterable[pl.DataFrame], out: Path, metadata: Mapping[str, str] | None = None
) -> None:
    """TSV where `out` ends in .tsv, else parquet. There must be a part, though it may be empty."""
    with replacing(out.absolute()) as draft, TemporaryDirectory() as scratch:
        if out.suffix != ".tsv":
            table = spool(parts, Path(scratch, "parts"))
            table.sink_parquet(
                draft, compression_level=1, row_group_size=_ROW_GROUP, metadata=dict(metadata or {})
            )
            return
        with draft.open("wb") as file:
            for number, part in enumerate(parts):
                texts = part.select(pl.col(pl.String).str.contains(_SUSPECT).any())
                inert = part.with_columns(_inert(text.name) for text in texts if text.item())
                inert.write_csv(file, include_header=not number, separator="\t")


def _inert(column: str) -> pl.Expr:
    """Text that stays in its cell, and that a spreadsheet shows and does not run."""
    text = pl.col(column).str.replace_many(["\t", "\r", "\n"], [" "] * 3)
    runs = text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS)
    return pl.when(runs).then("'" + text).otherwise(text).alias(column)
