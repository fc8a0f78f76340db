"""One spelling for each allele: upper case, trimmed and left-aligned."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import Region

ALLELE = ["chrom", "pos", "ref", "alt", "end"]
SCHEMA = pl.Schema(zip(ALLELE, [pl.String, pl.Int32, pl.String, pl.String, pl.Int32], strict=True))
UNKNOWN_CONTIG = "contig not in the reference"
WRONG_REF = "REF differs from the reference"

# False for `*`, symbolic alleles and breakends.
IS_SEQUENCE = pl.col("alt").str.contains("^[A-Za-z]+$")
_LAST_BASE = (pl.col("pos") + pl.col("ref").str.len_bytes() - 1).cast(pl.Int32)
_WINDOW = 2**16


def normalise_allele(
    chrom: str, pos: int, ref: str, alt: str, reference: Reference | None
) -> tuple[int, str, str]:
    """Position, REF and ALT. With no reference the allele is trimmed, and cannot be moved."""
    if not alt.isalpha():
        return pos, ref.upper(), alt
    ref, alt = ref.upper(), alt.upper()
    while ref != alt and ref[-1] == alt[-1]:
        if min(len(ref), len(alt)) == 1:
            # A gap in the assembly is not a repeat to slide along.
            if reference is None or pos == 1 or ref[-1] == "N":
                break
            pos -= 1
            before = reference.fetch(chrom, pos - 1, pos)
            ref, alt = before + ref, before + alt
        ref, alt = ref[:-1], alt[:-1]
    shared = shared_length(ref[:-1], alt[:-1])
    return pos + shared, ref[shared:], alt[shared:]


def shared_length(one: str, other: str) -> int:
    """How many letters the two begin with alike."""
    unlike = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unlike, min(len(one), len(other)))


def normalise(alleles: pl.DataFrame, reference: Reference | None) -> pl.DataFrame:
    """The same rows in the same order, with one ALT each, respelled.

    `end` is read only for symbolic alleles, and may be absent. Adds `problem`: UNKNOWN_CONTIG,
    WRONG_REF or null. An allele with a problem is left where it is.
    """
    ref, alt = pl.col("ref"), pl.col("alt")
    alleles = alleles.with_columns(
        pl.col("pos").cast(pl.Int32),
        ref.str.to_uppercase(),
        alt=pl.when(IS_SEQUENCE).then(alt.str.to_uppercase()).otherwise(alt),
        end=pl.col("end") if "end" in alleles.columns else None,
        problem=pl.lit(None, pl.String),
    )
    if reference:
        alleles = _checked(alleles, reference)
    # Nearly all alleles are as they should be already, so only the rest meet Python.
    padded = (ref.str.tail(1) == alt.str.tail(1)) | (
        (ref.str.head(1) == alt.str.head(1)) & (ref.str.len_bytes() > 1) & (alt.str.len_bytes() > 1)
    )
    longer = ref.str.len_bytes() + alt.str.len_bytes() > 2
    rows = alleles.select(*ALLELE[:4], "problem").with_row_index().filter(longer)
    rows = rows.filter(padded & IS_SEQUENCE & pl.col("problem").is_null())
    if not rows.is_empty():
        index = rows["index"]
        respelled = [
            normalise_allele(chrom, pos, ref, alt, reference)
            for chrom, pos, ref, alt in rows.select(ALLELE[:4]).iter_rows()
        ]
        alleles = alleles.with_columns(
            alleles[name].clone().scatter(index, pl.Series(values, dtype=SCHEMA[name]))
            for name, values in zip(ALLELE[1:4], zip(*respelled, strict=True), strict=True)
        )
    stated = pl.when(alt.str.starts_with("<")).then(pl.col("end").cast(pl.Int32))
    return alleles.with_columns(end=pl.max_horizontal(stated, _LAST_BASE))


def _checked(alleles: pl.DataFrame, reference: Reference) -> pl.DataFrame:
    names = {name: ours for name in alleles["chrom"].unique() if (ours := reference.contig(name))}
    known = pl.col("chrom").is_in(list(names))
    alleles = alleles.with_columns(
        pl.col("chrom").replace(names), problem=pl.when(~known).then(pl.lit(UNKNOWN_CONTIG))
    )
    wrong = np.zeros(alleles.height, bool)
    sites = (
        alleles.select(*ALLELE[:3], "problem").with_row_index().filter(pl.col("problem").is_null())
    )
    for on_it in sites.sort("pos").partition_by("chrom"):
        differs = _differs(on_it["chrom"][0], on_it["pos"], on_it["ref"], reference)
        wrong[on_it["index"].to_numpy()] = differs
    return alleles.with_columns(
        problem=pl.when(pl.Series(wrong)).then(pl.lit(WRONG_REF)).otherwise("problem")
    )


def _differs(contig: str, positions: pl.Series, refs: pl.Series, reference: Reference) -> pl.Series:
    """For ascending positions. Every base of every REF is compared at once; N matches any base."""
    lengths = refs.str.len_bytes().to_numpy().astype(np.int64)
    given = np.frombuffer(refs.str.join("").item().encode(), np.uint8)
    firsts = np.cumsum(lengths) - lengths
    starts = positions.to_numpy().astype(np.int64) - 1
    places = np.repeat(starts - firsts, lengths) + np.arange(len(given))
    found = np.zeros_like(given)  # Stays zero off the contig's ends.
    cuts = firsts[np.flatnonzero(np.diff(starts // _WINDOW)) + 1]
    for wanted, into in zip(np.split(places, cuts), np.split(found, cuts), strict=True):
        low = max(int(wanted[0]), 0)
        bases = np.frombuffer(
            reference.fetch(contig, low, int(wanted.max()) + 1).encode(), np.uint8
        )
        inside = (wanted >= low) & (wanted < low + len(bases))
        into[inside] = bases[wanted[inside] - low]
    ambiguous = np.frombuffer(b"NRYSWKMBDHV", np.uint8)
    agrees = (given == found) | np.isin(found, ambiguous) | (given == ord("N")) & (found != 0)
    return pl.Series(np.logical_or.reduceat(~agrees, firsts))


def refuse_wrong_ref(alleles: pl.DataFrame, reference: Reference, file: Path) -> None:
    for chrom, pos, ref in alleles.filter(problem=WRONG_REF).select(ALLELE[:3]).iter_rows():
        found = reference.fetch(chrom, pos - 1, pos - 1 + len(ref)) or "no base"
        raise UserError(
            f"{file} gives REF {ref[:20]} at {chrom}:{pos}, where the reference has {found[:20]}. "
            "Use the reference of the build that the file was made with, or mend that record."
        )


def sort_keys(reference: Reference) -> list[pl.Expr]:
    """For `frame.sort(...)`: the reference's contig order, then position and bases."""
    return [pl.col("chrom").cast(pl.Enum(list(reference.lengths))), *map(pl.col, ALLELE[1:])]


def overlapping(alleles: pl.DataFrame, regions: Iterable[Region]) -> pl.Series:
    """Whether each row's span, `pos` to `end`, touches one of a reference's merged regions."""
    schema = {"chrom": pl.String, "after": pl.Int32, "until": pl.Int32}
    spans = pl.DataFrame(list(regions), schema, orient="row").sort("until")
    return (
        alleles.select("chrom", "pos", "end")
        .with_row_index()
        .sort("pos")
        .join_asof(
            spans,
            left_on="pos",
            right_on="until",
            by="chrom",
            strategy="forward",
            check_sortedness=False,
        )
        .sort("index")
        .select((pl.col("after") < pl.col("end")).fill_null(False))
        .to_series()
    )
