"""A sample's genotypes at the positions that define star alleles, as a small VCF.

A position that the run could not see gets a row with no genotype. So it stays missing even where
the plan takes an absent position for reference.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path

import pysam

from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import NO_ALLELE
from seqwarrant.spec.regions import CONTIG_END, Region, merged, read_bed
from seqwarrant.spec.sheet import Platform, Sex
from seqwarrant.steps.calling import callset
from seqwarrant.steps.calling.call import MIN_QUALITY, call_in, write_ploidy
from seqwarrant.steps.calling.ploidy import ploidy
from seqwarrant.steps.calling.reads import check_encoding, read_header, staged
from seqwarrant.steps.pgx.definitions import Site, positions

MARGIN = 100  # An indel in a repeat may be spelled this far from its definition.

Row = list[str]


def surroundings(site: Site, reference: Reference, scope: list[Region]) -> Region | None:
    """As far as `scope`, which is sorted, holds them. None unless it holds all of the site."""
    if (contig := reference.contig(site.chrom)) is None:
        return None
    start, end = site.pos - 1, site.reach
    at = bisect_right(scope, Region(contig, start, CONTIG_END))
    if not at or (region := scope[at - 1]).contig != contig or region.end < end:
        return None
    return Region(contig, max(region.start, start - MARGIN), min(region.end, end + MARGIN))


def from_calls(
    *,
    calls: Path,
    reference: Path,
    regions: Path | None,
    definitions: Path,
    genes: list[str],
    sample: str,
    min_depth: int,
    out: Path,
) -> None:
    """From an indexed VCF or gVCF of the project's."""
    genome, headers = Reference(reference), callset.header(calls)
    has_genotypes = "\tFORMAT\t" in headers[-1]
    scope = _scope(genome, regions) if has_genotypes else []
    windows, unseen = _divided(definitions, genes, genome, scope)
    with pysam.TabixFile(str(calls), encoding="utf-8") as file:
        held = set(file.contigs)
        lines = dict.fromkeys(  # A long deletion lies in several windows.
            _clipped(line, window, genome)
            for window in windows
            if window.contig in held
            for line in file.fetch(*window)
        )
    rows = [line.split("\t") for line in lines]
    checked = [_missing(row) if _is_shallow(row, min_depth) else row for row in rows]
    _write(out, genome, sample, headers, [*checked, *unseen])


def from_reads(
    *,
    reads: Path,
    index: Path,
    reference: Path,
    regions: Path | None,
    par: Path | None,
    definitions: Path,
    genes: list[str],
    sample: str,
    sex: Sex | None,
    platform: Platform | None,
    min_depth: int,
    out: Path,
) -> None:
    """With bcftools, which is asked for reference calls too."""
    genome = Reference(reference)
    aligned = read_header(reads, genome)
    scope = [region for region in _scope(genome, regions) if region.contig in aligned.contigs]
    windows, unseen = _divided(definitions, genes, genome, scope)
    check_encoding(aligned, genome, {window.contig for window in windows})
    headers, rows = [], []
    with staged(aligned, genome, index) as scratch:
        write_ploidy(scratch, ploidy(genome, windows, sex, par), aligned, genome)
        if calls := call_in(scratch, aligned, windows, platform, every_base=True):
            headers = callset.header(calls)
            lines = callset.owned(calls, windows, aligned.contigs, genome)
            rows = [line.rstrip("\n").split("\t") for line in lines]
    checked = [
        _missing(row) if _is_shallow(row, min_depth) or _is_doubtful(row) else row
        for row in _one_row_a_base(rows)
    ]
    _write(out, genome, sample, headers, [*checked, *unseen])


def _scope(reference: Reference, regions: Path | None) -> list[Region]:
    return sorted(reference.regions(read_bed(regions) if regions else None))


def _divided(
    definitions: Path, genes: list[str], reference: Reference, scope: list[Region]
) -> tuple[list[Region], list[Row]]:
    """Where to look, and a row for each site that is out of sight."""
    windows, unseen = [], []
    for site in positions(definitions, genes):
        if window := surroundings(site, reference, scope):
            windows.append(window)
        else:
            place = [reference.contig(site.chrom) or site.chrom, str(site.pos)]
            unseen.append([*place, ".", site.ref, ".", ".", ".", ".", "GT", "./."])
    return merged(windows), unseen


def _clipped(line: str, window: Region, reference: Reference) -> str:
    """A gVCF block says nothing past the window, where the regions may end."""
    row = line.split("\t")
    if row[4] in NO_ALLELE and (end := callset.BLOCK_END.search(row[7])):
        row[7] = callset.BLOCK_END.sub(f"END={min(int(end[1]), window.end)}", row[7])
        if int(row[1]) <= window.start:
            row[1] = str(window.start + 1)
            row[3] = reference.fetch(window.contig, window.start, window.start + 1)
    return "\t".join(row)


def _one_row_a_base(rows: list[Row]) -> Iterator[Row]:
    """bcftools writes a row for each base of an indel too, and one for an indel it rejects."""
    indels = {
        (row[0], int(row[1]) + offset)
        for row in rows
        if row[7].startswith("INDEL") and (row[4] != "." or _is_doubtful(row))
        for offset in range(len(row[3]))
    }
    for row in rows:
        if row[7].startswith("INDEL"):
            if row[4] != "." or _is_doubtful(row):
                yield row
        elif row[4] != "." or (row[0], int(row[1])) not in indels:
            yield row


def _is_doubtful(row: Row) -> bool:
    return row[5] == "." or float(row[5]) < MIN_QUALITY


def _is_shallow(row: Row, min_depth: int) -> bool:
    """A row that states no depth is trusted."""
    values = dict(zip(row[8].split(":"), row[9].split(":"), strict=False))
    depths = (values.get(key, "") for key in ("MIN_DP", "DP"))
    return any(depth.isdecimal() and int(depth) < min_depth for depth in depths)


def _missing(row: Row) -> Row:
    return [*row[:8], "GT", "./."]


def _write(
    out: Path, reference: Reference, sample: str, headers: list[str], rows: Iterable[Row]
) -> None:
    ordered = sorted(rows, key=lambda row: (row[0], int(row[1])))
    callset.write(out, reference, sample, headers, ("\t".join(row) + "\n" for row in ordered))
