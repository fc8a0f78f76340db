"""The named alleles that explain one gene's genotypes.

Pairs of alleles are tested against each phase set in turn. Phasings are never listed, so the cost
grows with the number of heterozygous sites, and not with 2 to that power.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations_with_replacement, product
from typing import NamedTuple

from seqwarrant.steps.pgx.definitions import Allele, Gene
from seqwarrant.steps.pgx.edits import DELETED, UNKNOWN
from seqwarrant.steps.pgx.genotypes import Genotype

UNNAMED = "Unknown"
_MOST_PHASE_SETS = 6  # 32 diplotypes. A list of the alleles says more than a longer one would.

Strand = tuple[str, ...]  # Its alleles: one, but for genes whose variants are named one by one.
Diplotype = tuple[Strand, ...]


class Observed(NamedTuple):
    variants: Mapping[int, Genotype]  # By site, wherever an allele is not REF.
    missing: frozenset[int]
    ploidy: int

    def phase_sets(self) -> list[list[int]]:
        """The heterozygous sites. An unphased one stands alone."""
        sets = defaultdict(list)
        for index, genotype in self.variants.items():
            if len(set(genotype.alleles)) > 1:
                sets[index if genotype.phase is None else genotype.phase].append(index)
        return list(sets.values())


def spelled(diplotype: Diplotype) -> str:
    return "/".join(s[0] if len(s) == 1 else f"[{' + '.join(s)}]" for s in diplotype)


def star_alleles(gene: Gene, seen: Observed, all_candidates: bool) -> list[Diplotype]:
    """Best first. An allele scores a point for each position that defines it and was seen."""

    def accepts(allele: Allele, index: int, base: str) -> bool:
        return base in allele.bases.get(index, (gene.sites[index].ref,))

    possible = [
        allele
        for allele in gene.alleles
        if allele.variants - seen.missing <= seen.variants.keys()
        and not allele.bases.keys() <= seen.missing
        and all(any(accepts(allele, i, b) for b in g.alleles) for i, g in seen.variants.items())
    ]
    phase_sets = seen.phase_sets()
    scores: dict[Diplotype, int] = {}
    for pair in combinations_with_replacement(possible, seen.ploidy):
        # For each of the pair, the sites where it can hold a variant.
        held = [set(seen.variants).difference(*phase_sets) for _ in pair]
        for sites in phase_sets:
            fitting = [
                turn
                for turn in ((0, 1), (1, 0))
                if all(
                    accepts(allele, index, seen.variants[index].alleles[strand])
                    for index in sites
                    for allele, strand in zip(pair, turn, strict=True)
                )
            ]
            if not fitting:
                break
            for turn, index, side in product(fitting, sites, (0, 1)):
                if seen.variants[index].alleles[turn[side]] != gene.sites[index].ref:
                    held[side].add(index)
        else:
            # A position that accepts several bases scores only for a variant.
            score = sum(
                index not in seen.missing and (len(bases) == 1 or index in sites)
                for allele, sites in zip(pair, held, strict=True)
                for index, bases in allele.bases.items()
            )
            diplotype = _ordered(gene, ((allele.name,) for allele in pair))
            scores[diplotype] = max(score, scores.get(diplotype, 0))
    best = max(scores.values(), default=0)
    kept = [diplotype for diplotype in scores if all_candidates or scores[diplotype] == best]
    return sorted(kept, key=lambda each: (-scores[each], _natural(spelled(each))))


def combined(gene: Gene, seen: Observed) -> list[Diplotype]:
    """For a gene whose variants are named one by one. Empty where too little is phased."""
    phase_sets = seen.phase_sets()
    named_sets = any(genotype.phase for genotype in seen.variants.values())
    if len(phase_sets) > (_MOST_PHASE_SETS if named_sets else 1):
        return []
    found = set()
    for turns in product((0, 1), repeat=len(phase_sets[1:])):
        turned = {i for sites, t in zip(phase_sets[1:], turns, strict=True) if t for i in sites}
        strands = (
            [(i, g.alleles[side ^ (i in turned)]) for i, g in seen.variants.items()]
            for side in range(seen.ploidy)
        )
        found.add(_ordered(gene, (_names(gene, seen, s) or (gene.reference,) for s in strands)))
    return sorted(found, key=lambda each: [_rank(gene, strand) for strand in each])


def listed(gene: Gene, seen: Observed) -> Strand:
    """The alleles of both strands together, two at least. A homozygous one stands twice."""
    bases = [(index, base) for index, each in seen.variants.items() for base in each.alleles]
    names = _names(gene, seen, bases)
    return (gene.reference,) * (2 - len(names)) + names


def _names(gene: Gene, seen: Observed, bases: list[tuple[int, str]]) -> Strand:
    """An allele of several variants, such as HapB3, goes before those of its parts."""
    left = Counter(bases)
    names = [UNNAMED for _, base in bases if base in (DELETED, UNKNOWN)]
    possible = [
        ([(index, min(allele.bases[index])) for index in allele.variants - seen.missing], allele)
        for allele in gene.alleles
        if not allele.variants.isdisjoint(seen.variants)
    ]
    for needed, allele in sorted(possible, key=lambda p: (-len(p[0]), len(p[1].variants))):
        copies = min(left[base] for base in needed)
        names += [allele.name] * copies
        left.subtract(needed * copies)
    return tuple(sorted(names, key=_natural))


def _ordered(gene: Gene, strands: Iterable[Strand]) -> Diplotype:
    return tuple(sorted(strands, key=lambda strand: _rank(gene, strand)))


def _rank(gene: Gene, strand: Strand) -> tuple[bool, bool, str]:
    """Star alleles go by number. Elsewhere the reference is first, and combinations last."""
    first = strand == (gene.reference,) and not gene.reference.startswith("*")
    return not first, len(strand) > 1, _natural(" ".join(strand))


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(9), name)
