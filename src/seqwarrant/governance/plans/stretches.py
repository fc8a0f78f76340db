"""The regions that a plan names, as its reference spells and bounds them.

They then count by the bases that they cover. Only the reference can say whether `1` is `chr1`,
since it may hold both.
"""

import json
from contextlib import suppress
from itertools import chain
from pathlib import Path

from seqwarrant.governance.plans.names import FASTA, PAR, REGIONS
from seqwarrant.governance.plans.normal import Normal
from seqwarrant.governance.project import WORK
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import CONTIG_END, Region, as_bed, merged, parse_region
from seqwarrant.storage import digests
from seqwarrant.storage.atomic import write_bytes

_SPELLED_OUT = 50
# By the plan's name for each: the reference's, and its length.
Contigs = dict[str, tuple[str, int]]


def place(normal: Normal, genome: str) -> None:
    """It opens the reference, so the policy is asked first. `genome` is a digest of that."""
    entries = normal.plan["saturate"]
    saturated = [parse_region(entry["region"]) for entry in entries]
    names = {region.contig for region in chain(normal.regions or (), normal.par, saturated)}
    contigs = _contigs(normal.files[FASTA], genome, sorted(names)) if names else {}
    for entry, region in zip(entries, saturated, strict=True):
        entry["region"] = str(_placed([region], contigs)[0])
    if normal.par:
        normal.files[PAR] = _bed(_placed(normal.par, contigs))
    if normal.regions:
        whole = {Region(name, 0, length) for name, length in contigs.values()}
        normal.regions = regions = [
            region._replace(end=CONTIG_END) if region in whole else region
            for region in _placed(normal.regions, contigs)
        ]
        normal.files[REGIONS] = _bed(regions)
        normal.plan["regions"] = REGIONS if regions[_SPELLED_OUT:] else list(map(str, regions))


def _placed(regions: list[Region], contigs: Contigs) -> list[Region]:
    """Merged and clipped. One that lies outside the reference is left for pre-flight to refuse."""
    if respelled := {its: ours for its, (ours, _) in contigs.items() if its != ours}:
        regions = [Region(respelled.get(its, its), start, end) for its, start, end in regions]
    ends = dict(contigs.values())
    return [
        region._replace(end=end)
        if region.start < (end := ends.get(region.contig, 0)) < region.end
        else region
        for region in merged(regions)
    ]


def _contigs(fasta: Path, genome: str, names: list[str]) -> Contigs:
    """The answer is kept, so that Snakemake's start does not wait for htslib."""
    kept = WORK / "cache" / f"{digests.of_value([genome, names])}.contigs.json"
    with suppress(OSError, ValueError):
        return {its: tuple(ours) for its, ours in json.loads(kept.read_bytes()).items()}
    from seqwarrant.genome.htslib import quietly
    from seqwarrant.genome.reference import Reference

    try:
        with quietly():
            reference = Reference(fasta)
    except (UserError, OSError):  # Pre-flight says what is wrong with it.
        return {}
    found = {
        its: (ours, reference.lengths[ours]) for its in names if (ours := reference.contig(its))
    }
    write_bytes(kept, digests.canonical(found))
    return found


def _bed(regions: list[Region]) -> Path:
    content = as_bed(regions).encode()
    path = WORK / "cache" / f"{digests.of_bytes(content)}.bed"
    if not path.exists() or path.read_bytes() != content:
        write_bytes(path, content)
    return path
