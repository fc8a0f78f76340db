"""Linkage disequilibrium. A sample is one bit of an integer, so each sum is one exact count."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

HAPLOTYPES, DOSAGES = "haplotypes", "dosages"
_MISSING = ord(".") - ord("0")


class Carriers(NamedTuple):
    """Of one ALT. Every other allele of its site counts as not it."""

    first: int  # The samples whose first haplotype has it.
    second: int  # A haploid sample's is its first again.
    called: int
    diploid: int
    phased: bool


def carriers(cells: bytes, samples: int, alts: int, phase_sets: bool = False) -> list[Carriers]:
    """For each ALT, from a record's tab-separated samples. ValueError where they are faulty.

    A half-missing genotype is missing. Phase that holds only within sets is not used.
    """
    if b":" in cells:
        cells = re.sub(rb":[^\t]*", b"", cells)
    if len(cells) == 4 * samples - 1 and cells[3::4] == b"\t" * (samples - 1):  # Like 0|1 each.
        codes = np.frombuffer(cells, np.int8)
        first, marks, second = codes[::4] - ord("0"), codes[1::4], codes[2::4] - ord("0")
    else:
        first, marks, second = np.array([_genotype(cell) for cell in cells.split(b"\t")]).T
    if len(first) != samples or max(first.max(), second.max()) > alts:
        raise ValueError
    called, diploid = _bits((first >= 0) & (second >= 0)), _bits(marks != 0)
    doubtful = called & _bits(first != second) & (-1 if phase_sets else _bits(marks != ord("|")))
    return [
        Carriers(_bits(first == alt), _bits(second == alt), called, diploid, not doubtful)
        for alt in range(1, alts + 1)
    ]


@cache
def _genotype(cell: bytes) -> tuple[int, int, int]:
    """Its first allele, the mark between them or 0 for a haploid, and its second."""
    if not (match := re.fullmatch(rb"(\d+|\.)(?:([/|])(\d+|\.))?", cell)):
        raise ValueError
    first, second = (_MISSING if a == b"." else int(a) for a in (match[1], match[3] or match[1]))
    return first, ord(match[2] or b"\0"), second


def _bits(truths: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(truths).tobytes())


def r_squared(a: Carriers, b: Carriers) -> tuple[float | None, str]:
    """Over the samples that both have called, and what it is of. None where one does not vary."""
    both, phased = a.called & b.called, a.phased and b.phased
    second = both & a.diploid & b.diploid if phased else both
    x, y = (a.first & both, a.second & second), (b.first & both, b.second & second)
    count = both.bit_count() + second.bit_count() * phased
    pairs = ((0, 0), (1, 1)) if phased else ((0, 0), (1, 1), (0, 1), (1, 0))

    def covariance(p: tuple[int, int], q: tuple[int, int]) -> int:
        products = sum((p[i] & q[j]).bit_count() for i, j in pairs)
        return count * products - sum(map(int.bit_count, p)) * sum(map(int.bit_count, q))

    variances = covariance(x, x) * covariance(y, y)
    r2 = covariance(x, y) ** 2 / variances if variances else None
    return r2, HAPLOTYPES if phased else DOSAGES
