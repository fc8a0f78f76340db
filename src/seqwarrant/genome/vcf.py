"""Reading a VCF or BCF as users bring it, a frame of records at a time."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pysam

from seqwarrant.genome import candidates, large_text, vcf_lines
from seqwarrant.genome.alleles import ALLELE, SCHEMA, UNKNOWN_CONTIG, normalise
from seqwarrant.genome.htslib import quietly
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf_lines import FIXED
from seqwarrant.spec.errors import UserError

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
        beginning = large_text.beginning(path)
        self.is_bcf, self._table = beginning.startswith(b"BCF"), b""
        try:
            self.meta, names = vcf_lines.header(self._blocks(2**16), path)
        except UserError:
            if self.is_bcf or not candidates.is_table(beginning):
                raise
            self.meta, names, self._table = [], FIXED, candidates.as_vcf(path, quoting)
        self.samples, self._has_format = names[9:], len(names) > len(FIXED)
        self.contigs = {
            entry["ID"]: int(entry["length"]) if entry.get("length", "").isdecimal() else None
            for entry in self.declared("contig")
        }
        self.info, self.format = self._fields("INFO"), self._fields("FORMAT")

    @property
    def is_table(self) -> bool:
        """It is a table of candidates, and was read whole."""
        return bool(self._table)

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
        `advance` is as in `large_text.blocks`.
        """
        columns = [f"sample_{index}" for index in range(len(self.samples))]
        names = [*FIXED, "format", *columns] if self._has_format else FIXED
        chosen = columns if samples is None else [columns[index] for index in samples]
        wanted = [*FIXED, "format", *chosen] if chosen else FIXED
        parse = partial(
            vcf_lines.parse,
            names=names,
            wanted=wanted,
            path=self.path,
            quoting=self._quoting,
            typed=not self.meta,
        )
        done = 0
        for block in self._blocks(large_text.BLOCK_BYTES, advance):
            if len(frame := parse(block)):
                yield frame.with_row_index("record", done)
                done += len(frame)
        if not done:
            yield parse(b"").with_row_index("record")

    def require_shared_contig(self, reference: Reference) -> None:
        """Records that all lie off the reference would pass for a sample with no variants."""
        if reference.match(self.contigs, self.path):
            return
        for records in self.records([]):
            if records.is_empty() or any(map(reference.contig, records["chrom"].unique())):
                return
        raise reference.foreign(self.path, "record")

    def is_whole(self, line: bytes) -> bool:
        """Of a large file's last line, which lacks its newline."""
        cells = line.decode(errors="replace").rstrip().split("\t")
        if self.meta and len(cells) < len(FIXED) + len(self.samples) + bool(self.samples):
            return False
        last = "" if self.samples else cells[-1].rpartition(";")[2]
        flag = last in self.info and self.info[last].type == "Flag"
        cut_key = last and not flag and any(key.startswith(last) for key in self.info)
        return not cut_key and vcf_lines.looks_whole(line)

    def lines(self) -> Iterator[bytes]:
        """Each record as it is written, for a file too wide for a frame."""
        for block in self._blocks(large_text.BLOCK_BYTES):
            yield from (line for line in block.split(b"\n") if line.strip() and line[:1] != b"#")

    def alleles(self, records: pl.DataFrame, reference: Reference | None) -> pl.DataFrame:
        """A normalised row for each ALT of each record, with the record's other columns.

        Adds `allele` (its number in the record, from 1), `alts` (how many the record has),
        `spelled` (its ALT as written), `end`, and `problem` (see `normalise`). An ALT that names no
        other allele has no row.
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
        rows = rows.filter(~alt.is_in([*NO_ALLELE, ""])).with_columns(spelled=alt)
        # Searching INFO is slow, and only a symbolic allele needs it.
        if rows["alt"].str.starts_with("<").any():
            rows = rows.with_columns(end=_stated_ends(rows))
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
        if self._table:
            yield self._table
            return
        if not self.is_bcf:
            yield from large_text.blocks(self.path, size, advance, vcf_lines.looks_whole)
            return
        try:
            with quietly():
                file = pysam.VariantFile(str(self.path.absolute()))
            with file:
                yield str(file.header).encode()
                done = 0
                while lines := "".join(map(str, islice(file, 10_000))):
                    # A packed file's offset holds a place within the block in its low bits.
                    reached = file.tell() >> (16 if file.compression == "BGZF" else 0)
                    advance(reached - done)
                    done = reached
                    yield lines.encode()
        except (OSError, ValueError):
            raise large_text.truncated(self.path) from None


def info_value(key: str) -> pl.Expr:
    """The text of an INFO key: empty for a flag, null where the record lacks it."""
    # Capturing a group would take twice as long as finding the whole match.
    found = pl.col("info").str.extract(rf"(?:^|;){re.escape(key)}(?:=[^;]*|;|$)", 0)
    return found.str.strip_prefix(";").str.slice(len(key) + 1)


def record_spans(records: pl.DataFrame) -> pl.DataFrame:
    """Records with the `end` of their REF or gVCF block."""
    last = pl.col("pos") + pl.col("ref").str.len_bytes().cast(pl.Int32) - 1
    return records.with_columns(
        end=pl.max_horizontal(info_value("END").cast(pl.Int32, strict=False), last)
    )


def listed(values: pl.Expr, index: pl.Expr) -> pl.Expr:
    """For rows of `Vcf.alleles`, one of a record's comma-separated values, counted from 0.

    Each record's are split once, and not once for each of what may be thousands of ALTs.
    """
    first = pl.col("record").ne_missing(pl.col("record").shift())
    split = pl.when(first).then(values).fill_null("").str.split(",")
    count = split.list.len()
    start, stop = (pl.when(first).then(count.cum_sum() - n).forward_fill() for n in (count, 0))
    held = values.is_not_null() & (start + index < stop)
    return split.explode().gather(pl.when(held).then(start + index))


def _stated_ends(alleles: pl.DataFrame) -> pl.Series:
    stated = alleles.unique("record").select(
        "record", END=info_value("END"), SVLEN=info_value("SVLEN")
    )
    length = listed(pl.col("SVLEN"), pl.col("allele") - 1).cast(pl.Int32, strict=False).abs()
    spans = pl.col("alt").str.contains("^<(DEL|DUP|INV|CNV)")
    end = pl.col("END").cast(pl.Int32, strict=False)
    return (
        alleles.join(stated, "record", maintain_order="left")
        .select(end.fill_null(pl.when(spans).then(pl.col("pos") + length)))
        .to_series()
    )


def is_parquet(path: Path) -> bool:
    return large_text.first_bytes(path, 4) == b"PAR1"


def read_alleles(path: Path, reference: Reference | None) -> pl.DataFrame:
    """All of a VCF's or a parquet table's alleles: `record`, `allele`, ALLELE and `problem`."""
    columns = ["record", "allele", *ALLELE, "problem"]
    if not is_parquet(path):
        vcf = Vcf(path)
        if reference:
            vcf.require_shared_contig(reference)
        return pl.concat(vcf.alleles(part, reference).select(columns) for part in vcf.records([]))
    try:
        table = pl.scan_parquet(path.absolute(), glob=False)
        names = ALLELE if "end" in table.collect_schema() else ALLELE[:4]
        alleles = table.select(pl.col(name).cast(SCHEMA[name]) for name in names).collect()
    except pl.exceptions.PolarsError:
        alleles = None
    if alleles is None or any(alleles[name].has_nulls() for name in ALLELE[:4]):
        raise UserError(
            f"{path} is not a table of alleles. Fill chrom, pos, ref and alt in each row."
        )
    if reference and len(alleles) and not any(map(reference.contig, alleles["chrom"].unique())):
        raise reference.foreign(path, "allele")
    alleles = alleles.with_row_index("record").with_columns(allele=pl.lit(1, pl.Int64))
    parts = list(alleles.iter_slices(_TABLE_ROWS)) or [alleles]
    return pl.concat(normalise(part, reference).select(columns) for part in parts)
