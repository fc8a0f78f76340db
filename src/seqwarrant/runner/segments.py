"""Scores that earlier runs made, and that this plan can keep.

A scoring job writes one segment, named SETUP.BATCH.SHARD. The setup stands for all that decides an
allele's score, and the batch for the cohort whose new alleles were scored.
"""

from pathlib import Path

from seqwarrant.governance.history import History
from seqwarrant.spec.documents import Frozen
from seqwarrant.storage.digests import Digests

SCORES = "results/scores/{score}/{segment}.parquet"
PREDICTIONS = "results/predictions/{score}/{segment}.parquet"


class Segments(Frozen):
    earlier: list[str]  # This batch builds on these.
    later: list[str]  # After a return to an older cohort, these wait for the next batch.

    def files(self, score: str) -> list[str]:
        names = self.earlier + self.later
        return [
            p.format(score=score, segment=name) for name in names for p in (SCORES, PREDICTIONS)
        ]


def vouched(history: History, digest: Digests, score: str, setup: str, batch: str) -> Segments:
    """Other batches' segments, oldest first, that are still exactly what the ledger recorded."""
    prefix = SCORES.format(score=score, segment=setup).removesuffix("parquet")
    made = sorted((e["seq"], path) for path, e in history.made.items() if path.startswith(prefix))
    own = [seq for seq, path in made if path.startswith(f"{prefix}{batch}.")]
    found = Segments(earlier=[], later=[])
    for seq, path in made:
        outputs = history.made[path]["outputs"].items()
        if seq not in own and all(Path(p).is_file() and digest(Path(p)) == d for p, d in outputs):
            (found.later if own and seq > own[0] else found.earlier).append(Path(path).stem)
    return found
