"""From what is wanted to the one model that serves it, a question, or the reason that none does."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pydantic import Field

from seqwarrant.registry.cards import model_cards
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.policy import Policy

TASKS: dict[str, str] = {
    "splicing": "whether a variant makes or breaks a splice site",
    "missense": "how much a changed amino acid harms the protein",
    "accessibility": "whether a variant opens or closes chromatin",
    "expression": "whether a variant raises or lowers a gene's expression",
    "likelihood": "how unlikely a DNA language model finds the changed sequence",
    "embedding": "a vector that stands for a sequence",
}

# A need's field, and the card's field that must hold it.
_OFFERED_IN = {
    "task": "tasks",
    "input": "inputs",
    "output": "outputs",
    "variant_class": "variant_classes",
}


class Need(Frozen):
    """What a model must do. A field that is left out asks nothing."""

    task: str | None = None
    tissue: str | None = None
    variant_class: str | None = None
    input: str | None = None
    output: str | None = None
    model: str | None = None


class Chosen(Frozen):
    card: ModelCard
    parameters: dict[str, Any] = Field(default_factory=dict)  # Those that the need decides.
    why: str


class Question(Frozen):
    text: str
    choices: list[str]


class NoMatch(Frozen):
    reason: str


def hosting_denials(
    policy: Policy, card: ModelCard, data_class: str | None = None
) -> Iterator[tuple[str, str]]:
    """Where the data's class is not known, it is enough that some class may leave."""
    if card.hosted:
        yield from leaving_denials(policy, "hosted model", card.name, data_class)


def leaving_denials(
    policy: Policy, kind: str, name: str, data_class: str | None
) -> Iterator[tuple[str, str]]:
    classes = policy.hosted_data_classes
    if not (data_class in classes if data_class else classes):
        data = f"{data_class} data" if data_class else "variants"
        yield "hosted_data_classes", f"does not let {data} leave the site for {name}"
    if not policy.network:
        yield "network", f"forbids the network, which the {kind} {name} needs"


def denials(
    policy: Policy, card: ModelCard, data_class: str | None = None
) -> Iterator[tuple[str, str]]:
    """The policy's key and a message, for each way in which it denies the model."""
    if policy.models is not None and card.name not in policy.models:
        yield "models", f"does not permit the model {card.name}"
    if policy.licences is not None and card.licence.id not in policy.licences:
        yield "licences", f"does not permit {card.licence.id}, the licence of {card.name}"
    yield from hosting_denials(policy, card, data_class)


def route(
    need: Need, policies: Mapping[str, Policy], cards: Sequence[ModelCard] | None = None
) -> Chosen | Question | NoMatch:
    able = _able(need, model_cards() if cards is None else cards)
    if isinstance(able, NoMatch):
        return able
    able = [card for card in able if card.name == need.model] or able  # Cards can share a title.
    denied = {
        card.name: f"{where} {message}."
        for card in able
        for where, policy in policies.items()
        for _, message in denials(policy, card)
    }
    eligible = [card for card in able if card.name not in denied]
    if not eligible:
        return NoMatch(reason=" ".join(["No model that fits is permitted.", *denied.values()]))
    if not need.task and not need.model:
        return _which_task(eligible)

    # A model that tells no tissue apart serves only where none tells this one apart.
    specific = [card for card in eligible if _tissues_meant(need, card)]
    if specific and not need.model and all(card.hosted for card in specific):
        return _which_model(eligible)
    eligible = specific or eligible
    # Variants leave the site only for a model that was asked for by name.
    takeable = [card for card in eligible if need.model or not card.hosted]
    best = [card for card in takeable if _holds(card.default_for, need.task)] or takeable
    if len(best) != 1:
        return _which_model(eligible)
    card = best[0]

    meant = _tissues_meant(need, card)
    if len(meant) > 1 or (card.tissue_required and not meant):
        return Question(text=f"Which tissue, for {card.name}?", choices=meant or list(card.tissues))
    why = [_why(need, card, eligible), *denied.values()]
    if card.validation == "never-run":
        why.append("It has never been run, so nothing vouches for its scores.")
    if card.hosted:
        why.append(f"Variants will leave this site, for {card.address}.")
    if meant:
        why.append(f"It tells {meant[0]} apart from other tissues.")
    elif need.tissue:
        none = "" if need.model else f"No permitted model for this tells {need.tissue} apart. "
        why.append(f"{none}Its scores are the same in every tissue, not specific to {need.tissue}.")
    parameters: dict[str, Any] = {"tissue": meant[0]} if meant else {}
    wanted = ["embeddings" if _holds(["embedding"], need.task) else "", need.output or ""]
    for saved in ("embeddings", "tracks"):  # Large, so a model saves them only when asked.
        if saved in card.parameters and _holds(wanted, saved):
            parameters[saved] = True
    return Chosen(card=card, parameters=parameters, why=" ".join(why))


def _able(need: Need, cards: Sequence[ModelCard]) -> Sequence[ModelCard] | NoMatch:
    """The cards that offer all that is needed, whatever the policy says of them."""
    if need.model:
        names = ", ".join(card.name for card in cards)
        cards = [c for c in cards if _holds([c.name, c.title, c.family or c.name], need.model)]
        if not cards:
            return NoMatch(reason=f"There is no model {need.model!r}. The models are: {names}.")

    def lacking(kind: str, value: str, field: str) -> NoMatch:
        names = ", ".join(card.name for card in cards)
        return NoMatch(
            reason=f"No model that fits has the {kind} {value!r}. "
            f"On offer, from {names}: {', '.join(_offered(cards, field))}."
        )

    for key, field in _OFFERED_IN.items():
        if value := getattr(need, key):
            if not (left := [card for card in cards if _holds(getattr(card, field), value)]):
                return lacking(key.replace("_", " "), value, field)
            cards = left
    if need.tissue:
        left = [card for card in cards if not card.tissues or _tissues_meant(need, card)]
        return left or lacking("tissue", need.tissue, "tissues")
    return cards


def _which_model(cards: Sequence[ModelCard]) -> Question:
    listed = "; ".join(
        f"{card.name} ({'hosted, so variants leave the site: ' * card.hosted}{card.description})"
        for card in cards
    )
    return Question(text=f"Which model? {listed}.", choices=[card.name for card in cards])


def _which_task(cards: Sequence[ModelCard]) -> Question:
    serving = {task: [card.name for card in cards if task in card.tasks] for task in TASKS}
    served = {task: names for task, names in serving.items() if names}
    listed = "; ".join(f"{t}: {TASKS[t]} ({', '.join(names)})" for t, names in served.items())
    return Question(text=f"What should be predicted? {listed}.", choices=list(served))


def _why(need: Need, card: ModelCard, eligible: Sequence[ModelCard]) -> str:
    if need.model:
        return f"{card.title} was asked for by name."
    if others := [other.name + " (hosted)" * other.hosted for other in eligible if other != card]:
        role = "the default" if _holds(card.default_for, need.task) else "the one local model"
        return f"{card.title} is {role} for {need.task}. Also eligible: {', '.join(others)}."
    return f"{card.title} is the one permitted model for {need.task} that fits."


def _tissues_meant(need: Need, card: ModelCard) -> list[str]:
    by_name = [name for name in card.tissues if _holds([name], need.tissue)]
    return by_name or [name for name, also in card.tissues.items() if _holds(also, need.tissue)]


def _offered(cards: Iterable[ModelCard], field: str) -> list[str]:
    return sorted({value for card in cards for value in getattr(card, field)})


def _holds(names: Iterable[str], wanted: str | None) -> bool:
    """Letter case and punctuation aside, so that `imr90` is IMR-90."""

    def bare(name: str) -> str:
        return re.sub(r"[\W_]", "", name.casefold())

    return wanted is not None and bare(wanted) in map(bare, names)
