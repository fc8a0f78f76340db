"""An allele as the engine sees it: a change to a string of bases."""

from dataclasses import dataclass

from seqwarrant.genome.alleles import reverse_complement


@dataclass(frozen=True)
class Edit:
    """Replaces `deleted` bases at `start` (from 0) with `inserted`."""

    start: int
    deleted: int
    inserted: str
    scored: range  # The positions to report, counted along the edited sequence.

    @property
    def shift(self) -> int:
        return len(self.inserted) - self.deleted

    def applied(self, bases: str) -> str:
        return bases[: self.start] + self.inserted + bases[self.start + self.deleted :]

    def on_other_strand(self, length: int) -> "Edit":
        """The same edit, to the reverse complement of a sequence of that length."""
        end = length + self.shift
        return Edit(
            length - self.start - self.deleted,
            self.deleted,
            reverse_complement(self.inserted),
            range(end - self.scored.stop, end - self.scored.start),
        )
