"""Tables too large to hold at once: read a contig at a time, and written a part at a time."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from seqwarrant.genome.reference import Reference
from seqwarrant.storage.atomic import replacing

_ROW_GROUP = 100_000
_FORMULA = r"^\s*[=+\-@]"
_HARMLESS = r"^[+-]?([\d.,]+([eE][+-]?\d+)?)?$"


def contigs_in(tables: Sequence[Path | pl.LazyFrame], reference: Reference) -> list[str]:
    """In the reference's order. One at least, so that empty tables still pass on their columns."""
    present: set[str] = set()
    for table in tables:
        rows = pl.scan_parquet(table, glob=False) if isinstance(table, Path) else table
        present.update(rows.select("chrom").unique().collect()["chrom"])
    return [name for name in reference.lengths if name in present] or [*reference.lengths][:1]


def on_contig(table: Path, contig: str) -> pl.LazyFrame:
    return pl.scan_parquet(table, glob=False).filter(chrom=contig)


def spool(parts: Iterable[pl.DataFrame], folder: Path) -> pl.LazyFrame:
    """The parts as one table, kept on disk in a new folder."""
    folder.mkdir()
    paths = []
    for number, part in enumerate(parts):
        paths.append(folder / f"{number}.parquet")
        part.write_parquet(paths[-1], compression="lz4", row_group_size=_ROW_GROUP)
    return pl.scan_parquet(paths, glob=False)


def write_table(
    parts: Iterable[pl.DataFrame], out: Path, metadata: Mapping[str, str] | None = None
) -> None:
    """TSV where `out` ends in .tsv, else parquet. There must be a part, though it may be empty."""
    with replacing(out) as draft, TemporaryDirectory() as scratch:
        if out.suffix != ".tsv":
            table = spool(parts, Path(scratch, "parts"))
            table.sink_parquet(draft, row_group_size=_ROW_GROUP, metadata=dict(metadata or {}))
            return
        with draft.open("wb") as file:
            for number, part in enumerate(parts):
                texts = [name for name, kind in part.schema.items() if kind == pl.String]
                inert = part.with_columns(map(_inert, texts))
                inert.write_csv(file, include_header=not number, separator="\t")


def _inert(column: str) -> pl.Expr:
    """Text that stays in its cell, and that a spreadsheet shows and does not run."""
    text = pl.col(column).str.replace_many(["\t", "\r", "\n"], [" "] * 3)
    runs = text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS)
    return pl.when(runs).then("'" + text).otherwise(text).alias(column)
