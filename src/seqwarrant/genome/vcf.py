"""Reading a VCF or BCF as users bring it, a frame of records at a time."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pysam

from seqwarrant.genome import text
from seqwarrant.genome.alleles import ALLELE, SCHEMA, UNKNOWN_CONTIG, normalise
from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import UserError

FIXED = ["chrom", "pos", "id", "ref", "alt", "qual", "filter", "info"]
# What stands in ALT where a record reports no other allele.
NO_ALLELE = [".", "<*>", "<NON_REF>", "<X>"]
_TABLE_ROWS = 250_000


class Field(NamedTuple):
    """An INFO or FORMAT key, as a header declares it."""

    key: str
    number: str
    type: str
    description: str

    def line(self, kind: str = "INFO") -> str:
        description = " ".join(self.description.replace("\\", "/").replace('"', "'").split())
        return (
            f"##{kind}=<ID={self.key},Number={self.number},Type={self.type},"
            f'Description="{description}">'
        )


class Vcf:
    """Opening it reads the header: `meta` (## lines), `samples`, `contigs`, `info`, `format`."""

    def __init__(self, path: Path, quoting: bool = True) -> None:
        """Without `quoting`, no message shows a faulty record."""
        self.path, self._quoting = path, quoting
        self._binary = text.beginning(path).startswith(b"BCF")
        self.meta, names = self._header()
        self.samples, self._has_format = names[9:], len(names) > len(FIXED)
        self.contigs = {
            entry["ID"]: int(entry["length"]) if entry.get("length", "").isdecimal() else None
            for entry in self.declared("contig")
        }
        self.info, self.format = self._fields("INFO"), self._fields("FORMAT")

    def declared(self, kind: str) -> list[dict[str, str]]:
        """The header's lines of one kind, such as FILTER, each as its keys and values."""
        pair = re.compile(r'[<,]\s*(\w+)=(?:"((?:\\.|[^"\\])*)"|([^,>]*))')
        entries = (
            {key: quoted or bare for key, quoted, bare in pair.findall(line)}
            for line in self.meta
            if line.startswith(f"##{kind}=<")
        )
        return [entry for entry in entries if "ID" in entry]

    def records(
        self,
        samples: Iterable[int] | None = None,
        advance: Callable[[int], object] = lambda _: None,
    ) -> Iterator[pl.DataFrame]:
        """Frames of `record` (counted from 0) and FIXED, all text but `pos`; one at least.

        With samples (default: all) there are `format` and `sample_0`, `sample_1`, ... too.
        `advance` is as in `text.blocks`.
        """
        columns = [f"sample_{index}" for index in range(len(self.samples))]
        names = [*FIXED, "format", *columns] if self._has_format else FIXED
        chosen = columns if samples is None else [columns[index] for index in samples]
        wanted = [*FIXED, "format", *chosen] if chosen else FIXED
        done = 0
        for block in self._blocks(text.BLOCK_BYTES, advance):
            if len(frame := self._parse(block, names, wanted)):
                yield frame.with_row_index("record", done)
                done += len(frame)
        if not done:
            yield self._parse(b"", names, wanted).with_row_index("record")

    def lines(self) -> Iterator[bytes]:
        """Each record as it is written, for a file too wide for a frame."""
        for block in self._blocks(text.BLOCK_BYTES):
            yield from (line for line in block.split(b"\n") if line.strip() and line[:1] != b"#")

    def alleles(self, records: pl.DataFrame, reference: Reference | None) -> pl.DataFrame:
        """A normalised row for each ALT of each record, with the record's other columns.

        Adds `allele` (its number in the record, from 1), `alts` (how many the record has), `end`,
        and `problem` (see `normalise`). An ALT that names no other allele has no row.
        """
        alt = pl.col("alt")
        one = pl.lit(1, pl.Int64)
        rows = records.with_columns(alts=one, allele=one)
        # Few records have several, and splitting is slow.
        if (several := rows["alt"].str.contains(",", literal=True)).any():
            count = alt.list.len().cast(pl.Int64)
            split = (
                rows.filter(several)
                .with_columns(alt.str.split(","))
                .with_columns(alts=count, allele=pl.int_ranges(1, count + 1))
                .explode("alt", "allele")
            )
            rows = rows.filter(~several).merge_sorted(split, "record")
        rows = rows.filter(~alt.is_in([*NO_ALLELE, ""]))
        # Searching INFO is slow, and only a symbolic allele needs it.
        if rows["alt"].str.starts_with("<").any():
            rows = rows.with_columns(end=_stated_end())
        if reference:
            # The mitochondrion of another build shares its name, and none of its positions.
            foreign = self.contigs.keys() - reference.match(self.contigs, self.path).keys()
            stray = rows["chrom"].is_in(list(foreign))
            rows = normalise(rows, reference).with_columns(
                problem=pl.when(stray).then(pl.lit(UNKNOWN_CONTIG)).otherwise("problem")
            )
        else:
            rows = normalise(rows, None)
        return rows.filter(pl.col("ref") != alt)

    def _fields(self, kind: str) -> dict[str, Field]:
        return {
            entry["ID"]: Field(
                entry["ID"],
                entry.get("Number", "."),
                entry.get("Type", "String"),
                entry.get("Description", ""),
            )
            for entry in self.declared(kind)
        }

    def _blocks(
        self, size: int, advance: Callable[[int], object] = lambda _: None
    ) -> Iterator[bytes]:
        if not self._binary:
            yield from text.blocks(self.path, size, advance)
            return
        try:
            with pysam.VariantFile(str(self.path)) as file:
                yield str(file.header).encode()
                done = 0
                while lines := "".join(map(str, islice(file, 10_000))):
                    # A packed file's offset holds a place within the block in its low bits.
                    reached = file.tell() >> (16 if file.compression == "BGZF" else 0)
                    advance(reached - done)
                    done = reached
                    yield lines.encode()
        except (OSError, ValueError):
            raise text.truncated(self.path) from None

    def _header(self) -> tuple[list[str], list[str]]:
        meta: list[str] = []
        lines = (line for block in self._blocks(2**16) for line in block.splitlines())
        for line in (line.decode(errors="replace").strip() for line in lines):
            if line.startswith('"'):  # A spreadsheet quotes the lines that hold commas.
                line = "\t".join(next(csv.reader([line], delimiter="\t"))).strip()
            names = [name.strip() for name in line.removeprefix("#").split("\t")]
            if [name.lower() for name in names[:8]] == FIXED:
                return meta, names
            if line.startswith("##"):
                meta.append(line)
            elif line and not line.startswith("#"):
                break
        raise UserError(
            f"{self.path} is not a VCF: no line before its records names the columns #CHROM, POS, "
            "ID, REF, ALT, QUAL, FILTER and INFO, separated by tabs. Add it, or give a VCF."
        )

    def _parse(self, block: bytes, names: list[str], wanted: list[str]) -> pl.DataFrame:
        # One byte is found many times faster than two, and most files have no space or quote.
        spaced = b" " in block
        if spaced and (b" \n" in block or b" \t" in block):
            block = re.sub(rb"[\t ]+\n", b"\n", block)
        columns = [*sorted({*wanted, names[-1]}, key=names.index), "surplus"]
        quoted = b'"' in block and b'\t"' in block
        try:
            frame = text.cells(block, [*names, "surplus"], columns, quoted)
        except pl.exceptions.ComputeError:
            raise UserError(f"{self.path} has a stray quote in a record. Remove it.") from None
        if frame["chrom"].has_nulls():
            frame = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
        contigs = frame["chrom"].rle().struct.field("value")
        if len(headings := contigs.filter(contigs.str.contains('^("?#|(?i:chrom)$)'))):
            frame = frame.remove(pl.col("chrom").is_in(headings.implode()))
        if spaced or not block.isascii():
            frame = frame.with_columns(pl.col("chrom", "pos", "ref", "alt").str.strip_chars())
        if spaced:
            alts = pl.col("alt").str.replace_all(" ", "", literal=True)
            frame = frame.with_columns(alts, pl.col("info").str.replace_all(" +; *|; +", ";"))
        position = frame["pos"].cast(pl.Int32, strict=False)
        needed = ["chrom", "ref", "alt", *names[len(FIXED) + 1 :][-1:]]
        # A list typed by hand may leave out its last columns throughout; a cut file, only once.
        short = pl.col("info").is_null()
        cut = short & short.last() & (short.sum() == 1) & (pl.len() > 1)
        for fault, fix in (
            (
                pl.any_horizontal(pl.col(needed).fill_null("") == "", cut),
                f"lacks some of its {len(names)} tab-separated columns. The file may be truncated: "
                "copy it again, or mend that line",
            ),
            (
                pl.col("surplus").is_not_null(),
                f"has more than the {len(names)} columns that #CHROM's line names. Mend that line",
            ),
            (position.fill_null(-1) < 0, "has no whole number as its POS. Mend that line"),
        ):
            if len(faulty := frame.filter(fault)):
                shown = " ".join(filter(None, faulty.row(0)[:5]))[:60]
                record = f"the record {shown!r}" if self._quoting else "a record"
                raise UserError(f"{self.path}: {record} {fix}.")
        optional = pl.col("id", "qual", "filter", "info").fill_null(".")
        return frame.select(wanted).with_columns(optional, pos=position)


def info_value(key: str) -> pl.Expr:
    """The text of an INFO key: empty for a flag, null where the record lacks it."""
    # Capturing a group would take twice as long as finding the whole match.
    found = pl.col("info").str.extract(rf"(?:^|;){re.escape(key)}(?:=[^;]*|;|$)", 0)
    return found.str.strip_prefix(";").str.slice(len(key) + 1)


def _stated_end() -> pl.Expr:
    end = info_value("END").cast(pl.Int32, strict=False)
    length = info_value("SVLEN").str.split(",").list.get(pl.col("allele") - 1, null_on_oob=True)
    spans = pl.col("alt").str.contains("^<(DEL|DUP|INV|CNV)")
    return end.fill_null(
        pl.when(spans).then(pl.col("pos") + length.cast(pl.Int32, strict=False).abs())
    )


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def read_alleles(path: Path, reference: Reference | None) -> pl.DataFrame:
    """All of a VCF's or a parquet table's alleles: `record`, `allele`, ALLELE and `problem`."""
    columns = ["record", "allele", *ALLELE, "problem"]
    if not is_parquet(path):
        vcf = Vcf(path)
        return pl.concat(vcf.alleles(part, reference).select(columns) for part in vcf.records([]))
    try:
        table = pl.scan_parquet(path)
        names = ALLELE if "end" in table.collect_schema() else ALLELE[:4]
        alleles = table.select(pl.col(name).cast(SCHEMA[name]) for name in names).collect()
    except pl.exceptions.PolarsError:
        alleles = None
    if alleles is None or any(alleles[name].has_nulls() for name in ALLELE[:4]):
        raise UserError(
            f"{path} is not a table of alleles. Fill chrom, pos, ref and alt in each row."
        )
    alleles = alleles.with_row_index("record").with_columns(allele=pl.lit(1, pl.Int64))
    parts = list(alleles.iter_slices(_TABLE_ROWS)) or [alleles]
    return pl.concat(normalise(part, reference).select(columns) for part in parts)
