"""Comparing fingerprints, only where both samples carry an allele: no call is not a reference call.

There, one person's genotypes nearly always agree, and even siblings' differ about one time in five.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seqwarrant.spec.identity import Fingerprint, Flag, Pair

MIN_SITES = 50
SAME, DIFFERENT = 0.95, 0.9
MIN_OVERLAP = 0.9  # Of the smaller fingerprint.
MIN_MEGABASES = 20  # Over fewer, two people can have the same two haplotypes.
MIN_OF_EACH = 0.1  # Heterozygous and homozygous. Relatives' rare alleles are all the former.
LISTED = 10


class Compared(NamedTuple):
    others: int  # Those with which the sample shares enough sites.
    pairs: list[Pair]
    flags: list[Flag]


def compare(prints: Sequence[Fingerprint], people: Sequence[Hashable]) -> Iterator[Compared]:
    """Each sample against the rest. `people` is equal where the sheet says that two are one."""
    numbers: dict[Hashable, int] = {}
    person = np.array([numbers.setdefault(who, len(numbers)) for who in people])
    sizes = np.array([len(each.heterozygous) + len(each.homozygous) for each in prints])
    broad = np.array([each.megabases >= MIN_MEGABASES for each in prints])
    for at, (sites, heterozygous, homozygous) in enumerate(_tallies(prints)):
        other = np.arange(len(prints)) != at
        enough, linked = other & (sites >= MIN_SITES), other & (person == person[at])
        share = (heterozygous + homozygous) / np.maximum(sites, 1)
        # An exome lacks most of its genome's calls, so varied genotypes stand in for overlap.
        varied = broad & broad[at] & (np.minimum(heterozygous, homozygous) >= MIN_OF_EACH * sites)
        overlap = sites >= MIN_OVERLAP * np.minimum(sizes, sizes[at])
        same = enough & (share >= SAME) & (overlap | varied)
        different = enough & (share < DIFFERENT)
        verdicts = np.select([same, different, enough], [0, 1, 2], 3)
        duplicates, swaps = np.flatnonzero(same & ~linked), np.flatnonzero(different & linked)
        # One flag of a kind names the sample, and keeps the flags as few as the samples.
        doubted = [*duplicates[:1], *swaps[:1]]
        listed = dict.fromkeys([*doubted, *np.flatnonzero(same | linked)[:LISTED]])
        pairs = {
            to: Pair(
                sample=prints[to].sample,
                sites=int(sites[to]),
                concordance=round(float(share[to]), 4) if enough[to] else None,
                verdict=("same person", "different people", "unclear", "too few sites")[
                    verdicts[to]
                ],
                same_subject=bool(linked[to]),
            )
            for to in listed
        }
        flags = [_flag(prints[at].sample, pairs[to], broad[at] & broad[to]) for to in doubted]
        yield Compared(int(enough.sum()), list(pairs.values()), flags)


def _tallies(prints: Sequence[Fingerprint]) -> Iterator[NDArray[np.int64]]:
    """For each sample, (3, samples): sites shared; those where both have one copy; both two."""
    carried = [
        [np.array(sites, np.int64) for sites in (each.heterozygous, each.homozygous)]
        for each in prints
    ]
    every = np.concatenate([np.empty(0, np.int64), *(part for both in carried for part in both)])
    known, carriers = np.unique(every, return_counts=True)
    known = known[carriers > 1]
    rows = [[_places(known, sites) for sites in both] for both in carried]
    copies = np.zeros((len(known), len(prints)), np.uint8)
    for column, (one, two) in enumerate(rows):
        copies[one, column], copies[two, column] = 1, 2
    for one, two in rows:
        first, second = copies[one], copies[two]
        held = (first > 0, second > 0, first == 1, second == 2)
        a, b, heterozygous, homozygous = (each.sum(0, np.uint16) for each in held)
        yield np.array([a + b, heterozygous, homozygous], np.int64)


def _places(known: NDArray[np.int64], sites: NDArray[np.int64]) -> NDArray[np.intp]:
    places = known.searchsorted(sites)
    return np.extract(places != known.searchsorted(sites, "right"), places)


def _flag(sample: str, pair: Pair, broad: bool) -> Flag:
    samples = tuple(sorted([sample, pair.sample]))
    agree = f"genotypes agree at {pair.concordance:.0%} of {pair.sites:,} shared sites"
    if pair.same_subject:
        return Flag(kind="swap", samples=samples, reason=f"They share a subject, but {agree}.")
    caveat = "" if broad else " The sites span little of the genome, so two people can match."
    reason = f"They share no subject, but {agree}.{caveat}"
    return Flag(kind="duplicate", samples=samples, reason=reason)
