"""A variant as a person writes it."""

import re

import polars as pl

from seqwarrant.genome.alleles import ALLELE, UNKNOWN_CONTIG, normalise
from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import UserError

_VARIANT = re.compile(
    r"(?P<chrom>[^\s:]+?)[\s:_-]+(?:g\.)?(?P<pos>\d[\d,]{0,12})[\s:_-]*(?:(?:\.|rs\S+)\s+)?"
    r"(?P<ref>[ACGTN]+)(?:\s*(?:->|[>/:_-])\s*|\s+)(?P<alt>[ACGTN]+(?:,[ACGTN]+)*|<[\w:]+>)"
    r"(?:\s.*)?",
    re.IGNORECASE,
)


def spelled(text: str, genome: Reference) -> pl.DataFrame:
    match = _VARIANT.fullmatch(text)
    if not match or not 0 < (pos := int(match["pos"].replace(",", ""))) < 2**31:
        raise UserError(
            f"{text[:80]!r} is not a variant. Write chr20:1000:A>G, or the first five cells of a "
            "VCF record."
        )
    given = {"chrom": match["chrom"], "pos": pos, "ref": match["ref"]}
    rows = normalise(pl.DataFrame([given | {"alt": a} for a in match["alt"].split(",")]), genome)
    chrom, ref, problem = rows.select("chrom", "ref", "problem").row(0)
    if problem == UNKNOWN_CONTIG:
        raise UserError(f"The reference has no contig {chrom}. Correct {text[:80]!r}.")
    if problem:
        found = genome.fetch(chrom, pos - 1, pos - 1 + len(ref)) or "no base"
        raise UserError(
            f"The reference has {found[:20]} at {chrom}:{pos}, not {ref[:20]}. "
            "Check the variant's build and strand."
        )
    return rows.select(ALLELE)
