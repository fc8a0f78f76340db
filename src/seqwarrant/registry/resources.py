"""Finding resources in SEQWARRANT_HOME."""

from pathlib import Path

from seqwarrant.registry.cards import resource_card, resource_names
from seqwarrant.registry.installs import Install
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.paths import named_resource
from seqwarrant.spec.resources import ResourceCard
from seqwarrant.storage.locations import resource_folder


def install(card: ResourceCard) -> Install:
    return Install(card, resource_folder() / card.name)


def lacking(card: ResourceCard) -> str | None:
    return install(card).lacking(present=install(card).place.exists())


def unusable(text: str) -> str | None:
    """Why a plan's path cannot be used, if it names a resource."""
    if not (name := named_resource(text)):
        return None
    try:
        return lacking(resource_card(name))
    except UserError as error:
        return str(error)


def card_at(path: Path) -> ResourceCard | None:
    """Of the resource whose place that is. A link that leads out of one has none."""
    real = path.resolve()
    ours = real.parent == resource_folder().resolve() and real.name in resource_names()
    return resource_card(real.name) if ours else None


def release_at(path: Path) -> str | None:
    """The title and release of what a fetch put there."""
    if (card := card_at(path)) and (receipt := install(card).receipt):
        return f"{card.title} {receipt.revision}"
    return None
