"""Writing VCFs: from frames, and as a copy of another with INFO fields added."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

import polars as pl
import pysam

from seqwarrant.genome.large_tables import placed
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import Field, Vcf
from seqwarrant.genome.vcf_lines import FIXED
from seqwarrant.storage.atomic import replacing

_ESCAPES = {character: f"%{ord(character):02X}" for character in "%;=,| \t\r\n"}


def write_vcf(
    out: Path, meta: Sequence[str], samples: Sequence[str], records: Iterable[pl.DataFrame]
) -> None:
    """Frames hold a VCF's columns in order; null is written as `.`. `.gz` means bgzip."""
    if not (meta and meta[0].startswith("##fileformat=")):
        meta = ["##fileformat=VCFv4.2", *meta]
    names = [*map(str.upper, FIXED), *(["FORMAT", *samples] if samples else [])]
    with replacing(out) as draft, _opened(draft) as file:
        file.write("\n".join([*meta, "#" + "\t".join(names), ""]).encode())
        for frame in records:
            frame.write_csv(
                file, include_header=False, separator="\t", quote_style="never", null_value="."
            )


def _opened(path: Path) -> BinaryIO:
    if path.suffix != ".gz":
        return path.open("wb")
    # Level 3 packs several times as fast as the default. pysam's types omit htslib's levels.
    return pysam.BGZFile(str(path.absolute()), "wb3", None)  # type: ignore[arg-type, return-value]


def index_vcf(path: Path) -> None:
    """Write `path.tbi`."""
    pysam.tabix_index(str(path.absolute()), preset="vcf", force=True)


def contig_lines(reference: Reference) -> list[str]:
    return [f"##contig=<ID={name},length={length}>" for name, length in reference.lengths.items()]


def escaped(value: pl.Expr, keep: str = "") -> pl.Expr:
    """Text that is safe as an INFO value, percent-encoded but for the characters in `keep`."""
    escapes = {old: new for old, new in _ESCAPES.items() if old not in keep}
    return value.cast(pl.String).str.replace_many(list(escapes), list(escapes.values()))


def info_entries(fields: Sequence[Field]) -> list[pl.Expr]:
    """`KEY=value` from the column named after each field; a flag's column is boolean."""
    return [
        pl.when(pl.col(field.key)).then(pl.lit(field.key)).alias(field.key)
        if field.type == "Flag"
        else (pl.lit(f"{field.key}=") + pl.col(field.key).cast(pl.String)).alias(field.key)
        for field in fields
    ]


def info_column(entries: Sequence[pl.Expr | pl.Series]) -> pl.Expr:
    joined = pl.concat_str(entries, separator=";", ignore_nulls=True)
    return pl.when(joined != "").then(joined).alias("info")


def copy_with_info(
    vcf: Vcf, out: Path, fields: Sequence[Field], values: Callable[[pl.DataFrame], pl.DataFrame]
) -> None:
    """Copy every record as it is spelled, with `fields` added to INFO in place of any older ones.

    `values` is given each frame of `vcf.records()`. It returns `record` and a column for each
    field's key, with at most one row a record. Null adds nothing.
    """
    keys = [field.key for field in fields]
    stale = tuple(f"##INFO=<ID={key}," for key in keys)
    meta = [line for line in vcf.meta if not line.startswith(stale)]
    older = rf";(?:{'|'.join(map(re.escape, keys))})(?:=[^;]*)?;"

    def extended(records: pl.DataFrame) -> pl.DataFrame:
        info = pl.col("info")
        if records["info"].str.contains_any(keys).any():
            # Each entry gets separators of its own, so that neighbours can both match.
            fenced = ";" + info.str.replace_all(";", ";;", literal=True) + ";"
            info = fenced.str.replace_all(older, "").str.replace_all(";;", ";").str.strip_chars(";")
        found = values(records)
        places = found["record"] - (records["record"].first() or 0)
        added = placed(found.select(keys), places, len(records))
        entries = [pl.when(~info.is_in([".", ""])).then(info), *added.select(info_entries(fields))]
        return records.with_columns(info_column(entries)).drop("record")

    lines = [*meta, *(field.line() for field in fields)]
    write_vcf(out, lines, vcf.samples, map(extended, vcf.records()))


def per_record(alleles: pl.DataFrame, records: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Number=A values, from rows of `record`, `allele` and `keys`. An ALT with none gets `.`."""
    several = records.select("record", "alt").filter(pl.col("alt").str.contains(",", literal=True))
    values = alleles.select("record", "allele", pl.col(keys).cast(pl.String))
    shared = values["record"].is_in(several["record"].implode())
    alts = pl.col("alt").str.count_matches(",", literal=True) + 1
    joined = (
        several.select("record", allele=pl.int_ranges(1, alts + 1))
        .explode("allele")
        .join(values.filter(shared), ["record", "allele"], "left", maintain_order="left")
        .group_by("record")
        .agg(
            pl.when(pl.col(key).is_not_null().any()).then(pl.col(key).fill_null(".").str.join(","))
            for key in keys
        )
    )
    return pl.concat([values.drop("allele").filter(~shared), joined])
