"""Which neighbouring alleles share a pass over the reference, and what that costs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from seqwarrant.genome.reference import Reference

# Costs are counted in positions taken through the whole network. Beyond the positions that it
# scores, a pass over the reference pays for its context, and an allele for its cone.
PASS_COST = 8000
CONE_COST = 1200
# For each network: a little over the figures for AVX-512 in docs/performance.md.
SECONDS_A_POSITION = 1.2e-6
# These two bound a thread's memory.
MAX_SPAN = 60_000
MAX_ALLELES = 64


class Variant(NamedTuple):
    chrom: str
    pos: int
    ref: str
    alt: str
    end: int


@dataclass(frozen=True)
class Locus:
    """A gene as one model sees it, or the space between genes. Positions count from 1."""

    gene_id: str | None
    gene: str | None
    strands: str  # One of + and -, or both.
    first: int  # The model sees N outside these two, which are inclusive.
    last: int
    exon_starts: Sequence[int] = ()
    exon_ends: Sequence[int] = ()

    def bases(self, reference: Reference, chrom: str, start: int, stop: int) -> str:
        """The plus strand from `start` up to `stop`, which need not lie inside the contig."""
        first = max(start, self.first)
        seen = reference.fetch(chrom, first - 1, min(stop - 1, self.last))
        return ("N" * (first - start) + seen).ljust(stop - start, "N")


def windows(variants: Sequence[Variant], distance: int) -> Iterator[Sequence[Variant]]:
    """Cut one locus's variants, sorted by position, wherever a fresh pass is cheaper."""
    first = 0
    for index in range(1, len(variants)):
        pos = variants[index].pos
        if (
            pos - variants[index - 1].pos > PASS_COST + 2 * distance
            or pos - variants[first].pos > MAX_SPAN
            or index - first == MAX_ALLELES
        ):
            yield variants[first:index]
            first = index
    yield variants[first:]


def cost(gap: pl.Expr, distance: int) -> pl.Expr:
    """An allele's seconds for each strand and network, from its gap to any allele before it."""
    positions = pl.min_horizontal(gap, PASS_COST + 2 * distance) + CONE_COST + distance
    return positions * SECONDS_A_POSITION
