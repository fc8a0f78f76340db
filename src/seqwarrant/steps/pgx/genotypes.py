"""Each sample's genotype at each defining position, from all the records that bear on it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from seqwarrant.genome.vcf import NO_ALLELE
from seqwarrant.spec.errors import UserError
from seqwarrant.steps.pgx.definitions import Site
from seqwarrant.steps.pgx.edits import DELETED, UNDEFINED, UNKNOWN, Contig, Edit
from seqwarrant.steps.pgx.records import Record

# RefCall is DeepVariant's word for a candidate that it found to be reference.
_PASSED = {"PASS", ".", "RefCall"}
_MOST_RECORDS = 4  # With variants, at one site. Their phasings are all tried.


class Genotype(NamedTuple):
    alleles: tuple[str, ...] = ()  # Empty where it is missing.
    phase: str | None = None  # Its phase set: "" for the unnamed one, None for unphased.
    doubt: str | None = None


class _Call(NamedTuple):
    alleles: tuple[int | None, ...]
    phase: str | None
    passed: bool


class _Bearing(NamedTuple):
    """What one record has to say about one site."""

    edits: list[frozenset[Edit]]  # Those of each allele that touch the site.
    star: int | None  # The number of the allele `*`.
    covers: frozenset[int]  # The site's bases that it vouches for.


def genotypes(
    records: Sequence[Record],
    contigs: Mapping[str, Contig],
    samples: int,
    absent_is_reference: bool,
    path: Path,
) -> dict[Site, list[Genotype]]:
    found: dict[Site, list[tuple[_Bearing, list[_Call]]]] = defaultdict(list)
    for record in records:
        contig = contigs[record.chrom]
        calls = _calls(record, path)
        edits = [frozenset[Edit](), *(_edits(record, alt, contig) for alt in record.alts)]
        for site in contig.sites:
            if site.pos <= record.end and record.pos <= site.reach + 1:
                touching = [frozenset(e for e in each if contig.touches(e, site)) for each in edits]
                if bearing := _bearing(record, site, touching):
                    found[site].append((bearing, calls))
    return {
        site: _at_site(site, contig, found[site], samples, absent_is_reference)
        for contig in contigs.values()
        for site in contig.sites
    }


def _calls(record: Record, path: Path) -> list[_Call]:
    @cache
    def parse(gt: str, phase: str, passed: bool, unseen: bool) -> _Call:
        numbers = re.split("[/|]", gt.lstrip("/|"))
        if not all(n == "." or (n.isdecimal() and int(n) <= len(record.alts)) for n in numbers):
            raise UserError(
                f"{path}: the genotype {gt[:20]!r} at {record.chrom}:{record.pos} names an allele "
                "that the record lacks. Mend that line."
            )
        alleles = tuple(None if number == "." else int(number) for number in numbers)
        if len(alleles) > 2 or (unseen and not any(alleles)):
            alleles = (None, None)
        return _Call(alleles, phase.strip(".") if "|" in gt else None, passed)

    calls, passed = [], record.filter in _PASSED and not record.wrong_ref
    for cell in record.cells:
        fields = dict(zip(record.format, cell.split(":"), strict=False))
        # GATK writes 0/0 where it has no reads.
        unseen = "0" in (fields.get("DP"), fields.get("MIN_DP"), fields.get("GQ"))
        kept = passed and fields.get("FT", ".") in _PASSED
        calls.append(parse(fields.get("GT") or ".", fields.get("PS", ""), kept, unseen))
    return calls


def _edits(record: Record, alt: str, contig: Contig) -> frozenset[Edit]:
    if alt.isalpha():
        return contig.edits(record.pos, record.ref, alt)
    if alt.startswith(("<DEL", "<CN0")):
        return frozenset([Edit(record.pos + 1, record.end + 1, "")])
    return frozenset()


def _bearing(record: Record, site: Site, edits: list[frozenset[Edit]]) -> _Bearing | None:
    whole = frozenset(range(site.pos, site.reach + 1))
    span = frozenset(at for at in whole if record.pos <= at <= record.end)
    if not all(alt.isalpha() or alt in (*NO_ALLELE, DELETED) for alt in record.alts):
        # A structural variant can take bases away, but says nothing of those that it leaves.
        return _Bearing(edits, None, frozenset()) if any(edits) else None
    if any(edits) or (record.pos == site.pos and record.end < record.pos + len(record.ref)):
        # A lone base change at an indel's anchor does not say that the indel is absent.
        speaks = any(edits) or not site.is_indel or not any(alt.isalpha() for alt in record.alts)
        span = whole if speaks else span
    elif all(alt.isalpha() and len(alt) != len(record.ref) for alt in record.alts):
        return None
    if not span:
        return None
    for number, alt in enumerate(record.alts, 1):
        if alt in NO_ALLELE:  # Called, it is some allele that the caller could not name.
            edits[number] = frozenset([Edit(site.pos, site.pos + 1, UNDEFINED)])
    star = record.alts.index(DELETED) + 1 if DELETED in record.alts else None
    return _Bearing(edits, star, span)


def _at_site(
    site: Site,
    contig: Contig,
    found: list[tuple[_Bearing, list[_Call]]],
    samples: int,
    absent_is_reference: bool,
) -> list[Genotype]:
    @cache
    def genotype(calls: tuple[_Call, ...]) -> Genotype:
        said = [(bearing, call) for (bearing, _), call in zip(found, calls, strict=True)]
        return _genotype(site, contig, said, absent_is_reference)

    return [genotype(tuple(calls[sample] for _, calls in found)) for sample in range(samples)]


def _genotype(
    site: Site, contig: Contig, said: list[tuple[_Bearing, _Call]], absent_is_reference: bool
) -> Genotype:
    # A record's edits on each strand, None for a strand that is not called, and its phase.
    carried: dict[tuple[frozenset[Edit] | None, ...], str | None] = {}
    covered: set[int] = set()
    ploidy, stars, unsure, withheld, rejected = 0, 0, False, False, False
    for bearing, call in said:
        strands = tuple(None if n is None else bearing.edits[n] for n in call.alleles)
        if not call.passed:
            rejected |= any(strands)
            unsure |= bool(bearing.covers)
        elif any(strands):
            carried[strands] = call.phase
        elif None in strands:
            unsure |= bool(bearing.covers)
            named = (edit.bases != UNDEFINED for edits in bearing.edits for edit in edits)
            withheld |= bool(bearing.covers) and any(named)
        else:
            covered |= bearing.covers
            ploidy = max(ploidy, len(strands))
        if call.passed and bearing.star:
            stars = max(stars, call.alleles.count(bearing.star))
    doubt = f"A variant at {site} failed its filter or has the wrong REF." if rejected else None
    if len(carried) > _MOST_RECORDS:
        return Genotype(doubt=f"The records at {site} contradict each other.")
    if carried:
        alleles, phase = _joined(site, contig, carried)
    elif rejected or withheld:
        return Genotype(doubt=doubt)
    elif len(covered) > site.reach - site.pos:
        alleles, phase = (site.ref,) * ploidy, None
    elif absent_is_reference and not unsure:
        alleles, phase = (site.ref,) * (ploidy or 2), None
    else:
        return Genotype()
    # `*` points to a deletion upstream. With no record of one, the base is lost all the same.
    if stars > alleles.count(DELETED) and not contig.under_named_deletion(site):
        for _ in range(min(stars - alleles.count(DELETED), alleles.count(site.ref))):
            at = alleles.index(site.ref)
            alleles = (*alleles[:at], DELETED, *alleles[at + 1 :])
    return Genotype(alleles, phase, doubt)


def _joined(
    site: Site, contig: Contig, carried: dict[tuple[frozenset[Edit] | None, ...], str | None]
) -> tuple[tuple[str, ...], str | None]:
    """One genotype from a split record's parts, phased so that the most alleles are defined."""
    ploidy = max(map(len, carried))
    phases = set(carried.values())
    phase = phases.pop() if len(phases) == 1 else None
    parts = [(*strands, None)[:ploidy] for strands in carried]
    turns = [[part] if phase is not None else [part, part[::-1]] for part in parts]
    options = [
        tuple(
            contig.allele(site, [edit for edits in strand for edit in edits or ()])
            if any(edits is not None for edits in strand)
            else UNKNOWN
            for strand in zip(*turned, strict=True)
        )
        for turned in product(*turns)
    ]
    defined = {site.ref, *site.alts}
    best = max(
        options, key=lambda o: (sum(a in defined for a in o), sum(a in site.alts for a in o))
    )
    return best, phase
