"""What an allele does to one transcript, in Sequence Ontology's terms."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from seqwarrant.genome.alleles import is_sequence, reverse_complement, shared_length
from seqwarrant.genome.contigs import MITOCHONDRION, plain_name
from seqwarrant.genome.proteins import Change, CodingSequence
from seqwarrant.genome.reference import Reference

# The most severe first.
TERMS = {
    "high": (
        "transcript_ablation",
        "splice_acceptor_variant",
        "splice_donor_variant",
        "stop_gained",
        "frameshift_variant",
        "stop_lost",
        "start_lost",
        "transcript_amplification",
    ),
    "moderate": ("inframe_insertion", "inframe_deletion", "missense_variant"),
    "low": (
        "splice_region_variant",
        "start_retained_variant",
        "stop_retained_variant",
        "synonymous_variant",
    ),
    "modifier": (
        "coding_sequence_variant",
        "5_prime_UTR_variant",
        "3_prime_UTR_variant",
        "non_coding_transcript_exon_variant",
        "intron_variant",
        "upstream_transcript_variant",
        "downstream_transcript_variant",
        "gene_variant",
    ),
}
IMPACTS = list(TERMS)
SPLICE_REGION = 8  # Bases into the intron. It reaches 3 into the exon.
_SEVERITY = {term: index for index, terms in enumerate(TERMS.values()) for term in terms}
_MAX_SHIFT = 200
_MAX_SHIFTED_INSERTION = 10_000  # It is translated again at each place.


class Effect(NamedTuple):
    consequence: str
    impact: str
    protein_change: str | None


class _Edit(NamedTuple):
    """`inserted` takes the place of bases `start` to `end`, counted from 0, on the plus strand."""

    start: int
    end: int
    inserted: str

    def touches(self, start: int, end: int) -> bool:
        """An insertion touches a span only between two of its bases."""
        return start < end and self.start < end and self.end > start


class Transcript:
    """The chosen transcript of one row of the genes table."""

    def __init__(self, gene: Mapping[str, Any], reference: Reference) -> None:
        self._reference, self._chrom = reference, gene["chrom"]
        self._forward, self._phases = gene["strand"] == "+", gene["cds_phases"]
        self._exons, self._coding = (
            [(s - 1, e) for s, e in zip(gene[f"{part}_starts"], gene[f"{part}_ends"], strict=True)]
            for part in ("exon", "cds")
        )
        self._introns = [(left[1], right[0]) for left, right in pairwise(self._exons)]
        self._start: int = self._exons[0][0]
        self._end: int = self._exons[-1][1]

    def effect(self, pos: int, ref: str, alt: str, end: int) -> Effect:
        """Of a normalised allele."""
        if is_sequence(alt):
            # The molecule is the same wherever in a repeat an indel is put, so a splice site or a
            # start codon that survives in one place is intact. Ties go to the 3' end, as in HGVS.
            changes = [self._change(edit) for edit in self._placements(pos, ref, alt)]
            ordered = reversed(changes) if self._forward else changes
            terms, protein = max(ordered, key=_mildness)
        else:
            # POS is the base before a deletion, so with no END what it removes is not known.
            kind = alt if end > pos or alt == "*" else ""
            terms, protein = self._structural(_Edit(min(pos, end - 1), end, ""), kind), None
        named = "&".join(term for term in _SEVERITY if term in terms)
        return Effect(named, IMPACTS[_severity(terms)], protein)

    def protein(self) -> str:
        return self._sequence.protein()

    def _placements(self, pos: int, ref: str, alt: str) -> Iterator[_Edit]:
        shared = shared_length(ref, alt)
        start, end, inserted = pos - 1 + shared, pos - 1 + len(ref), alt[shared:]
        yield _Edit(start, end, inserted)
        if (inserted and start < end) or len(inserted) > _MAX_SHIFTED_INSERTION:
            return
        moving = inserted or ref[shared:]
        for shift, base in enumerate(self._reference.fetch(self._chrom, end, end + _MAX_SHIFT), 1):
            if base != moving[0]:
                return
            moving = moving[1:] + base
            yield _Edit(start + shift, end + shift, moving if inserted else "")

    def _structural(self, span: _Edit, alt: str) -> set[str]:
        if alt.startswith("<DEL") or alt == "<CN0>":
            return self._change(span)[0]
        if alt.startswith("<DUP") and self._covered_by(span):
            return {"transcript_amplification"}
        # `*` stands for a deletion that has a row of its own.
        coding = alt != "*" and any(span.touches(*part) for part in self._coding)
        return {"coding_sequence_variant" if coding else "gene_variant"}

    def _covered_by(self, edit: _Edit) -> bool:
        return edit.start <= self._start and edit.end >= self._end

    def _change(self, edit: _Edit) -> Change:
        if self._covered_by(edit):
            return {"transcript_ablation"}, None
        if not edit.touches(self._start, self._end):
            upstream = (edit.start <= self._start) == self._forward
            return {f"{'up' if upstream else 'down'}stream_transcript_variant"}, None
        terms, protein = self._exonic(edit)
        return terms | set(self._intronic(edit)), protein

    def _intronic(self, edit: _Edit) -> Iterator[str]:
        left, right = ("donor", "acceptor") if self._forward else ("acceptor", "donor")
        for start, end in self._introns:
            if not edit.touches(start - 3, end + 3):
                continue
            for site, first, region in (
                (left, start, (start - 3, start + SPLICE_REGION)),
                (right, end - 2, (end - SPLICE_REGION, end + 3)),
            ):
                if edit.touches(first, first + 2):
                    yield f"splice_{site}_variant"
                elif edit.touches(*region):
                    yield "splice_region_variant"
            if edit.touches(start + 2, end - 2):
                yield "intron_variant"

    def _exonic(self, edit: _Edit) -> Change:
        # Bases inserted between an exon and its intron end up in the exon.
        margin = edit.start == edit.end
        exons = [(s, e) for s, e in self._exons if edit.touches(s - margin, e + margin)]
        if not exons:
            return set(), None
        if not self._coding:
            return {"non_coding_transcript_exon_variant"}, None
        low, high = self._coding[0][0], self._coding[-1][1]
        left, right = "53" if self._forward else "35"
        terms = set()
        if edit.start < low + margin and exons[0][0] < low:
            terms.add(f"{left}_prime_UTR_variant")
        if edit.end > high - margin and exons[-1][1] > high:
            terms.add(f"{right}_prime_UTR_variant")
        start, end = sorted(map(self._offset, (edit.start, edit.end)))
        length = sum(e - s for s, e in self._coding)
        if not edit.touches(low, high) or (start == end and not margin):
            return terms, None
        if end - start == edit.end - edit.start:
            return self._sequence.change(start, end, self._oriented(edit.inserted))
        # It runs out of the coding sequence, so what would be translated is not known.
        lost = {
            "start_lost": self._sequence.has_start and start < 3,
            "stop_lost": self._sequence.has_stop and end > length - 3,
        }
        return terms | ({term for term in lost if lost[term]} or {"coding_sequence_variant"}), None

    def _offset(self, position: int) -> int:
        """How many coding bases are read before this point."""
        if self._forward:
            return sum(max(0, min(position, end) - start) for start, end in self._coding)
        return sum(max(0, end - max(position, start)) for start, end in self._coding)

    def _oriented(self, bases: str) -> str:
        return bases if self._forward else reverse_complement(bases)

    @cached_property
    def _sequence(self) -> CodingSequence:
        def fetch(start: int, end: int) -> str:
            return self._reference.fetch(self._chrom, start, end)

        low, high = self._coding[0][0], self._coding[-1][1]
        return CodingSequence(
            self._oriented("".join(fetch(s, e).ljust(e - s, "N") for s, e in self._coding)),
            self._phases[0 if self._forward else -1],
            self._oriented(fetch(high, high + 3) if self._forward else fetch(low - 3, low)),
            plain_name(self._chrom) == MITOCHONDRION,
        )


def _mildness(change: Change) -> tuple[int, bool]:
    terms = change[0]
    return _severity(terms), terms.isdisjoint({"splice_acceptor_variant", "splice_donor_variant"})


def _severity(terms: set[str]) -> int:
    """The place in IMPACTS of the most severe."""
    return min(_SEVERITY[term] for term in terms)
