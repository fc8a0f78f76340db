"""One spelling for each allele: upper case, trimmed and left-aligned."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import Region

Flags = NDArray[np.bool_]

ALLELE = ["chrom", "pos", "ref", "alt", "end"]
SCHEMA = pl.Schema(zip(ALLELE, [pl.String, pl.Int32, pl.String, pl.String, pl.Int32], strict=True))
UNKNOWN_CONTIG = "contig not in the reference"
WRONG_REF = "REF differs from the reference"

BASES = "[ACGTNRYSWKMBDHVacgtnryswkmbdhv]+"
# False for `*`, symbolic alleles, breakends, and words such as `del`.
IS_SEQUENCE = pl.col("alt").str.contains(f"^{BASES}$")
is_sequence = re.compile(BASES).fullmatch
_LAST_BASE = (pl.col("pos") + pl.col("ref").str.len_bytes() - 1).cast(pl.Int32)
_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_WINDOW = 2**16
_LONG_REF = 1_000
_SAMPLED = 2_000
_AMBIGUOUS = np.isin(np.arange(256), list(b"NRYSWKMBDHV"))


def normalise_allele(
    chrom: str, pos: int, ref: str, alt: str, reference: Reference | None
) -> tuple[int, str, str]:
    """Position, REF and ALT. With no reference the allele is trimmed, and cannot be moved."""
    if not is_sequence(alt):
        return pos, ref.upper(), alt
    ref, alt = ref.upper(), alt.upper()
    if ref != alt:
        tail = shared_length(ref[:0:-1], alt[:0:-1])  # Each keeps a base.
        ref, alt = ref[: len(ref) - tail], alt[: len(alt) - tail]
        # A gap in the assembly is not a repeat to slide along.
        if reference and ref[-1] == alt[-1] != "N":
            passed = _slid_over(max(ref, alt, key=len)[:-1], chrom, pos - 1, reference)
            pos, ref, alt = (
                pos - len(passed),
                (passed + ref)[: len(ref)],
                (passed + alt)[: len(alt)],
            )
    shared = shared_length(ref[:-1], alt[:-1])
    return pos + shared, ref[shared:], alt[shared:]


def _slid_over(moving: str, chrom: str, end: int, reference: Reference) -> str:
    """The repeat of an indel's bases that stops at `end`, with the base before it."""
    reach = 32
    while True:
        before = reference.fetch(chrom, end - reach, end)
        repeat = shared_length(before.rpartition("N")[2][::-1], (before + moving)[::-1])
        if repeat < len(before) or reach >= end:
            return before[-repeat - 1 :]
        reach *= 8


def shared_length(one: str, other: str) -> int:
    """How many letters the two begin with alike. Bisection keeps megabases quick."""
    places = range(min(len(one), len(other)))
    return bisect_left(places, True, key=lambda at: one[: at + 1] != other[: at + 1])


def reverse_complement(bases: str) -> str:
    return bases.translate(_COMPLEMENT)[::-1]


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
    sites = alleles.select(*ALLELE[:3], "problem").with_row_index()
    sites = sites.filter(pl.col("problem").is_null())
    for on_it in sites.sort("pos").partition_by("chrom"):
        contig, positions, refs = on_it["chrom"][0], on_it["pos"], on_it["ref"]
        differs = _differs(contig, positions, refs, reference)
        if differs.any():  # A structural variant hangs on a telomere as N, just off the contig.
            telomere = positions.is_in([0, reference.lengths[contig] + 1]) & (refs == "N")
            differs &= ~(telomere & ~alleles[on_it["index"]].select(IS_SEQUENCE)["alt"]).to_numpy()
        wrong[on_it["index"].to_numpy()] = differs
    return alleles.with_columns(
        problem=pl.when(pl.Series(wrong)).then(pl.lit(WRONG_REF)).otherwise("problem")
    )


def _differs(contig: str, positions: pl.Series, refs: pl.Series, reference: Reference) -> Flags:
    """For ascending positions. Long REFs go one by one: a place for each base would fill memory."""
    long = (refs.str.len_bytes() > _LONG_REF).arg_true()
    heads = refs.str.head(_LONG_REF) if len(long) else refs
    differs = _short_differs(contig, positions, heads, reference)
    for row in long:
        start, given = positions[row] - 1, refs[row].encode()
        found = reference.fetch(contig, start, start + len(given)).encode().ljust(len(given), b"\0")
        differs[row] |= not _agree(*(np.frombuffer(b, np.uint8) for b in (given, found))).all()
    return differs


def _short_differs(
    contig: str, positions: pl.Series, refs: pl.Series, reference: Reference
) -> Flags:
    """Every base of every REF is compared at once."""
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
    return np.logical_or.reduceat(~_agree(given, found), firsts)


def _agree(given: NDArray[np.uint8], found: NDArray[np.uint8]) -> Flags:
    """N matches any base. Zero stands for none."""
    agree: Flags = (given == found) | _AMBIGUOUS[found] | (given == ord("N")) & (found != 0)
    return agree


def refuse_other_build(alleles: pl.DataFrame, reference: Reference, file: Path) -> None:
    """Given a sample of a file's alleles. In another build three REFs of four differ."""
    wrong = alleles.filter(problem=WRONG_REF)
    if wrong.is_empty():
        return
    sites = alleles.filter(pl.col("problem").ne_missing(UNKNOWN_CONTIG)).select("chrom", "pos")
    telling = sum(reference.fetch(chrom, pos - 1, pos) != "N" for chrom, pos in sites.iter_rows())
    if len(wrong) > telling / 2 or len(wrong) > max(20, telling / 10):
        chrom, pos, ref = wrong.select(ALLELE[:3]).row(0)
        bases = reference.fetch(chrom, pos - 1, pos - 1 + len(ref))
        raise UserError(
            f"{file} seems to be from another build: REF differs from the reference in "
            f"{len(wrong):,} of {telling:,} records checked ({chrom}:{pos} has {ref[:20]}, the "
            f"reference {bases[:20] or 'ends before it'}). Use a reference and files of one build."
        )


def spread(rows: pl.DataFrame) -> pl.DataFrame:
    """Enough rows to judge a file's build by, from all over it."""
    return rows.gather_every(len(rows) // _SAMPLED + 1)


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


@lru_cache(maxsize=4)
def _spans(regions: tuple[Region, ...]) -> pl.DataFrame:
    """Kept, since each sample and each block is held against an exome's 200,000."""
    schema = {"chrom": pl.String, "after": pl.Int32, "until": pl.Int32}
    return pl.DataFrame(list(regions), schema, orient="row").sort("until")


def overlapping(alleles: pl.DataFrame, regions: Iterable[Region]) -> pl.Series:
    """Whether each row's span, `pos` to `end`, touches one of a reference's merged regions."""
    return (
        alleles.select("chrom", "pos", "end")
        .with_row_index()
        .sort("pos")
        .join_asof(
            _spans(tuple(regions)),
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
