"""What an ALT does to the defining positions, however it is spelled, with no reference at hand.

The definitions give the bases that are needed: each site's REF, and each indel's repeat.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from seqwarrant.genome.alleles import shared_length
from seqwarrant.steps.pgx.definitions import Site

DELETED = "*"
UNKNOWN = "."
UNDEFINED = "?"


class Edit(NamedTuple):
    """The bases from `start` up to `stop` become `bases`."""

    start: int
    stop: int
    bases: str

    @property
    def is_substitution(self) -> bool:
        return self.stop - self.start == len(self.bases) == 1


class Contig:
    """The sites of one chromosome."""

    def __init__(self, sites: Iterable[Site]) -> None:
        self.sites = sorted(sites)
        self.stated = {s.pos + at: base for s in self.sites for at, base in enumerate(s.ref)}
        self._bases = dict(self.stated)
        for site in self.sites:
            if site.is_indel:
                unit = site.ref[1:] or min(site.alts, key=len)[1:]
                for at in range(site.reach - site.pos):
                    self._bases.setdefault(site.pos + 1 + at, unit[at % len(unit)])
        self._alts = {
            site: {self.edits(site.pos, site.ref, alt): alt for alt in site.alts}
            for site in self.sites
        }
        self._defined = {edit for alts in self._alts.values() for edits in alts for edit in edits}

    def edits(self, pos: int, ref: str, alt: str) -> frozenset[Edit]:
        """One for each changed base of a site, or one indel, as far left as it is known to go."""
        if len(ref) == len(alt):
            pairs = (p for p in enumerate(zip(ref, alt, strict=True), pos) if p[0] in self.stated)
            return frozenset(Edit(at, at + 1, new) for at, (old, new) in pairs if old != new)
        tail = shared_length(ref[::-1], alt[::-1])
        ref, alt = ref[: len(ref) - tail], alt[: len(alt) - tail]
        head = shared_length(ref, alt)
        own = dict(enumerate(ref[:head], pos))
        start, ref, alt = pos + head, ref[head:], alt[head:]
        while not (ref and alt):
            before = own.get(start - 1) or self._bases.get(start - 1)
            if before != (ref or alt)[-1]:
                break
            start -= 1
            ref, alt = (before + ref)[:-1], (before + alt)[:-1]
        return frozenset([Edit(start, start + len(ref), alt)])

    def touches(self, edit: Edit, site: Site) -> bool:
        if edit.is_substitution:
            return not site.is_indel and site.pos <= edit.start <= site.reach
        if edit in self._defined:
            # A named deletion leaves the other sites under it blank, which means reference.
            return frozenset([edit]) in self._alts[site]
        if site.is_indel:
            last = max(edit.start, edit.stop - 1)
            return site.pos < last and edit.start <= max(site.reach, site.pos + 1)
        return max(site.pos, edit.start) < min(site.reach + 1, edit.stop)

    def under_named_deletion(self, site: Site) -> bool:
        return any(
            len(other.ref) > min(map(len, other.alts)) and other.pos < site.pos <= other.reach
            for other in self.sites
        )

    def allele(self, site: Site, edits: Collection[Edit]) -> str:
        """What a strand has at a site, given its edits that touch it."""
        if not edits:
            return site.ref
        if alt := self._alts[site].get(frozenset(edits)):
            return alt
        lost = any(edit.stop - edit.start > len(edit.bases) for edit in edits)
        return DELETED if lost else UNDEFINED
