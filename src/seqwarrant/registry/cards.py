"""The model cards that ship with seqwarrant."""

import functools

from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.errors import UserError
from seqwarrant.storage.locations import BUNDLED


@functools.cache
def model_cards() -> tuple[ModelCard, ...]:
    """Every card, in order of name."""
    paths = sorted((BUNDLED / "registry" / "models").glob("*.yaml"))
    return tuple(ModelCard.read(path) for path in paths)


def model_card(name: str) -> ModelCard:
    cards = {card.name: card for card in model_cards()}
    if name not in cards:
        raise UserError(f"There is no model {name!r}. Choose one of: {', '.join(cards)}.")
    return cards[name]
