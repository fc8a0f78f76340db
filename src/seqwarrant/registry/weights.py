"""Fetching a model's weights into SEQWARRANT_HOME, and finding them there."""

import shutil
from functools import partial
from pathlib import Path

from seqwarrant.registry import sources
from seqwarrant.registry.code import named_by
from seqwarrant.registry.installs import Install, Receipt
from seqwarrant.spec.cards import ModelCard, Weights
from seqwarrant.spec.errors import UserError
from seqwarrant.storage import digests
from seqwarrant.storage.locations import home


def _install(card: ModelCard) -> Install:
    return Install(card, home() / "weights" / f"{card.name}-{card.version}")


def receipt(card: ModelCard) -> Receipt | None:
    return _install(card).receipt


def _lacking(card: ModelCard) -> str | None:
    install = _install(card)
    return install.lacking(present=card.weights is None or install.place.is_dir())


def is_installed(card: ModelCard) -> bool:
    return not _lacking(card)


def installed(card: ModelCard) -> Path | None:
    """The weights' folder, or None for a model that has no weights."""
    if problem := _lacking(card):
        raise UserError(problem)
    if card.weights is None:
        return None
    install = _install(card)
    if first := install.receipt:
        named = card.weights.files
        if named.keys() != first.files.keys() or any(
            named[name] not in (None, digest) for name, digest in first.files.items()
        ):
            raise UserError(f"The card of {card.name} names other weights. {install.start_anew}")
    return install.place


def fetch(
    card: ModelCard,
    accept_licence: bool = False,
    source: Path | None = None,
    revision: str | None = None,
) -> Path | None:
    """Install the weights, from `source` if given, unless they are there. Safe to run at once."""
    if source and not card.weights:
        raise UserError(f"{card.name} has no weights. Drop --from.")
    revision = _revision(card, revision)
    make = partial(_make, card, card.weights, source, revision) if card.weights else None
    _install(card).fetch(make, accept_licence)
    return installed(card)


def _revision(card: ModelCard, asked: str | None) -> str | None:
    if not (card.weights and card.weights.hub):
        if asked:
            raise UserError(f"{card.name} does not come from the hub. Drop --revision.")
        return None
    first = receipt(card)
    known = card.weights.revision or (first.revision if first else None)
    if asked and known and asked != known:
        fix = "Drop --revision." if card.weights.revision else _install(card).start_anew
        raise UserError(f"{card.name} is pinned to revision {known}, not {asked}. {fix}")
    return known or asked


def _make(
    card: ModelCard,
    weights: Weights,
    source: Path | None,
    revision: str | None,
    downloads: Path,
    draft: Path,
) -> Receipt:
    if source:
        obtained = sources.copied(weights, source)
    else:
        obtained = sources.downloaded(card.name, weights, downloads, revision)
    files, found = draft.with_name("files") if weights.converter else draft, {}
    for name, path in obtained.files.items():
        (files / name).parent.mkdir(parents=True, exist_ok=True)
        found[name] = digests.of_file(shutil.copyfile(path, files / name))
        try:
            _install(card).check(name, weights.files[name], path, found[name])
        except UserError:
            shutil.rmtree(downloads, ignore_errors=True)
            raise
    if weights.converter:
        draft.mkdir()
        module, _, name = weights.converter.partition(":")
        named_by(card, module, name)(files, draft)
    return Receipt(files=found, revision=obtained.revision)
