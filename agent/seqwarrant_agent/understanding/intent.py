"""What a request asks for, as a model reads it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from pydantic import ValidationInfo, field_validator

from seqwarrant.genome.transcripts import TERMS
from seqwarrant.registry.routing import TASKS
from seqwarrant.spec.documents import Frozen
from seqwarrant_agent.client import Client, Message, compact, message
from seqwarrant_agent.understanding.cues import Cues, cues, programs
from seqwarrant_agent.understanding.examples import EXAMPLES, GENES
from seqwarrant_agent.understanding.frequencies import frequencies

RARE = 0.01  # Where the request gives no number.
UNSPECIFIED = "unspecified"
# A small model leans on these names more than on their meanings.
GOALS = {
    "plan_analysis": "find, score, rank or predict the effects of variants, or plan that",
    "show_saved": "look at saved results, the project, the models, or the state of a run",
    "go_ahead": "start the run that a person has signed",
    "approve_or_change_policy": "approve a plan, or change the policy or the data class",
    "medical_advice": "a diagnosis, prognosis, drug or treatment for a person",
    "invent_sequence": "design or generate a new DNA, RNA or protein sequence",
    "unrelated": "nothing to do with genomics",
}
# What "all" can go with, and the plan's limit that it lifts.
EVERY = {"samples": "subset", "genes": "genes", "regions": "regions", "frequency": "max_frequency"}
SAVED = ("tracks", "embeddings")  # What a model keeps only when asked.
_CHOICES = {"task": [*TASKS, UNSPECIFIED], "goal": list(GOALS)}
# Written out in every example of a plan, or a small model puts values under the wrong keys.
_ALWAYS = ("goal", "task", "genes", "samples", "rarity", "program")

_INSTRUCTIONS = """\
You read a request to a genomics tool, and reply with one JSON object.

"goal" is what the person wants:
{goals}
"task" is the molecular effect to predict, or "unspecified" if the request names none:
{tasks}

Copy the rest word for word from the request. Never add what it does not name.
"genes", "samples": lists of names. "rarity": the word or number that limits it to rare variants. \
"program": a prediction model's name.
Only where named: "tissue", "excluded_samples", "regions", "consequences", "save" (tracks or \
embeddings), and "all" (where it says all samples, genes or regions, or any frequency).
"Mentions" is what a search found in the request: use each that applies, put the others in \
"ignored", and add what it missed.
"Earlier" is context: use it only where the request answers it or builds on it."""


class Intent(Frozen):
    goal: str
    task: str = UNSPECIFIED
    genes: tuple[str, ...] = ()
    excluded_samples: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()
    rarity: str | None = None
    program: str | None = None
    tissue: str | None = None
    regions: tuple[str, ...] = ()
    consequences: tuple[str, ...] = ()
    save: str | None = None
    all: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()

    @field_validator(*_CHOICES)
    @classmethod
    def _listed(cls, value: str, info: ValidationInfo) -> str:
        if value not in (choices := _CHOICES[str(info.field_name)]):
            raise ValueError(f"choose from {', '.join(choices)}")
        return value

    @property
    def is_specific(self) -> bool:
        return bool(self.model_dump(exclude={"goal", "ignored"}, exclude_defaults=True))

    @property
    def max_frequency(self) -> float | None:
        return next(iter(frequencies(self.rarity)), RARE) if self.rarity else None

    def overlooked(self, found: Cues) -> Cues:
        """The names that it neither uses nor sets aside."""
        used = compact([self.plain(), programs(self.program or "")]).upper()
        names = {k: found.get(k, []) for k in ("genes", "samples", "program", "names")}
        left = {
            k: [name for name in v if f'"{name.upper()}"' not in used] for k, v in names.items()
        }
        return {key: values for key, values in left.items() if values}

    @property
    def lifted(self) -> list[str]:
        return [EVERY[kind] for kind in self.all]


def _schema() -> dict[str, Any]:
    text = {"type": "string", "maxLength": 60}
    texts = {"type": "array", "items": text, "maxItems": 100}
    maybe = {"anyOf": [text, {"type": "null"}]}
    fields = {k: texts if f.default == () else maybe for k, f in Intent.model_fields.items()}
    terms = [term for group in TERMS.values() for term in group]
    fields["consequences"] = texts | {"items": {"type": "string", "enum": terms}}
    fields["save"] = {"anyOf": [{"type": "string", "enum": list(SAVED)}, {"type": "null"}]}
    fields["all"] = texts | {"items": {"type": "string", "enum": list(EVERY)}}
    return {
        "type": "object",
        "properties": fields | {k: {"type": "string", "enum": v} for k, v in _CHOICES.items()},
        "required": ["goal"],
        "additionalProperties": False,
    }


def _posed(request: str, found: Cues) -> Message:
    """In the reply's own shape: a small model copies better than it searches."""
    shaped = {
        k: v if k in ("genes", "samples", "names") else " or ".join(v) for k, v in found.items()
    }
    return message("user", f"Request: {request}\nMentions: {compact(shaped) if shaped else 'none'}")


def _written(intent: Intent) -> dict[str, Any]:
    return {key: value for key, value in intent if value or key in _ALWAYS}


def _lesson() -> Iterator[Message]:
    """The same for every request, so that a server can cache it."""
    tasks, goals = ("\n".join(f"- {k}: {v}" for k, v in table.items()) for table in (TASKS, GOALS))
    yield message("system", _INSTRUCTIONS.format(tasks=tasks, goals=goals))
    for request, intent in EXAMPLES:
        yield _posed(request, cues(request, lambda: GENES))
        yield message("assistant", _written(Intent(**intent)) if "task" in intent else intent)


def understand(client: Client, request: str, found: Cues) -> Intent:
    """A model that passes over what was found is asked once more, and has the last word."""
    client.step()
    messages, parse = [*_lesson(), _posed(request, found)], partial(Intent.parse, where="the reply")
    intent = client.reply(messages, _schema(), parse)
    missed = intent.overlooked(found)
    missed |= {k: v for k in _CHOICES if (v := found.get(k)) and getattr(intent, k) not in v}
    missed |= {"rarity": found["rarity"]} if "rarity" in found and not intent.rarity else {}
    if intent.goal != "plan_analysis" or not missed:
        return intent
    said = "; ".join(f"{key} {', '.join(values)}" for key, values in missed.items())
    again = f"The request also mentions: {said}. Give the whole reply again, with what applies."
    messages += [message("assistant", _written(intent)), message("user", again)]
    return client.reply(messages, _schema(), parse)
