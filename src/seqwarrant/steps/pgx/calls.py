"""One gene of one sample: its call, its phenotypes, and each reason to doubt them."""

from collections.abc import Sequence
from typing import NamedTuple

from seqwarrant.spec.pgx import NO_RESULT, CallStatus, GeneCall
from seqwarrant.steps.pgx import diplotypes
from seqwarrant.steps.pgx.definitions import NEEDS_COPY_NUMBER, Gene
from seqwarrant.steps.pgx.diplotypes import Diplotype, Observed, spelled
from seqwarrant.steps.pgx.edits import DELETED, UNDEFINED, UNKNOWN
from seqwarrant.steps.pgx.genotypes import Genotype
from seqwarrant.steps.pgx.phenotypes import Phenotype, Phenotypes

# A no-call would hide a dangerous allele on the other strand, so an undefined base is passed over.
_LENIENT = {"CACNA1S", "DPYD", "G6PD", "NUDT15", "RYR1", "TPMT"}
# Their variants are named one by one, and the worst on a strand decides its function.
_BY_VARIANT = {"DPYD", "RYR1"}
# The variant that gives a phenotype alone when nothing matches, and the allele that it stands for.
_FALLBACKS = {"SLCO1B1": ("rs4149056", "*5")}
_ODD = {
    UNDEFINED: "An allele at {} is not in the definitions.",
    DELETED: "A deletion that is not in the definitions covers {}.",
    UNKNOWN: "Only one allele at {} was called.",
}


class Finding(NamedTuple):
    call: GeneCall
    keys: tuple[str, ...]  # For CPIC's tables: one for each phenotype that is possible.


class _Match(NamedTuple):
    status: CallStatus
    names: list[str]
    pairs: list[Sequence[str]]  # The alleles that decide each candidate's phenotype.


def call_gene(
    gene: Gene,
    table: Phenotypes | None,
    genotypes: Sequence[Genotype],
    all_candidates: bool,
    by_bcftools: bool,
    doubts: Sequence[str],
) -> Finding:
    """`genotypes` has one for each site, and `doubts` are those of the whole file."""
    notes = [*doubts, *(genotype.doubt for genotype in genotypes if genotype.doubt)]
    seen = _observed(gene, genotypes, notes)
    if len(seen.missing) == len(gene.sites):
        match = _Match("no data", [], [])
    elif lacking := sorted(seen.missing & gene.required):
        notes.append(f"A call needs {', '.join(str(gene.sites[index]) for index in lacking)}.")
        match = _Match("no call", [], [])
    elif gene.name in _BY_VARIANT:
        match = _by_variant(gene, table, seen, notes)
    else:
        match = _by_star(gene, seen, all_candidates, notes)
    if match.pairs:
        if seen.missing:
            notes.append(
                f"Missing positions ({len(seen.missing)} of {len(gene.sites)}) may hide an allele."
            )
        indels = [str(gene.sites[index]) for index in seen.variants if gene.sites[index].is_indel]
        if by_bcftools and indels:
            notes.append(f"It rests on an indel called by bcftools, at {', '.join(indels)}.")
        if gene.name == NEEDS_COPY_NUMBER:
            notes.append("Copy number and hybrid genes were not seen, so CPIC is not quoted.")
    found = _phenotypes(gene, table, match, notes)
    call = GeneCall(
        gene=gene.name,
        status=match.status,
        diplotypes=tuple(match.names),
        phenotypes=tuple(sorted({each.name for each in found})) if match.pairs else (NO_RESULT,),
        activity_scores=tuple(sorted({each.activity for each in found if each.activity})),
        uncertainty=tuple(dict.fromkeys(notes)),
        positions=len(gene.sites),
        missing_positions=tuple(str(gene.sites[index]) for index in sorted(seen.missing)),
        phenotype_version=table.version if table else None,
    )
    keys = () if gene.name == NEEDS_COPY_NUMBER else sorted({each.key for each in found})
    return Finding(call, tuple(keys))


def _observed(gene: Gene, genotypes: Sequence[Genotype], notes: list[str]) -> Observed:
    on_x = gene.sites[0].chrom == "chrX"
    # Some callers write a man's X as 0/0 where it is reference, and as 1 where it is not.
    haploid = (
        on_x
        and any(len(genotype.alleles) == 1 for genotype in genotypes)
        and all(len(set(genotype.alleles)) < 2 for genotype in genotypes)
    )
    ploidy = 1 if haploid else 2
    variants, missing = {}, set()
    for index, (site, genotype) in enumerate(zip(gene.sites, genotypes, strict=True)):
        alleles = genotype.alleles
        if alleles.count(site.ref) == len(alleles):
            if len(alleles) < (1 if on_x else 2):
                missing.add(index)
            continue
        alleles = (*alleles, UNKNOWN)[:ploidy]
        notes += [_ODD[allele].format(site) for allele in alleles if allele in _ODD]
        if gene.name in _LENIENT and UNDEFINED in alleles:
            notes.append("The undefined allele was taken as reference.")
            alleles = tuple(site.ref if allele == UNDEFINED else allele for allele in alleles)
        if set(alleles) != {site.ref}:
            variants[index] = genotype._replace(alleles=alleles)
    return Observed(variants, frozenset(missing), ploidy)


def _by_star(gene: Gene, seen: Observed, all_candidates: bool, notes: list[str]) -> _Match:
    # Where a table settles unphased genotypes, frequency decides and the score does not.
    priorities = gene.priorities if len(seen.phase_sets()) > 1 else ()
    candidates = diplotypes.star_alleles(gene, seen, all_candidates or bool(priorities))
    found = {spelled(each): each for each in candidates}
    for tied, pick in priorities:
        if tied <= found.keys():
            others = ", ".join(name for name in found if name != pick)
            notes.append(f"It is the most frequent of its unphased candidates. Also: {others}.")
            found = {pick: found[pick]}
            break
    if found:
        pairs: list[Sequence[str]] = [[s[0] for s in each] for each in found.values()]
        return _Match("ambiguous" if len(found) > 1 else "called", list(found), pairs)
    notes.append("No pair of named alleles explains the genotypes.")
    rsid, name = _FALLBACKS.get(gene.name, ("", ""))
    for index, site in enumerate(gene.sites):
        if site.rsid == rsid and index not in seen.missing:
            bases = seen.variants[index].alleles if index in seen.variants else (site.ref,) * 2
            if _ODD.keys().isdisjoint(bases):
                notes.append(f"The phenotype rests on {rsid} alone.")
                pair = [gene.reference if base == site.ref else name for base in bases]
                return _Match("no call", [], [pair])
    return _Match("no call", [], [])


def _by_variant(gene: Gene, table: Phenotypes | None, seen: Observed, notes: list[str]) -> _Match:
    def severity(allele: str) -> float:
        return table.severity(allele) if table else 0

    def deciding(diplotype: Diplotype) -> list[str]:
        return [min(strand, key=severity) for strand in diplotype]

    found = diplotypes.combined(gene, seen)
    alleles = diplotypes.listed(gene, seen)
    named = {index for each in gene.alleles if each.name in alleles for index in each.variants}
    for index in sorted(seen.variants.keys() - named):
        if _ODD.keys().isdisjoint(seen.variants[index].alleles):
            notes.append(f"The variant at {gene.sites[index]} names no allele by itself.")
    if len(found) == 1:
        return _Match("called", [spelled(found[0])], [deciding(found[0])])
    if gene.reference not in alleles:
        notes.append("The variants are not all phased. The phenotype is that of the worst phasing.")
    if not found:
        return _Match("allele list", list(alleles), [sorted(alleles, key=severity)[:2]])
    worst = min(map(deciding, found), key=lambda pair: sum(map(severity, pair)))
    return _Match("ambiguous", list(map(spelled, found)), [worst])


def _phenotypes(
    gene: Gene, table: Phenotypes | None, match: _Match, notes: list[str]
) -> list[Phenotype]:
    if table is None:
        return []
    alleles = {allele for pair in match.pairs for allele in pair}
    if lacking := sorted(alleles - table.functions.keys()):
        notes.append(f"The phenotype table lacks {', '.join(lacking)}.")
    if table.version != gene.version and alleles - {gene.reference}:
        notes.append(f"The phenotype table ({table.version}) is not of the definitions' version.")
    return [table.of(pair) for pair in match.pairs]
