"""Where a sample has one copy of the genome: a male's X and Y, outside their shared ends."""

from pathlib import Path
from typing import NamedTuple

from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import Region, read_bed
from seqwarrant.spec.sheet import Sex

# The pseudoautosomal regions as BED bounds, by the length of the chromosome that has them.
_PAR = {
    155_270_560: ((60_000, 2_699_520), (154_931_043, 155_260_560)),  # GRCh37 X
    59_373_566: ((10_000, 2_649_520), (59_034_049, 59_363_566)),  # GRCh37 Y
    156_040_895: ((10_000, 2_781_479), (155_701_382, 156_030_895)),  # GRCh38 X
    57_227_415: ((10_000, 2_781_479), (56_887_902, 57_217_415)),  # GRCh38 Y
}


class Ploidy(NamedTuple):
    haploid: list[str]  # Contigs, in the reference's spelling.
    par: list[Region]  # The stretches of them that are diploid all the same.


def sex_contigs(reference: Reference, regions: list[Region]) -> list[str]:
    called = {region.contig for region in regions}
    return [name for name in map(reference.contig, ("chrX", "chrY")) if name and name in called]


def ploidy(
    reference: Reference, regions: list[Region], sex: Sex | None, par: Path | None
) -> Ploidy:
    haploid = sex_contigs(reference, regions) if sex == "male" else []
    if haploid and par:
        given = reference.regions(read_bed(par))
        return Ploidy(haploid, [region for region in given if region.contig in haploid])
    shared = []
    for contig in haploid:
        if reference.lengths[contig] not in _PAR:
            raise UserError(
                f"The reference's {contig} is neither GRCh37's nor GRCh38's, so a male's "
                "pseudoautosomal regions are not known. Set call.par to a BED file of them."
            )
        shared += [Region(contig, *bounds) for bounds in _PAR[reference.lengths[contig]]]
    return Ploidy(haploid, shared)
