"""Regions of the genome, from a plan's list or a BED file."""

import gzip
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from seqwarrant.spec.documents import decode, read_bytes
from seqwarrant.spec.errors import UserError

MAX_BED_BYTES = 256 * 2**20
CONTIG_END = 2**31 - 1  # Stands for the end of a contig whose length is not yet known.


class Region(NamedTuple):
    """Zero-based and half-open, as in BED. The contig is spelled as the user spelled it."""

    contig: str
    start: int
    end: int

    def __str__(self) -> str:
        whole = (self.start, self.end) == (0, CONTIG_END)
        return self.contig if whole else f"{self.contig}:{self.start + 1}-{self.end}"


def is_path(text: str) -> bool:
    """Whether an entry of a plan's `regions` names a file."""
    return "/" in text or text.lower().endswith((".bed", ".gz", ".txt", ".tsv", ".csv"))


def parse_region(text: str, where: str = "region") -> Region:
    """`chr20`, `chr20:1000` or `chr20:1,000-2,000`: one-based and inclusive."""
    match = re.fullmatch(r"([^\s:]+)(?:: *(\d[\d,]*)(?: *[-\u2013] *(\d[\d,]*))?)?", text)
    if match and match[2] is None:
        return Region(match[1], 0, CONTIG_END)
    if match:
        first, last = (int(number.replace(",", "")) for number in (match[2], match[3] or match[2]))
        if 1 <= first <= min(last, CONTIG_END):
            return Region(match[1], first - 1, min(last, CONTIG_END))
    raise UserError(f"{where}: {text!r} is not like chr20 or chr20:1000-2000, counted from 1.")


def read_bed(path: Path) -> list[Region]:
    content = read_bytes(path, MAX_BED_BYTES)
    try:
        content = gzip.decompress(content) if path.suffix == ".gz" else content
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"{path} cannot be unpacked ({error}). Copy it again.") from None
    regions: list[Region] = []
    for number, line in enumerate(decode(content).splitlines(), 1):
        # Where tabs separate the cells, a comma is part of a number and must not split it.
        separator = r"\s+" if "\t" in line else r"[\s,;]+"
        cells = [cell.strip('"') for cell in re.split(separator, line.strip())]
        if not any(cells) or cells[0].startswith("#") or cells[0] in ("track", "browser"):
            continue
        bounds = [cell.replace(",", "") for cell in cells[1:3]]
        if len(bounds) == 2 and all(map(str.isdecimal, bounds)):
            region = Region(cells[0], int(bounds[0]), min(int(bounds[1]), CONTIG_END))
            if region.start < region.end:
                regions.append(region)
                continue
        elif not regions and "start" in "".join(bounds).lower():
            continue  # Column names.
        raise UserError(
            f"{path} line {number}: {line[:60]!r} is not a BED row. "
            "Give a contig, a start counted from 0, and a larger end."
        )
    if not regions:
        raise UserError(f"{path} holds no region. Add one, or remove the file from the plan.")
    return merged(regions)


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
