"""What the joined table holds, and how it is ranked."""

from pydantic import Field

from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.plan import Rank


class Scorer(Frozen):
    """One `score` entry of a plan, with what its card says of the headline score."""

    name: str
    model: str
    description: str
    threshold: float | None


class Layout(Frozen):
    """`sources` and `scores` are in the order of the files that the join is given."""

    sources: tuple[str, ...] = ()
    scores: tuple[Scorer, ...] = ()
    rank: Rank = Field(default_factory=Rank)

    @property
    def thresholds(self) -> dict[str, float]:
        """By name, for the scores that have one: the plan's, else the card's."""
        cards = {each.name: each.threshold for each in self.scores if each.threshold is not None}
        return cards | self.rank.thresholds
