"""Finding resources in SEQWARRANT_HOME."""

from pathlib import Path

from seqwarrant.registry.cards import resource_card, resource_names
from seqwarrant.registry.installs import Install
from seqwarrant.spec.documents import named_resource
from seqwarrant.spec.errors import UserError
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


def release_at(path: Path) -> str | None:
    """The title and release of the resource that a fetch put there. A link out of it has none."""
    real = path.resolve()
    if real.parent != resource_folder().resolve() or real.name not in resource_names():
        return None
    card = resource_card(real.name)
    receipt = install(card).receipt
    return f"{card.title} {receipt.revision}" if receipt else None
