"""What an edit of a coding sequence does to its protein."""

from itertools import product

from seqwarrant.genome.alleles import shared_length

_RESIDUES = "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"
_NUCLEAR = dict(zip(map("".join, product("TCAG", repeat=3)), _RESIDUES, strict=True))
_MITOCHONDRIAL = _NUCLEAR | {"TGA": "W", "ATA": "M", "AGA": "*", "AGG": "*"}  # Of vertebrates.

Change = tuple[set[str], str | None]  # Consequence terms, and the protein change.


class CodingSequence:
    """In the transcript's direction. `following` holds the few bases after it."""

    def __init__(self, bases: str, phase: int, following: str, mitochondrial: bool) -> None:
        # A CDS whose start is unknown begins inside a codon.
        self._padding = -phase % 3
        self._bases, self._following = "N" * self._padding + bases, following
        self._code = _MITOCHONDRIAL if mitochondrial else _NUCLEAR
        self._starts = ("ATG", "ATA", "ATT", "ATC", "GTG") if mitochondrial else ("ATG",)
        self.has_start = self._bases.startswith(self._starts)
        self.has_stop = len(self._bases) % 3 == 0 and self._code.get(bases[-3:]) == "*"

    def protein(self) -> str:
        """Numbered as in `change`, with X for an unknown residue and no final stop."""
        count = len(self._bases) // 3 - self.has_stop
        residues = "".join(self._residue(index)[0] for index in range(count))
        return "M" + residues[1:] if self.has_start else residues

    def change(self, start: int, end: int, inserted: str) -> Change:
        """The effect of putting `inserted` in place of bases `start` to `end`, counted from 0."""
        start, end = start + self._padding, end + self._padding
        edited = self._bases[:start] + inserted + self._bases[end:]
        growth = len(edited) - len(self._bases)
        if self.has_start and start < 3:
            if not edited.startswith(self._starts):
                return {"start_lost"}, "M1?"
            if not growth and end <= 3:
                return {"start_retained_variant"}, "M1="
        first = start // 3
        # An indel's first changed residue may lie far along a repeat.
        window = slice(first * 3, None if growth else end + -end % 3)
        old = self._translate(self._bases[window])
        new = self._translate(edited[window] + (self._following if growth % 3 else ""))
        same = shared_length(old, new)
        if "X" in new[: (len(inserted) + start % 3 + 2) // 3] + old[:1]:
            return {"frameshift_variant" if growth % 3 else "coding_sequence_variant"}, None
        if same == len(old) and (not growth or self.has_stop):
            kept = (
                "stop_retained_variant" if self._is_stop(first + same - 1) else "synonymous_variant"
            )
            return {kept}, f"{self._residue(first + same - 1 if growth else first)}="
        at = first + same
        if growth % 3:
            if new[same : same + 1] == "*":
                return {"frameshift_variant", "stop_gained"}, f"{self._residue(at)}*"
            lost = {"stop_lost"} if self._is_stop(at) else set()
            return {"frameshift_variant", *lost}, f"{self._residue(at)}fs"
        old, new = old[same:], new[same:]
        tail = shared_length(old[::-1], new[::-1])
        return self._in_frame(at, len(old) - tail, new[: len(new) - tail], growth)

    def _in_frame(self, at: int, replaced: int, new: str, growth: int) -> Change:
        terms = {"inframe_insertion" if growth > 0 else "inframe_deletion"} if growth else set()
        if new.startswith("*"):
            return terms | {"stop_gained"}, f"{self._residue(at)}*"
        if "*" in new:
            terms.add("stop_gained")
            new = new[: new.index("*") + 1]
        elif replaced and self._is_stop(at + replaced - 1):
            terms.add("stop_lost")
        terms = terms or {"missense_variant"}
        if not replaced:
            return terms, f"{self._residue(at - 1)}_{self._residue(at)}ins{new}"
        if replaced == len(new) == 1:
            return terms, f"{self._residue(at)}{new}"
        last = f"_{self._residue(at + replaced - 1)}" if replaced > 1 else ""
        return terms, f"{self._residue(at)}{last}del{new and f'ins{new}'}"

    def _translate(self, bases: str) -> str:
        return "".join(self._code.get(bases[i : i + 3], "X") for i in range(0, len(bases), 3))

    def _is_stop(self, index: int) -> bool:
        return self.has_stop and index * 3 + 3 == len(self._bases)

    def _residue(self, index: int) -> str:
        """Such as L324."""
        codon = self._bases[index * 3 : index * 3 + 3]
        selenocysteine = codon == "TGA" and self._code[codon] == "*" and not self._is_stop(index)
        return f"{'U' if selenocysteine else self._code.get(codon, 'X')}{index + 1}"
