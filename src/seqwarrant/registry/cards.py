"""Cards: the models and resources that ship with seqwarrant, and the models that a site adds."""

import functools
from pathlib import Path
from typing import Any

from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.errors import UserError, collecting
from seqwarrant.spec.reading.files import decode, read_bytes
from seqwarrant.spec.reading.yaml_text import MAX_YAML_BYTES, parse_yaml
from seqwarrant.spec.resources import ResourceCard
from seqwarrant.storage.locations import BUNDLED, home


def _shipped(kind: str = "models") -> dict[str, Path]:
    return {path.stem: path for path in (BUNDLED / "registry" / kind).glob("*.yaml")}


def _added() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(home().glob("models/*/card.yaml"))}


def model_cards(problems: list[str] | None = None) -> tuple[ModelCard, ...]:
    """Every card, in order of name. A site's faulty ones are left out, and told in `problems`."""
    cards = [_shipped_card(path) for path in _shipped().values()]
    for path in _added().values():
        with collecting([] if problems is None else problems):
            cards.append(_site_card(path))
    return tuple(sorted(cards, key=lambda card: card.name))


def model_card(name: str) -> ModelCard:
    if name in (shipped := _shipped()):
        return _shipped_card(shipped[name])
    if name in (added := _added()):
        return _site_card(added[name])
    choices = ", ".join(sorted(shipped | added))
    raise UserError(f"There is no model {name!r}. Choose one of: {choices}.")


def resource_names() -> list[str]:
    return sorted(_shipped("resources"))


def resource_card(name: str) -> ResourceCard:
    if not (path := _shipped("resources").get(name)):
        choices = ", ".join(resource_names())
        raise UserError(f"There is no resource {name!r}. Choose one of: {choices}.")
    return ResourceCard.parse(_yaml(path), str(path))


def environment_file(card: ModelCard) -> Path:
    if card.folder and card.environment.endswith(".yaml"):
        return card.folder / card.environment
    return BUNDLED / "envs" / f"{card.environment}.yaml"


def card_files(card: ModelCard) -> list[Path]:
    """Its own file, and those that it is based on."""
    files = [card.folder / "card.yaml" if card.folder else _shipped()[card.name]]
    while base := _yaml(files[-1]).get("based_on"):
        files.append(_shipped()[base])
    return files


def _yaml(path: Path) -> Any:
    return _parsed(read_bytes(path, MAX_YAML_BYTES), str(path))


@functools.cache
def _parsed(content: bytes, where: str) -> Any:
    return parse_yaml(decode(content), where, keep_nulls=True)  # Null is an unknown digest.


def _content(path: Path) -> Any:
    """With the keys that it takes from the card that it is based on. Null takes one back."""
    content = _yaml(path)
    if not isinstance(content, dict):
        return content
    if base := content.get("based_on"):
        # A shipped card only: a warrant covers those, and no site's folder but the model's own.
        if str(base) not in (shipped := _shipped()):
            choices = ", ".join(sorted(shipped))
            raise UserError(f"{path}: based_on is {base!r}. Choose one of: {choices}.")
        content = _content(shipped[base]) | {"default_for": ()} | content
    return {key: value for key, value in content.items() if value is not None and key != "based_on"}


@functools.cache
def _shipped_card(path: Path) -> ModelCard:
    return ModelCard.parse(_content(path), str(path))


def _site_card(path: Path) -> ModelCard:
    folder, name = path.parent, path.parent.name
    card = ModelCard.parse(_content(path), str(path)).model_copy(update={"folder": folder})
    if card.name in _shipped():
        raise UserError(f"{path}: seqwarrant has its own model {card.name}. Choose another name.")
    if card.name != name:
        raise UserError(f"{path}: name is {card.name}, but its folder is {name}. Make them agree.")
    if not environment_file(card).is_file():
        choices = ", ".join(sorted(file.stem for file in (BUNDLED / "envs").glob("*.yaml")))
        raise UserError(
            f"{path}: environment is {card.environment}. "
            f"Name a .yaml file beside the card, or one of: {choices}."
        )
    return card
