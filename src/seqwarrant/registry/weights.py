"""Fetching a model's weights into SEQWARRANT_HOME, and finding them there."""

import shutil
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from seqwarrant.registry import sources
from seqwarrant.registry.code import named_by
from seqwarrant.spec.cards import ModelCard, Weights
from seqwarrant.spec.documents import Frozen, read_json
from seqwarrant.spec.errors import UserError
from seqwarrant.storage import digests
from seqwarrant.storage.atomic import write_bytes
from seqwarrant.storage.locations import home


class Receipt(Frozen):
    """What the first fetch brought. It stands in for the digests that a card lacks."""

    files: dict[str, str]
    revision: str | None = None


def _folder(card: ModelCard) -> Path:
    return home() / "weights" / f"{card.name}-{card.version}"


# These two are not among the weights, whose digest must be the same wherever they were fetched.
def _acceptance(card: ModelCard) -> Path:
    return home() / "licences" / f"{card.name}.{card.licence.id}.json"


def _receipt(card: ModelCard) -> Path:
    return home() / "receipts" / f"{_folder(card).name}.json"


def receipt(card: ModelCard) -> Receipt | None:
    path = _receipt(card)
    return Receipt.parse(read_json(path), str(path)) if path.is_file() else None


def _licensed(card: ModelCard) -> bool:
    return not card.licence.non_commercial or _acceptance(card).is_file()


def is_installed(card: ModelCard) -> bool:
    return (card.weights is None or _folder(card).is_dir()) and _licensed(card)


def installed(card: ModelCard) -> Path | None:
    """The weights' folder, or None for a model that has no weights."""
    if not is_installed(card):
        lacking = [f"The model {card.name} is not installed in {home()}."]
        if card.weights is None or _folder(card).is_dir():
            lacking = []
        if not _licensed(card):
            lacking.append(f"The licence of {card.name}, {card.licence.id}, is not accepted.")
        option = "" if _licensed(card) else " --accept-licence"
        raise UserError(f"{' '.join(lacking)} Run: seqwarrant models fetch {card.name}{option}")
    if card.weights is None:
        return None
    if first := receipt(card):
        named = card.weights.files
        if named.keys() != first.files.keys() or any(
            named[name] not in (None, digest) for name, digest in first.files.items()
        ):
            raise UserError(f"The card of {card.name} names other weights. {_start_anew(card)}")
    return _folder(card)


def _start_anew(card: ModelCard) -> str:
    return f"To replace the first fetch, delete {_folder(card)} and {_receipt(card)}, and fetch."


def fetch(
    card: ModelCard,
    accept_licence: bool = False,
    source: Path | None = None,
    revision: str | None = None,
) -> Path | None:
    """Install the weights, from `source` if given, unless they are there. Safe to run at once."""
    if not (accept_licence or _licensed(card)):
        raise UserError(
            f"{card.title} is for non-commercial use only ({card.licence.id}, "
            f"{card.licence.url}). If that covers your work, run: "
            f"seqwarrant models fetch {card.name} --accept-licence"
        )
    if source and not card.weights:
        raise UserError(f"{card.name} has no weights. Drop --from.")
    revision = _revision(card, revision)
    try:
        if card.weights and not _folder(card).is_dir():
            _install(card, card.weights, source, revision)
        if not _licensed(card):
            accepted = datetime.now(UTC).isoformat(timespec="seconds")
            record = {"model": card.name, "licence": card.licence.id, "accepted": accepted}
            _share(_acceptance(card), record)
    except OSError as error:
        raise UserError(
            f"{error.filename or home()}: {error.strerror or error}. Set SEQWARRANT_HOME to a "
            f"folder that you can write to, with room, or ask its owner to fetch {card.name}."
        ) from None
    return installed(card)


def _revision(card: ModelCard, asked: str | None) -> str | None:
    if not (card.weights and card.weights.hub):
        if asked:
            raise UserError(f"{card.name} does not come from the hub. Drop --revision.")
        return None
    first = receipt(card)
    known = card.weights.revision or (first.revision if first else None)
    if asked and known and asked != known:
        fix = "Drop --revision." if card.weights.revision else _start_anew(card)
        raise UserError(f"{card.name} is pinned to revision {known}, not {asked}. {fix}")
    return known or asked


def _share(path: Path, record: object) -> None:
    write_bytes(path, digests.canonical(record))
    path.chmod(0o644)


def _install(card: ModelCard, weights: Weights, source: Path | None, revision: str | None) -> None:
    from filelock import FileLock

    folder = _folder(card)
    downloads = home() / "downloads" / folder.name  # Kept after a failure, to resume from.
    for place in (folder.parent, downloads.parent):
        place.mkdir(parents=True, exist_ok=True)
    with (
        FileLock(f"{downloads}.lock"),
        TemporaryDirectory(dir=downloads.parent, prefix=".") as scratch,
    ):
        if folder.is_dir():  # Another fetch has just installed it.
            return
        if source:
            obtained = sources.copied(weights, source)
        else:
            obtained = sources.downloaded(card.name, weights, downloads, revision)
        draft = Path(scratch, "files")
        try:
            found = _checked_copies(card, weights, obtained.files, draft)
        except UserError:
            shutil.rmtree(downloads, ignore_errors=True)
            raise
        if weights.converter:
            files, draft = draft, Path(scratch, "converted")
            draft.mkdir()
            module, _, name = weights.converter.partition(":")
            named_by(card, module, name)(files, draft)
        for path in (draft, *draft.rglob("*")):  # A facility shares one copy among its users.
            path.chmod(0o755 if path.is_dir() else 0o644)
        _share(_receipt(card), Receipt(files=found, revision=obtained.revision).plain())
        draft.rename(folder)
        shutil.rmtree(downloads, ignore_errors=True)


def _checked_copies(
    card: ModelCard, weights: Weights, files: dict[str, Path], folder: Path
) -> dict[str, str]:
    first, found = receipt(card), {}
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        found[name] = digests.of_file(shutil.copyfile(path, folder / name))
        expected = weights.files[name] or (first.files.get(name) if first else None)
        if expected not in (None, found[name]):
            fix = "Download it again." if weights.files[name] else _start_anew(card)
            raise UserError(
                f"{path} has SHA-256 {found[name]}, but {name} of {card.name} has {expected}. {fix}"
            )
    return found
