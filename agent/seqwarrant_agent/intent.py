"""What a request asks for. The model decides; code checks that the request really says so."""

import difflib
import re
from collections.abc import Iterator, Sequence
from typing import Any, Self

from pydantic import ValidationInfo, field_validator

from seqwarrant.genome.transcripts import TERMS
from seqwarrant.registry.cards import model_cards
from seqwarrant.registry.routing import TASKS
from seqwarrant.spec.documents import Frozen
from seqwarrant_agent.client import Client, Message, message
from seqwarrant_agent.examples import EXAMPLES
from seqwarrant_agent.frequencies import FREQUENCY, frequencies, is_lower_bound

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
# A model would sooner guess a task than leave it open. One that none of its terms backs is asked
# about. These never choose a task.
_TERMS = {
    "splicing": "splic|donor|acceptor|exon|intron|junction|branch ?point|cryptic|isoform|mrna",
    "missense": "missense|protein|amino|residue|synonymous|fold|enzyme|coding",
    "accessibility": "access|chromatin|enhancer|atac|dnase|dhs|binding|regulatory|open",
    "expression": "express|transcri|eqtl|promoter|rna|cage|regulat",
    "likelihood": "likel|probab|surpris|language model|perplex|conserv|constrain|llr",
    "embedding": "embed|vector|represent|latent|cluster",
}
_CHOICES = {"task": [*TASKS, UNSPECIFIED], "goal": list(GOALS)}
# Written out in every example of a plan, or a small model puts values under the wrong keys.
_ALWAYS = ("goal", "effect", "task", "genes", "samples", "rarity")
_RARE = re.compile(r"(?i)\b(?:rare|uncommon|infrequent|low[ -]frequency)\b(?![ -]dis)")
_NOW, _ASKED = "Now: ", "You asked: "
_SAMPLE = re.compile(r"\bsample_\d+\b")
_EVERY = {  # The limit that these words lift.
    "samples": "subset",
    "genes": "genes",
    "regions": "regions",
    "frequency": "max_frequency",
}

_INSTRUCTIONS = """\
You read a request to a genomics tool, and reply with one JSON object.

"goal" is what the person wants:
{goals}
"effect" is the request's own words for the molecular effect to predict, or null if it has none.
"task" is "unspecified" if "effect" is null, and else one of these:
{tasks}

Copy the rest word for word from the request. Never add what it does not name.
"genes", "samples": lists of names. "rarity": the word or number that limits it to rare variants.
Only where named: "program" (a prediction model), "tissue", "excluded_samples", "regions", \
"consequences", and "all" (where it says all samples, genes or regions, or any frequency). \
"Earlier" is context: use it only where the request answers it or builds on it."""


class Intent(Frozen):
    goal: str
    effect: str | None = None  # Having quoted it or found none, a model guesses the task less.
    task: str = UNSPECIFIED
    genes: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()
    rarity: str | None = None
    program: str | None = None
    tissue: str | None = None
    excluded_samples: tuple[str, ...] = ()
    regions: tuple[str, ...] = ()
    consequences: tuple[str, ...] = ()
    all: tuple[str, ...] = ()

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
        return next(iter(frequencies(self.rarity)), RARE) if self.rarity else None

    @property
    def lifted(self) -> list[str]:
        return [_EVERY[kind] for kind in self.all]

    def doubt(self, request: str) -> str | None:
        """A question, where a plan of this intent would leave out something that was said."""
        if unused := set(_SAMPLE.findall(request)) - {*self.samples, *self.excluded_samples}:
            return f"Should the plan take {', '.join(sorted(unused))}, or leave that out?"
        if not self.rarity and "frequency" not in self.all and _RARE.search(request):
            return "Only rare variants? Give a frequency, such as 0.01, or say `any frequency`."
        if self.rarity and is_lower_bound(self.rarity, request):
            return "A plan can keep the variants up to a frequency, not above one. Which limit?"
        if self.rarity and self.max_frequency not in (said := frequencies(request)) and said:
            return "Which frequency is the limit? Give one number, such as 0.001."
        return None

    def grounded(self, words: str) -> tuple[Self, list[str]]:
        """Without the values that the request does not hold, and the fields that had such."""
        fields = {key: value for key, value in self if value and key not in ("effect", *_CHOICES)}
        aliases = set(_SAMPLE.findall(words))
        # An alias is a sample, wherever the model filed it.
        samples = (*self.samples, *filter(_SAMPLE.fullmatch, self.genes))
        # Having begun a list, a small model may stop short of its end.
        rest = _SAMPLE.findall(words.rpartition(_NOW)[2]) if set(samples) & aliases else []
        fields["samples"] = tuple(s for s in (*samples, *rest) if s not in self.excluded_samples)
        fields["genes"] = tuple(
            _as_typed(gene, words)
            for gene in self.genes
            if not _SAMPLE.fullmatch(gene) and not re.fullmatch(r"(?i)(pre-)?m?[DR]NA", gene)
        )
        for spelled in FREQUENCY.finditer(words):  # The model may drop the % of 2%.
            if self.rarity == spelled["percent"] is not None:
                fields["rarity"] = spelled[0]
        invented: list[str] = []
        for key, given in fields.items():
            values = dict.fromkeys(filter(None, given if isinstance(given, tuple) else [given]))
            real = tuple(value for value in values if _is_said(key, value, words))
            invented += [key] * (len(real) < len(values))
            fields[key] = real if isinstance(given, tuple) else next(iter(real), None)
        theirs = re.sub(rf"(?m)^{_ASKED}.*", "", words)  # A question lists every task.
        if self.task in _TERMS and not re.search(f"(?i){_TERMS[self.task]}", theirs):
            fields["task"] = UNSPECIFIED
        return self.model_copy(update=fields), invented


def _as_typed(gene: str, words: str) -> str:
    """A miscopied name would be left out, and the plan would then take every gene."""
    if _is_said("genes", gene, words):
        return gene
    typed = {name.upper(): name for name in re.findall(r"\b[A-Z][\w-]*[A-Z\d]\b", words)}
    close = difflib.get_close_matches(gene.upper(), typed, n=1, cutoff=0.75)
    return typed[close[0]] if close else gene


def _is_said(key: str, value: str, words: str) -> bool:
    if key == "rarity" and re.search(r"\d", value):  # 0.02 is said by 2%.
        return bool(set(frequencies(value)[:1]) & set(frequencies(words)))
    if key == "all":
        every = rf"(?i)\b(all|every|any|whole|entire)\b.{{0,20}}{re.escape(value[:4])}"
        return value in _EVERY and bool(re.search(every, words))
    if key == "regions" and not re.search(r"(?i)\d|^(chr)?[XYM]T?$", value):
        return False
    parts = re.split(r"[\s_]+", value.removesuffix("_variant"))
    spelled = r"[\W_]+".join(map(re.escape, parts))
    return bool(re.search(_word(spelled), words))


def _word(pattern: str) -> str:
    return rf"(?i)(?<![\w-]){pattern}(?![^\W_])"


def _schema() -> dict[str, Any]:
    text = {"type": "string", "maxLength": 60}
    texts = {"type": "array", "items": text, "maxItems": 100}
    maybe = {"anyOf": [text, {"type": "null"}]}
    fields = {k: texts if f.default == () else maybe for k, f in Intent.model_fields.items()}
    terms = [term for group in TERMS.values() for term in group]
    fields["consequences"] = texts | {"items": {"type": "string", "enum": terms}}
    fields["all"] = texts | {"items": {"type": "string", "enum": list(_EVERY)}}
    return {
        "type": "object",
        "properties": fields | {k: {"type": "string", "enum": v} for k, v in _CHOICES.items()},
        "required": ["goal"],
        "additionalProperties": False,
    }


def _posed(request: str) -> str:
    """A small model overlooks names and numbers, so they are listed for it to use or leave."""
    spotted = [m[0] for pattern in (_SAMPLE, FREQUENCY) for m in pattern.finditer(request)]
    spotted += [f"rarity {word}" for word in _RARE.findall(request) if not frequencies(request)]
    names = (card.name for card in model_cards())
    spotted += [f"program {n}" for n in names if re.search(_word(re.escape(n)), request)]
    listed = f"\nMentions: {', '.join(dict.fromkeys(spotted))}" if spotted else ""
    return f"Request: {request}{listed}"


def _lesson() -> Iterator[Message]:
    """The same for every request, so that a server can cache it."""
    tasks, goals = ("\n".join(f"- {k}: {v}" for k, v in table.items()) for table in (TASKS, GOALS))
    yield message("system", _INSTRUCTIONS.format(tasks=tasks, goals=goals))
    for request, intent in EXAMPLES:
        whole = {key: value for key, value in Intent(**intent) if value or key in _ALWAYS}
        yield message("user", _posed(request))
        yield message("assistant", whole if "task" in intent else intent)


def in_context(request: str, earlier: Sequence[str]) -> str:
    return "\n".join([*earlier, _NOW + request]) if earlier else request


def understand(client: Client, request: str) -> Intent:
    client.step()
    messages = [*_lesson(), message("user", _posed(request))]
    return client.reply(messages, _schema(), lambda reply: Intent.parse(reply, "the reply"))
