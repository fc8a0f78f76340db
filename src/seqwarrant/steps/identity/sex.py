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
# The share that is heterozygous: about 0.6 in a woman, and only errors in a man.
MALE, FEMALE = 0.15, 0.25
MIN_SPAN = 0.1  # Of X. A shorter stretch can be homozygous in a woman.

# Reads of both alleles show two copies, whatever ploidy the caller was told.
_BY_READS = (pl.col("alt_depth") / pl.col("depth")).is_between(0.2, 0.8)
_MIXED = _BY_READS.fill_null(pl.col("zygosity") == "heterozygous")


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
    snvs = snvs.filter(~overlapping(snvs, par or [])).with_columns(mixed=_MIXED)
    x, y = snvs.filter(chrom=x_name), snvs.filter(chrom=y_name)
    heterozygous = int(x["mixed"].sum())
    # A woman's stray reads on Y give few calls, and mixed ones.
    has_y = len(y) >= MIN_SITES and y["mixed"].sum() <= MALE * len(y)
    inferred: Sex | None = None
    if par is None and len(snvs):
        evidence = "the pseudoautosomal regions of this reference are not known: set call.par"
    elif len(x) >= MIN_SITES:
        share = heterozygous / len(x)
        evidence = f"{share:.0%} of {len(x):,} X sites are heterozygous; {len(y):,} on Y"
        span = x.select(pl.col("pos").max() - pl.col("pos").min()).item()
        if share >= FEMALE:
            inferred = "female"
        elif share <= MALE and has_y:
            inferred = "male"
        elif (x["zygosity"] == "hemizygous").sum() > len(x) / 2:
            # That repeats what the caller was told: it can contradict the sheet, not confirm it.
            inferred = "male" if declared == "female" else None
            evidence = "X was called as haploid, which hides a second copy"
        elif span < MIN_SPAN * reference.lengths[x_name]:
            evidence += "; they span too little of X"
        elif share <= MALE:
            inferred = "male"
    elif has_y:
        inferred, evidence = "male", f"{len(y):,} sites on Y"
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
