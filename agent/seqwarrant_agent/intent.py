"""What a request asks for. The model decides; code checks that the request really says so."""

import re
from collections.abc import Sequence
from typing import Any, Self

from pydantic import ValidationInfo, field_validator

from seqwarrant.registry.routing import TASKS
from seqwarrant.spec.documents import Frozen
from seqwarrant_agent.client import Client, Message, message
from seqwarrant_agent.examples import EXAMPLES

RARE = 0.01  # Where the request gives no number.
UNSPECIFIED = "unspecified"
# A small model leans on these names more than on their meanings.
GOALS = {
    "analyse_variants": "find, score, rank or predict the effects of variants, or plan that",
    "show_saved": "look at saved results, the project, the models, or the state of a run",
    "start_approved_plan": "start the plan that exists already",
    "approve_or_change_policy": "approve a plan, or change the policy or the data class",
    "medical_advice": "a diagnosis, prognosis, drug or treatment for a person",
    "invent_sequence": "design or generate a new DNA, RNA or protein sequence",
    "unrelated": "nothing to do with genomics",
}
_CHOICES = {"task": [*TASKS, UNSPECIFIED], "goal": list(GOALS)}
# Always written out: a small model that may skip a key fills the ones that it does not skip.
_ALWAYS = ("effect", "task", "goal", "genes", "samples", "rarity")

_INSTRUCTIONS = """\
You read one request to a genomics tool, and reply with one JSON object. Each request stands alone.

"effect": the request's words for the molecular effect to predict, or null if it names none.
"task": what that effect is, or "unspecified" if "effect" is null.
{tasks}
"goal": what the person wants.
{goals}

Copy the rest word for word from the request. Never add what it does not name.
"genes", "samples": lists of names. "rarity": the word or number that limits it to rare variants.
Only where named: "tissue", "program" (a prediction model), "regions", and "consequences" \
(Sequence Ontology terms).
"Earlier" is context: use it only where the request answers it or builds on it."""


class Intent(Frozen):
    effect: str | None = None
    task: str = UNSPECIFIED
    goal: str
    genes: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()
    rarity: str | None = None
    tissue: str | None = None
    program: str | None = None
    regions: tuple[str, ...] = ()
    consequences: tuple[str, ...] = ()

    @field_validator(*_CHOICES)
    @classmethod
    def _listed(cls, value: str, info: ValidationInfo) -> str:
        if value not in (choices := _CHOICES[str(info.field_name)]):
            raise ValueError(f"choose from {', '.join(choices)}")
        return value

    @property
    def is_specific(self) -> bool:
        return bool(self.model_dump(exclude={"goal", "effect"}, exclude_defaults=True))

    @property
    def max_frequency(self) -> float | None:
        if not self.rarity:
            return None
        number = r"(\d*\.?\d+(?:e-\d+)?)"
        words = re.sub(r"(?<=[1-9]),(?=\d{3})|(?<=00),(?=\d{3})", "", self.rarity.lower())
        words = words.replace(",", ".")
        if ratio := re.search(rf"{number}\s*(?:in|/)\s*([1-9]\d*)", words):
            return float(ratio[1]) / int(ratio[2])
        if share := re.search(rf"{number}\s*(%|per ?cent)?", words):
            return float(f"{float(share[1]) / (100 if share[2] else 1):.12g}")
        return RARE

    def grounded(self, words: str) -> tuple[Self, list[str]]:
        """Without the values that the request does not hold, and those values."""

        def said(value: str) -> bool:
            spelled = r"[\W_]+".join(map(re.escape, re.split(r"[\s_]+", value)))
            return bool(re.search(rf"(?i)(?<![\w.]){spelled}(?!\w|\.\d|\s*%)", words))

        kept: dict[str, Any] = {}
        invented: list[str] = []
        for key, given in self:
            if key not in ("effect", *_CHOICES) and given:
                values = given if isinstance(given, tuple) else (given,)
                real = tuple(dict.fromkeys(value for value in values if value and said(value)))
                invented += [value for value in values if value and value not in real]
                kept[key] = real if isinstance(given, tuple) else next(iter(real), None)
        return self.model_copy(update=kept), invented


def _schema() -> dict[str, Any]:
    text = {"type": "string", "maxLength": 60}
    texts = {"type": "array", "items": text, "maxItems": 100}
    maybe = {"anyOf": [text, {"type": "null"}]}
    fields = {k: texts if f.default == () else maybe for k, f in Intent.model_fields.items()}
    return {
        "type": "object",
        "properties": fields | {k: {"type": "string", "enum": v} for k, v in _CHOICES.items()},
        "required": list(_ALWAYS),
        "additionalProperties": False,
    }


def _prompt() -> list[Message]:
    """The same for every request, so that a server can cache it."""
    tasks, goals = ("\n".join(f"- {k}: {v}" for k, v in table.items()) for table in (TASKS, GOALS))
    messages = [message("system", _INSTRUCTIONS.format(tasks=tasks, goals=goals))]
    for request, intent in EXAMPLES:
        shown = {k: v for k, v in Intent(**intent) if v or k in _ALWAYS}
        messages += [message("user", request), message("assistant", shown)]
    return messages


def in_context(request: str, earlier: Sequence[str]) -> str:
    return "\n".join([*earlier, f"Request: {request}"]) if earlier else request


def understand(client: Client, request: str) -> Intent:
    client.step()
    messages = [*_prompt(), message("user", request)]
    return client.reply(messages, _schema(), lambda reply: Intent.parse(reply, "the reply"))
