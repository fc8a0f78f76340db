"""What one request may spend on a language model."""

from dataclasses import dataclass

from seqwarrant.spec.errors import UserError


@dataclass
class Spending:
    steps: int = 0
    tokens: int = 0
    cost: float = 0  # US dollars, by litellm's price list. A model that it lacks costs nothing.


BUDGET = Spending(steps=10, tokens=100_000, cost=1.0)  # Of one request, unless another is given.


class OverBudget(UserError):
    def __init__(self, kind: str, limit: float) -> None:
        super().__init__(
            f"The request used up its budget (--max-{kind} {limit:g}) without an answer. "
            "Ask something narrower, or raise the budget."
        )
