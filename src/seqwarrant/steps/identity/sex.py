"""A sample's sex, from its SNVs on X and Y outside the pseudoautosomal regions."""

from pathlib import Path

import polars as pl

from seqwarrant.genome.alleles import overlapping
from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.identity import SexCheck
from seqwarrant.spec.regions import Region
from seqwarrant.spec.sheet import Sex
from seqwarrant.steps.calling.ploidy import ploidy

MIN_SITES = 30
# The share that is heterozygous. A woman's 0.6 falls to about 0.4 if she is called as haploid,
# since the caller then takes half of those sites for the reference.
MALE, FEMALE = 0.15, 0.25
MIN_SPAN = 0.1  # Of X. A shorter stretch can be homozygous in a woman.

# Reads of both alleles show two copies, whatever ploidy the caller was told.
_BY_READS = (pl.col("alt_depth") / pl.col("depth")).is_between(0.2, 0.8)
_BY_CALL = pl.col("zygosity").replace_strict(
    {"heterozygous": True, "homozygous": False}, default=None
)


def pseudoautosomal(reference: Reference, par: Path | None) -> list[Region] | None:
    """None where they are not known."""
    try:
        return ploidy(reference, reference.regions(None), "male", par).par
    except UserError:
        return None


def check_sex(
    snvs: pl.DataFrame, declared: Sex | None, reference: Reference, par: list[Region] | None
) -> SexCheck:
    x_name, y_name = (reference.contig(name) or "" for name in ("chrX", "chrY"))
    snvs = snvs.filter(pl.col("chrom").is_in([x_name, y_name]))
    snvs = snvs.filter(~overlapping(snvs, par or [])).with_columns(
        mixed=pl.coalesce(_BY_READS, _BY_CALL)
    )
    x, y = snvs.filter(chrom=x_name), snvs.filter(chrom=y_name)
    judged = x.drop_nulls("mixed")
    heterozygous = int(judged["mixed"].sum())
    # A woman's stray reads on Y give few calls, and mixed ones.
    has_y = len(y) >= MIN_SITES and y["mixed"].sum() <= MALE * len(y)
    inferred: Sex | None = None
    if par is None and len(snvs):
        evidence = "the pseudoautosomal regions of this reference are not known: set call.par"
    elif len(judged) >= MIN_SITES:
        share = heterozygous / len(judged)
        evidence = f"{share:.0%} of {len(judged):,} X sites are heterozygous; {len(y):,} on Y"
        span = judged.select(pl.col("pos").max() - pl.col("pos").min()).item()
        if share >= FEMALE:
            inferred = "female"
        elif share <= MALE and (has_y or span >= MIN_SPAN * reference.lengths[x_name]):
            inferred = "male"
        elif share <= MALE:
            evidence += "; they span too little of X"
    elif has_y:
        inferred, evidence = "male", f"{len(y):,} sites on Y"
    elif len(x) - len(judged) >= MIN_SITES:
        # That repeats what the caller was told: it can contradict the sheet, but not confirm it.
        inferred = "male" if declared == "female" else None
        evidence = "X was called as haploid, with no allele depths to check that by"
    else:
        evidence = "too few sites"
    return SexCheck(
        declared=declared,
        inferred=inferred,
        evidence=evidence,
        x_sites=len(x),
        x_heterozygous=heterozygous,
        y_sites=len(y),
    )
