"""A list of candidates as people keep it: a table of chrom, pos, ref and alt."""

import re
from pathlib import Path

from seqwarrant.genome.alleles import BASES
from seqwarrant.genome.vcf_lines import ALTS
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.lines import whole_number
from seqwarrant.spec.reading.tables import read_table
from seqwarrant.spec.reading.workbooks import is_workbook

_SPELLINGS = {
    "chrom": ("chrom", "chr", "chromosome"),
    "pos": ("pos", "position"),
    "ref": ("ref", "ref_allele", "reference", "reference_allele"),
    "alt": ("alt", "alt_allele", "alternate", "alternate_allele"),
}
_CELLS = {
    "chrom": (r"[^\s#]\S*", "a contig's name"),
    "pos": (r"[1-9]\d{0,8}", "plain digits, counted from 1"),
    "ref": (BASES, "bases, and an indel with the base before it, as in a VCF"),
    "alt": (ALTS, "bases, and an indel with the base before it"),
}
# Every row of a list counts as carried, which would be wrong for rows that say otherwise.
_OF_CALLS = {"filter", "format", "genotype", "gt", "zygosity"}
_HEADING = re.compile(rb"(?im)^(?!##|.*\bqual\W+filter)(?=.*\bref)(?=.*\balt)")


def is_table(beginning: bytes) -> bool:
    """Of a file that has no VCF's header: a workbook, or text that names only some columns."""
    return is_workbook(beginning) or bool(_HEADING.search(beginning))


def as_vcf(path: Path, quoting: bool = True) -> bytes:
    """A sites-only VCF. Of other columns, only a symbolic allele's `end` comes along."""
    spellings = [name for names in _SPELLINGS.values() for name in names]
    lines = ["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"]
    for number, row in read_table(path, _SPELLINGS["pos"], _SPELLINGS, quoting, spellings).items():
        if found := _OF_CALLS.intersection(row):
            raise UserError(
                f"{path} is not a VCF, and has a {min(found)} column. Give calls as a VCF, with "
                "tabs. To take every row as a candidate, remove that column."
            )
        chrom, pos, ref, alt = (_cell(row, key, f"{path} row {number}", quoting) for key in _CELLS)
        end = whole_number(row.get("end", "")) if alt.startswith("<") else None
        lines.append(f"{chrom}\t{pos}\t.\t{ref}\t{alt}\t.\t.\t{f'END={end}' if end else '.'}\n")
    return "".join(lines).encode()


def _cell(row: dict[str, str], key: str, where: str, quoting: bool) -> str:
    cell = next((row[name] for name in _SPELLINGS[key] if name in row), "")
    if key == "pos":
        cell = str(whole_number(cell) or cell)
    elif key == "alt":
        cell = cell.replace(", ", ",")
    pattern, form = _CELLS[key]
    if not cell or not re.fullmatch(pattern, cell):
        fault = f"cannot be {cell[:30]!r}" if cell and quoting else "is missing or faulty"
        raise UserError(f"{where}: {key} {fault}. Write it as {form}.")
    return cell
