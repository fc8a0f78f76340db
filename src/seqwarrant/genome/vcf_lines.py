"""A VCF's lines as cells, however a program, a spreadsheet or a person wrote them."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from seqwarrant.genome import large_text
from seqwarrant.genome.alleles import BASES
from seqwarrant.genome.contigs import MITOCHONDRION, plain_name
from seqwarrant.spec.errors import UserError

FIXED = ["chrom", "pos", "id", "ref", "alt", "qual", "filter", "info"]
MAX_ALTS = 10_000
MAX_RECORD_BASES = 50_000_000  # Once it is split, with a copy of REF for each ALT.
_SITE_COLUMNS = 5
_PADDING = re.compile(rb"(?<![\t ])[\t ]++(?=\n)|(?<! ) ++(?=\t)|(?<=\t) +")
# Bases, perhaps as a single breakend; a spanning deletion; or a symbolic allele or a breakend.
_ALT = rf"(\.?({BASES})?\.?|\*|[^,\s]*[<\[\]][^,\s]*)"
ALTS = rf"^{_ALT}(,{_ALT})*$"


def header(blocks: Iterable[bytes], path: Path) -> tuple[list[str], list[str]]:
    """The ## lines and the columns' names. A list of sites may lack both."""
    meta: list[str] = []
    titled = False  # A comment names the columns, and they are not a VCF's.
    lines = (line for block in blocks for line in block.splitlines())
    for line in (line.decode(errors="replace").strip() for line in lines):
        if line.startswith('"'):  # A spreadsheet quotes the lines that hold commas.
            line = "\t".join(next(csv.reader([line], delimiter="\t"))).strip()
        names = [n.strip() for n in line.removeprefix("#").split("\t" if "\t" in line else None)]
        fixed = [name.lower() for name in names[: len(FIXED)]]
        if fixed == FIXED[: max(len(fixed), _SITE_COLUMNS)]:
            return meta, [*FIXED, *names[len(FIXED) :]]
        if line.startswith("##"):
            meta.append(line)
        elif line.startswith("#"):
            titled |= not {"pos", "position"}.isdisjoint(fixed)
        elif line:
            if not titled and _is_site(names):
                return meta, FIXED
            break
    raise UserError(
        f"{path} is not a VCF: no line before its records names the columns #CHROM, POS, ID, REF, "
        "ALT, QUAL, FILTER and INFO, separated by tabs. Add it. A list of candidates may instead "
        "be a table with the columns chrom, pos, ref and alt."
    )


def _is_site(cells: list[str]) -> bool:
    if len(cells) not in (_SITE_COLUMNS, len(FIXED)):
        return False
    # In the place of ID, a number may end a BED file's span, and bases may be a table's REF.
    return cells[1].isdecimal() and not re.fullmatch(r"(?i)\d+|[ACGTN]+|-", cells[2])


def looks_whole(line: bytes) -> bool:
    """Of a last line with no newline."""
    cells = line.split(b"\t")
    if line.startswith(b"#") or len(cells) <= len(FIXED) + 1 or not cells[-1].strip():
        return not line.endswith((b"=", b","))
    last = cells[-1].strip()
    if last in (b"./.", b".|."):  # GATK leaves out the other values of a missing call.
        return True
    if last.isdigit():  # `0` may be the start of `0/1`, where a genome has two copies.
        single = plain_name(cells[0].decode(errors="replace")) in ("X", "Y", MITOCHONDRION)
        if cells[len(FIXED)] == b"GT" and not single:
            return False
    filled = last.count(b":") >= cells[len(FIXED)].count(b":")
    return filled and not last.endswith((b"/", b"|", b":", b","))


def parse(
    block: bytes, names: list[str], wanted: list[str], path: Path, quoting: bool, typed: bool
) -> pl.DataFrame:
    """The `wanted` columns of a block's records. Without `quoting`, no message shows a record.

    An odd allele is a mistake in a `typed` list. A program's file keeps it, since public sources
    hold a few, and what reads it says that it is not plain bases.
    """
    try:
        frame = _cells(block, names, wanted)
    except pl.exceptions.ComputeError:
        raise UserError(f"{path} has a stray quote in a record. Remove it.") from None
    if not typed and names == FIXED and (frame["ref"].has_nulls() or frame["alt"].has_nulls()):
        whole = pl.col("info").is_not_null()  # Then the allele is empty, and the line not cut.
        frame = frame.with_columns(
            pl.col(name).fill_null(pl.when(whole).then(pl.lit("-"))) for name in ("ref", "alt")
        )
    position = large_text.positions(frame["pos"])
    for faulty, fix in _faults(frame, names, position, typed):
        if len(faulty):
            shown = " ".join(cell[:60] for cell in faulty.row(0)[:5] if cell)[:60]
            raise UserError(f"{path}: {f'the record {shown!r}' if quoting else 'a record'} {fix}.")
    optional = pl.col("id", "qual", "filter", "info").fill_null(".")
    return frame.select(wanted).with_columns(optional, pos=position)


def _cells(block: bytes, names: list[str], wanted: list[str]) -> pl.DataFrame:
    # One byte is found many times faster than two, and most files have no space or quote.
    spaced = b" " in block
    padded = spaced and (b" \n" in block or b" \t" in block or b"\t " in block)
    if padded:
        block = _PADDING.sub(b"", block)
    names, columns = [*names, "surplus"], sorted({*wanted, names[-1]}, key=names.index)
    frame = large_text.cells(block, names, [*columns, "surplus"])
    if spaced and frame["pos"].has_nulls():  # Lines typed with spaces for tabs.
        block = re.sub(rb"(?m)^[^\t\n]+$", lambda line: b"\t".join(line[0].split()), block)
        frame = large_text.cells(block, names, frame.columns)
    if frame["chrom"].has_nulls():
        frame = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
    contigs = frame["chrom"].rle().struct.field("value")
    if len(headings := contigs.filter(contigs.str.contains('^("?#|(?i:chrom)$)'))):
        frame = frame.remove(pl.col("chrom").is_in(headings.implode()))
    if spaced or not block.isascii():
        frame = frame.with_columns(pl.col("chrom", "pos", "ref", "alt", "filter").str.strip_chars())
    if (typed := frame["filter"].is_in(["pass", "Pass"])).any():
        frame = frame.with_columns(filter=pl.when(typed).then(pl.lit("PASS")).otherwise("filter"))
    if spaced:
        alts = pl.col("alt").str.replace_all(" ", "", literal=True)
        frame = frame.with_columns(alts, pl.col("info").str.replace_all(" +; *|; +", ";"))
    return frame


def _faults(
    frame: pl.DataFrame, names: list[str], position: pl.Series, typed: bool
) -> Iterator[tuple[pl.DataFrame, str]]:
    """The records that have each fault, with what to say of them."""
    needed = ["chrom", "ref", "alt", *names[len(FIXED) + 1 :][-1:]]
    # A list typed by hand may leave out its last columns throughout; a cut file, only once.
    short = pl.col("info").is_null()
    cut = short & short.last() & (short.sum() == 1) & (pl.len() > 1)
    yield (
        frame.filter(pl.any_horizontal(pl.col(needed).fill_null("") == "", cut)),
        f"lacks some of its {len(names)} tab-separated columns. The file may be truncated: "
        "copy it again, or mend that line",
    )
    yield (
        frame.filter(pl.col("surplus").is_not_null()),
        f"has more than the {len(names)} columns that #CHROM's line names. Mend that line",
    )
    yield frame.filter(position.fill_null(-1) < 0), "has no whole number as its POS. Mend that line"
    ref, alt = pl.col("ref"), pl.col("alt")
    long = frame.filter(ref.str.len_bytes() + alt.str.len_bytes() > 1_000)
    alts = alt.str.count_matches(",", literal=True).cast(pl.Int64) + 1
    yield long.filter(alts > MAX_ALTS), f"has over {MAX_ALTS:,} ALTs. Split or remove it"
    yield (
        long.filter(alts * ref.str.len_bytes() + alt.str.len_bytes() > MAX_RECORD_BASES),
        f"has over {MAX_RECORD_BASES:,} bases, counting REF once for each ALT. "
        "Write it as <DEL> or <INS>, or remove it",
    )
    if typed:  # Tools differ on which side of POS an insertion after `-` lies.
        yield (
            frame.filter((ref == "-") | ~alt.str.contains(ALTS)),
            "does not spell an allele as a VCF does. Give bases, with commas between ALTs, and "
            "start an indel at the base before it: TA to T, and not A to -",
        )
