"""Saturation mutagenesis: every SNV of a region, for the rule `score` to score."""

from pathlib import Path

import polars as pl

from seqwarrant.genome.alleles import SCHEMA
from seqwarrant.genome.large_tables import write_table
from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import Region, parse_region

_BASES = "ACGT"


def snvs_in(region: Region, reference: Reference) -> pl.DataFrame:
    """Three at each base, and none where the reference has an N."""
    ((contig, start, end),) = reference.regions([region])
    rows = [
        (contig, pos, ref, alt, pos)
        for pos, ref in enumerate(reference.fetch(contig, start, end), start + 1)
        for alt in _BASES
        if ref in _BASES and alt != ref
    ]
    if not rows:
        raise UserError(f"The reference has no A, C, G or T in {region}. Choose another region.")
    return pl.DataFrame(rows, SCHEMA, orient="row")


def snvs(*, region: str, reference: Path, out: Path) -> None:
    write_table([snvs_in(parse_region(region), Reference(reference))], out)
