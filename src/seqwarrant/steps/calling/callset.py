"""A caller's VCF made into ours: the reference's contigs, the sheet's name, one shard's records."""

import gzip
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from pathlib import Path

import pysam

from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf_writing import contig_lines
from seqwarrant.spec.regions import Region
from seqwarrant.storage.atomic import replacing

_OPENING = (
    "##fileformat=VCFv4.2\n",
    '##FILTER=<ID=PASS,Description="All filters passed">\n',
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">\n',
)
# That bcftools called a file is a reason to doubt its indels.
CALLER = re.compile(r"##(?:(?:bcftools(?:_call)?|samtools)Version=[\d.]*|source=bcftools)")
# Other header lines hold paths, dates and command lines.
_KEPT = re.compile(
    r"##(?:(?:FILTER|INFO|FORMAT|ALT)=<ID=(?!PASS,|GT,)|DeepVariant_version=)|" + CALLER.pattern
)
BLOCK_END = re.compile(r"(?:^|(?<=;))END=(\d+)")


def lines(vcf: Path) -> Iterator[str]:
    with gzip.open(vcf, "rt", encoding="utf-8") as file:
        yield from file


def header(vcf: Path) -> list[str]:
    return list(takewhile(lambda line: line.startswith("#"), lines(vcf)))


def records(vcf: Path) -> Iterator[str]:
    return (line for line in lines(vcf) if not line.startswith("#"))


def owned(
    vcf: Path, own: list[Region], spelling: dict[str, str], reference: Reference
) -> Iterator[str]:
    """The records that start in `own`, and the parts of gVCF blocks that lie in it.

    `spelling` maps the reference's contigs to the VCF's. Regions that touch must be joined.
    """
    by_contig: dict[str, list[Region]] = {}
    for region in own:
        by_contig.setdefault(spelling[region.contig], []).append(region)
    for line in records(vcf):
        cells = line.split("\t", 8)
        regions, start = by_contig.get(cells[0], []), int(cells[1]) - 1
        block = BLOCK_END.search(cells[7]) if cells[4] == "<*>" else None
        end = int(block[1]) if block else start + 1
        at = bisect_right(regions, start, key=lambda region: region.end)
        while at < len(regions) and (region := regions[at]).start < end:
            cells[0] = region.contig
            if start < region.start:
                cells[1] = str(region.start + 1)
                cells[3] = reference.fetch(region.contig, region.start, region.start + 1)
            if block:
                cells[7] = BLOCK_END.sub(f"END={min(end, region.end)}", cells[7])
            yield "\t".join(cells)
            at += 1


def write(
    out: Path, reference: Reference, sample: str, headers: Iterable[str], rows: Iterable[str]
) -> None:
    """Write a bgzipped VCF, with each definition in `headers` once."""
    head = (
        *_OPENING,
        *dict.fromkeys(filter(_KEPT.match, headers)),
        *(f"{line}\n" for line in contig_lines(reference)),
        f"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{sample}\n",
    )
    with replacing(out) as draft, pysam.BGZFile(str(draft.absolute()), "wb", index=None) as file:
        file.write("".join(head).encode())
        rest = iter(rows)
        while text := "".join(islice(rest, 10_000)):
            file.write(text.encode())
