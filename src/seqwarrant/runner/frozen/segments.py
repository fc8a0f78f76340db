"""Scores that earlier runs made, and that this plan can keep.

A scoring job writes one segment, named SETUP.GENERATION.SHARD. The setup stands for what decides
an allele's score. Each generation scores the alleles that those before it lack.
"""

from pathlib import Path
from typing import Self

from seqwarrant.governance.record.history import History
from seqwarrant.spec.documents import Frozen
from seqwarrant.storage.digests import Digests

SCORES = "results/scores/{score}/{segment}.parquet"
PREDICTIONS = "results/predictions/{score}/{segment}.parquet"


def _generation(segment: str) -> int:
    return int(segment.split(".")[1])


class Segments(Frozen):
    """One `score` entry's."""

    setup: str
    shards: int
    vouched: list[str]  # Still exactly what the ledger recorded, oldest first.
    generation: int  # The one that this run works on.

    @classmethod
    def find(cls, history: History, digest: Digests, score: str, setup: str, shards: int) -> Self:
        """They resume the newest generation."""
        prefix = SCORES.format(score=score, segment=setup).removesuffix("parquet")
        names = [
            Path(path).stem
            for path, entry in history.made.items()
            if path.startswith(prefix)
            and all(Path(p).is_file() and digest(Path(p)) == d for p, d in entry["outputs"].items())
        ]
        names.sort(key=lambda name: (_generation(name), name))
        newest = max(map(_generation, names), default=0)
        return cls(setup=setup, shards=shards, vouched=names, generation=newest)

    @property
    def earlier(self) -> list[str]:
        return [name for name in self.vouched if _generation(name) < self.generation]

    @property
    def current(self) -> list[str]:
        return [f"{self.setup}.{self.generation}.{shard}" for shard in range(self.shards)]

    def shard(self, segment: str) -> str:
        """No shard makes an earlier generation's segment, so Snakemake takes it as it is."""
        return segment.rpartition(".")[2] if segment in self.current else "none"

    def keeping_all(self, score: str, up_to_date: set[str]) -> Self:
        """A generation whose jobs are out of date still holds good scores. Open the next."""
        own = self.vouched[len(self.earlier) :]
        resumable = all(SCORES.format(score=score, segment=name) in up_to_date for name in own)
        return self if resumable else self.model_copy(update={"generation": self.generation + 1})
