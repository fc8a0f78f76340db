"""A second look at a declared male's X. Called as haploid, a woman's would show no second copy."""

from pathlib import Path
from tempfile import TemporaryDirectory

from seqwarrant.genome.reference import Reference
from seqwarrant.spec.identity import DIPLOID_X_BASES
from seqwarrant.spec.regions import Region, as_bed, read_bed
from seqwarrant.spec.sheet import Platform
from seqwarrant.steps.calling import callset
from seqwarrant.steps.calling.call import bcftools
from seqwarrant.steps.calling.reads import covered, read_header
from seqwarrant.steps.cohort.genotypes import genotypes
from seqwarrant.steps.identity.fingerprints import coding_regions

_PIECE = 10_000


def diploid_x(
    *,
    reads: Path,
    index: Path,
    reference: Path,
    genes: Path,
    regions: Path | None = None,
    platform: Platform | None = None,
    out: Path,
) -> None:
    """The genotypes of a part of X, within the plan's regions, called as diploid."""
    genome = Reference(reference)
    planned = genome.regions(read_bed(regions)) if regions else None
    x = genome.contig("chrX")
    wanted = [r for r in covered(read_header(reads, genome), genome, planned) if r.contig == x]
    if planned is None and _bases(wanted) > DIPLOID_X_BASES:  # An exome has reads only there.
        wanted = [r for r in coding_regions(genes, genome) if r.contig == x] or wanted
    with TemporaryDirectory() as scratch:
        bed, vcf, counts = (Path(scratch, name) for name in ("x.bed", "x.vcf.gz", "counts.json"))
        if wanted:
            bed.write_text(as_bed(_thinned(wanted)))
            bcftools(
                reads=reads,
                index=index,
                reference=reference,
                regions=bed,
                par=None,
                sample="X",
                sex=None,
                platform=platform,
                shard=0,
                shards=1,
                vcf=vcf,
            )
        else:
            callset.write(vcf, genome, "X", [], [])
        genotypes(calls=vcf, reference=reference, sample="X", out=out, counts=counts)


def _bases(regions: list[Region]) -> int:
    return sum(region.end - region.start for region in regions)


def _thinned(regions: list[Region]) -> list[Region]:
    """Evenly spaced pieces, of about DIPLOID_X_BASES at most."""
    pieces = [
        Region(contig, at, min(at + _PIECE, end))
        for contig, start, end in regions
        for at in range(start, end, _PIECE)
    ]
    return pieces[:: _bases(regions) // DIPLOID_X_BASES + 1]
