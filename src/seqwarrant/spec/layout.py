"""What the joined table holds, and how it is ranked."""

from typing import Literal, Self

from pydantic import Field

from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.plan import Rank


class Scorer(Frozen):
    """One `score` entry of a plan, with how to read its headline score."""

    name: str
    model: str
    description: str
    threshold: float | None
    strongest: Literal["highest", "lowest", "largest"] = "highest"

    @classmethod
    def of(cls, name: str, card: ModelCard, rank: Rank) -> Self:
        """The threshold is the plan's, else the card's."""
        return cls(
            name=name,
            model=card.name,
            description=card.description,
            threshold=rank.thresholds.get(name, card.threshold),
            strongest=card.strongest,
        )

    @property
    def column(self) -> str:
        return f"{self.name}_score"

    @property
    def direction(self) -> str:
        words = {"highest": "Higher", "lowest": "Lower", "largest": "Further from zero"}
        return f"{words[self.strongest]} is stronger"

    @property
    def cuts(self) -> tuple[float, ...]:
        """The scores at which the threshold is crossed."""
        if self.threshold is None:
            return ()
        both = self.strongest == "largest"
        return (-abs(self.threshold), abs(self.threshold)) if both else (self.threshold,)

    @property
    def condition(self) -> str:
        """What a score that reaches the threshold is, in words."""
        words = {"highest": ["least"], "lowest": ["most"], "largest": ["most", "least"]}
        pairs = zip(words[self.strongest], self.cuts, strict=False)
        return " or ".join(f"at {word} {cut:g}" for word, cut in pairs)


class Layout(Frozen):
    """`sources` and `scores` are in the order of the files that the join is given."""

    sources: tuple[str, ...] = ()
    scores: tuple[Scorer, ...] = ()
    rank: Rank = Field(default_factory=Rank)
