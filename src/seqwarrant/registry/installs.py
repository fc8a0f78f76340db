"""Installing in SEQWARRANT_HOME, for weights and resources alike: whole, checked, and shareable."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.files import read_json
from seqwarrant.spec.resources import ResourceCard
from seqwarrant.storage import digests, sharing
from seqwarrant.storage.atomic import write_bytes
from seqwarrant.storage.locations import home


class Receipt(Frozen):
    """What the first fetch brought. It stands in for the digests that a card lacks."""

    files: dict[str, str]
    revision: str | None = None


# Given a folder for downloads, which outlasts a failure, it makes the draft at the second path.
Maker = Callable[[Path, Path], Receipt]


@dataclass(frozen=True)
class Install:
    card: ModelCard | ResourceCard
    place: Path

    @property
    def command(self) -> str:
        registry = "models" if isinstance(self.card, ModelCard) else "resources"
        return f"seqwarrant {registry} fetch {self.card.name}"

    # These two are not in `place`, whose digest must be the same wherever it was fetched.
    @property
    def _acceptance(self) -> Path:
        return home() / "licences" / f"{self.card.name}.{self.card.licence.id}.json"

    @property
    def _receipt(self) -> Path:
        return home() / "receipts" / f"{self.place.name}.json"

    @property
    def receipt(self) -> Receipt | None:
        path = self._receipt
        return Receipt.parse(read_json(path), str(path)) if path.is_file() else None

    @property
    def licensed(self) -> bool:
        return not self.card.licence.non_commercial or self._acceptance.is_file()

    @property
    def start_anew(self) -> str:
        return f"To replace the first fetch, delete {self.place} and {self._receipt}, and fetch."

    def lacking(self, present: bool) -> str | None:
        """What stands between the card and its use, with the command that mends it."""
        card, lacking = self.card, []
        if not present:
            noun = "model" if isinstance(card, ModelCard) else "resource"
            lacking.append(f"The {noun} {card.name} is not installed in {home()}.")
        if not self.licensed:
            lacking.append(f"The licence of {card.name}, {card.licence.id}, is not accepted.")
        option = "" if self.licensed else " --accept-licence"
        return f"{' '.join(lacking)} Run: {self.command}{option}" if lacking else None

    def check(self, name: str, pinned: str | None, path: Path, found: str) -> None:
        """Hold the digest found for a file against the card's, or else the first fetch's."""
        first = self.receipt
        expected = pinned or (first.files.get(name) if first else None)
        if expected not in (None, found):
            fix = "Download it again." if pinned else self.start_anew
            raise UserError(
                f"{path} has SHA-256 {found}, but {name} of {self.card.name} has {expected}. {fix}"
            )

    def fetch(self, make: Maker | None, accept_licence: bool) -> None:
        """Fill the place, unless that is done. Safe to run at once."""
        card = self.card
        if not (accept_licence or self.licensed):
            raise UserError(
                f"{card.title} is for non-commercial use only ({card.licence.id}, "
                f"{card.licence.url}). If that covers your work, run: "
                f"{self.command} --accept-licence"
            )
        try:
            if make and not self.place.exists():
                self._fill(make)
            if not self.licensed:
                accepted = datetime.now(UTC).isoformat(timespec="seconds")
                record = {"model": card.name, "licence": card.licence.id, "accepted": accepted}
                _share(self._acceptance, record)
        except OSError as error:
            raise UserError(
                f"{error.filename or home()}: {error.strerror or error}. Set SEQWARRANT_HOME to a "
                f"folder that you can write to, with room, or ask its owner to fetch {card.name}."
            ) from None

    def _fill(self, make: Maker) -> None:
        from filelock import FileLock

        downloads = home() / "downloads" / self.place.name
        scratch = downloads.with_name(f".{downloads.name}")
        sharing.make_published(self.place.parent)
        downloads.parent.mkdir(exist_ok=True)
        with FileLock(f"{downloads}.lock"):
            if self.place.exists():  # Another fetch has just installed it.
                return
            shutil.rmtree(scratch, ignore_errors=True)  # A killed fetch leaves one.
            scratch.mkdir()
            try:
                receipt = make(downloads, draft := scratch / self.place.name)
                sharing.publish(*scratch.rglob("*"))
                _share(self._receipt, receipt.plain())
                for index in list(scratch.glob(f"{draft.name}.*")):
                    index.replace(self.place.with_name(index.name))
                draft.rename(self.place)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
            shutil.rmtree(downloads, ignore_errors=True)


def _share(path: Path, record: object) -> None:
    sharing.make_published(path.parent)
    write_bytes(path, digests.canonical(record))
    sharing.publish(path)
