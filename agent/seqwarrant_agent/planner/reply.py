"""How a turn ends.

Only `hypothesis` holds a model's words. All that is said of plans and runs is the runtime's.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

APPROVE = "A person reviews and signs the plan with `seqwarrant approve --key KEY`."


@dataclass(frozen=True)
class Reply:
    outcome: Literal["plan", "question", "refusal", "answer", "started"]
    text: str
    reason: str | None = None  # The kind of refusal.
    choices: list[str] = field(default_factory=list)
    model: str | None = None  # The sequence model that was chosen.
    why: str | None = None
    diff: str | None = None
    digest: str | None = None
    actions: list[dict[str, Any]] = field(default_factory=list)
    hypothesis: str | None = None
    notes: list[str] = field(default_factory=list)
