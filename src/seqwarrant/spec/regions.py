"""Regions of the genome, from a plan's list or a BED file."""

import csv
import operator
import re
from collections.abc import Iterable
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.lines import read_unpacked, split_lines, whole_number

MAX_BED_BYTES = 256 * 2**20
MAX_BED_LINES = 5_000_000
CONTIG_END = 2**31 - 1  # Stands for the end of a contig whose length is not yet known.
_FILES = (".bed", ".gz", ".bgz", ".txt", ".tsv", ".csv", ".list", ".intervals", ".xlsx")
_SPAN = re.compile(r"([^\s:]+)(?:: *(\d[\d,]*)(?: *(?:[-\u2013\u2014]|\.\.) *(\d[\d,]*))?)?")
_FIRST_SEPARATOR = re.compile(r"[^\t,; ]*( *[\t,;]| )")
_SETTING = re.compile(r'[\s"]*((track|browser)\s|sep=)')
_LISTED = re.compile(r' *"?([^\s:#]+:[\d,]+(-[\d,]+)?)"?\s*')
_COLUMNS = ("chr(om)?(osome)?|contig", "start", "end|stop")


class Region(NamedTuple):
    """Zero-based and half-open, as in BED. The contig is spelled as the user spelled it."""

    contig: str
    start: int
    end: int

    def __str__(self) -> str:
        whole = (self.start, self.end) == (0, CONTIG_END)
        return self.contig if whole else f"{self.contig}:{self.start + 1}-{self.end}"


class _Header(NamedTuple):
    columns: tuple[int, int, int]  # Of the contig, the start and the end.
    width: int


def is_path(text: str) -> bool:
    """Whether an entry of a plan's `regions` names a file."""
    return "/" in text or "\\" in text or text.lower().endswith(_FILES)


def parse_region(text: str, where: str = "region") -> Region:
    """`chr20`, `chr20:1000` or `chr20:1,000-2,000`: one-based and inclusive."""
    match = _SPAN.fullmatch(text)
    if match and match[2] is None:
        return Region(match[1], 0, CONTIG_END)
    if match:
        first, last = (whole_number(number) or 0 for number in (match[2], match[3] or match[2]))
        if 1 <= first <= min(last, CONTIG_END):
            return Region(match[1], first - 1, min(last, CONTIG_END))
    raise UserError(f"{where}: {text!r:.80} is not like chr20 or chr20:1000-2000, counted from 1.")


def rejoined(entries: Iterable[str]) -> list[str]:
    """In YAML's [brackets], each comma of chr1:1,000-2,000 starts another entry."""
    joined: list[str] = []
    for entry in entries:
        follows = joined and re.search(r":(?:.*\D)?\d{1,3}$", joined[-1][-40:])
        if follows and re.fullmatch(r"\d{3}( *[-\u2013] *\d+)?", entry):
            joined[-1] += f",{entry}"
        else:
            joined.append(entry)
    return joined


def read_bed(path: Path) -> list[Region]:
    """A line may also be like chr20:1000-2000, counted from 1, as in GATK's lists."""
    regions: list[Region] = []
    header: _Header | None = None
    lines = split_lines(read_unpacked(path, MAX_BED_BYTES), path, MAX_BED_LINES)
    for number, line in enumerate(lines, 1):
        if _SETTING.match(line) or not any(cells := _cells(line)):
            continue
        try:
            if not regions and (named := _header(cells, line)):
                header = named
            elif span := _LISTED.fullmatch(line):
                regions.append(parse_region(span[1], f"{path} line {number}"))
            elif not line.lstrip(' \t"').startswith("#"):
                regions.append(_row(cells, header))
        except ValueError as error:
            raise UserError(f"{path} line {number}: {line.strip()[:60]!r} {error}.") from None
    if not regions:
        raise UserError(f"{path} holds no region. Add one, or remove the file from the plan.")
    return merged(regions)


def _cells(line: str) -> list[str]:
    """The first separator decides, so that 1,200 or 1 200 between tabs stays one number."""
    first = _FIRST_SEPARATOR.match(line.lstrip(" "))
    separator = first[1][-1] if first else " "
    if separator == " " or (separator == "\t" and line.strip().count("\t") < 2):
        return [cell.strip('"') for cell in line.split()]
    if '"' in line:
        return [*map(str.strip, next(csv.reader([line], delimiter=separator)))]
    return [*map(str.strip, line.split(separator))]


def _header(cells: list[str], line: str) -> _Header | None:
    """UCSC's tables, R and pandas put other columns before the contig."""
    names = [cell.lower().lstrip("# ") for cell in cells]
    if (line.startswith("#") and "\t" not in line) or any(map(str.isdecimal, names)):
        return None
    contig, start, end = (
        next((index for index, name in enumerate(names) if re.search(column, name)), None)
        for column in _COLUMNS
    )
    if not start or not end or end <= start:
        return None
    if "seqnames" in names or "start (bp)" in names[start]:
        raise ValueError(
            "names Bioconductor's or Ensembl's columns, which count from 1. "
            "Export it as BED, which counts from 0"
        )
    contig = start - 1 if contig is None or contig in (start, end) else contig
    return _Header((contig, start, end), len(names))


def _row(cells: list[str], header: _Header | None) -> Region:
    if not header:
        cells = list(dropwhile(operator.not_, cells))
    elif (
        len(cells) == header.width + 1
        and cells[0].isdecimal()
        and whole_number(cells[header.columns[2] + 1])
    ):
        raise ValueError(
            "has one cell more than the header, so it may start with a row's number. "
            "Name every column, or in R write it with row.names = FALSE"
        )
    columns = header.columns if header else (0, 1, 2)
    contig, first, last = [cells[i] if i < len(cells) else "" for i in columns]
    start, end = whole_number(first), whole_number(last)
    if not contig or start is None or end is None or start >= CONTIG_END:
        raise ValueError(
            "is not a BED row. Give a contig, a start counted from 0, and a larger end, in plain "
            "digits. Start any other line with #"
        )
    if start >= end:
        fix = f"For base {end} alone, start at {end - 1}" if start == end else "Swap start and end"
        raise ValueError(f"covers no base. {fix}")
    return Region(contig, start, min(end, CONTIG_END))


def merged(regions: Iterable[Region]) -> list[Region]:
    """Sorted, with regions that touch joined."""
    result: list[Region] = []
    for region in sorted(regions):
        if result and result[-1].contig == region.contig and region.start <= result[-1].end:
            result[-1] = result[-1]._replace(end=max(result[-1].end, region.end))
        else:
            result.append(region)
    return result


def as_bed(regions: Iterable[Region]) -> str:
    return "".join(f"{contig}\t{start}\t{end}\n" for contig, start, end in regions)
