"""Keyed pseudonyms for samples and subjects. Only private/ leads back from them."""

import hmac
import re
import secrets
import stat
from base64 import b32encode
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Literal

from filelock import FileLock

from seqwarrant.governance.privacy.notes import PRIVATE, private_folder
from seqwarrant.governance.project import Project
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.files import read_json
from seqwarrant.spec.sheet import Sample
from seqwarrant.storage.atomic import replacing

FOLDER = PRIVATE / "pseudonyms"
Kind = Literal["sample", "subject"]
_LETTERS: dict[Kind, str] = {"sample": "S", "subject": "P"}
_KEY_BYTES = 32


def is_pseudonym(name: str) -> bool:
    return bool(re.fullmatch(r"[SP]-[a-z2-7]{12}", name))


class Entry(Frozen):
    pseudonym: str
    kind: Kind
    identifier: str
    days_earlier: int  # How far the dates that go by this pseudonym are moved.


class Pseudonyms:
    """A child run uses its parent's. The map has a file for each entry, so it needs no lock."""

    def __init__(self, project: Project) -> None:
        self._root = (project.parent or project).root.absolute()
        self._folder = self._root / FOLDER

    def of_sample(self, sample: Sample, identifier: str | None = None) -> Sample:
        """Under pseudonyms, with its date moved. Its path and `vcf_sample` are still private.

        `identifier` stands in for its name, where that is text which no sample may be called.
        """
        own = self._give("sample", identifier or sample.sample)
        subject = self._give("subject", sample.subject) if sample.subject else None
        # One shift for all of a subject's samples keeps their order and the time between them.
        shift = timedelta((subject or own).days_earlier)
        return sample.model_copy(
            update={
                "sample": own.pseudonym,
                "subject": subject and subject.pseudonym,
                "date": sample.date and sample.date - shift,
            }
        )

    def known(self, identifier: str, kind: Kind = "sample") -> str | None:
        """Its pseudonym, if it has one and this person may know it. Nothing is written."""
        try:
            (self._folder / "key").stat()
            pseudonym = self._entry(kind, identifier).pseudonym
            return pseudonym if (self._folder / pseudonym).exists() else None
        except (OSError, UserError):
            return None

    def look_up(self, text: str) -> list[Entry]:
        """By a pseudonym, or by what it stands for."""
        names = [text] if is_pseudonym(text) else [self.known(text, kind) for kind in _LETTERS]
        files = [self._folder / name for name in names if name]
        return [Entry.parse(read_json(file), str(file)) for file in files if file.exists()]

    def _entry(self, kind: Kind, identifier: str) -> Entry:
        text = f"{kind}:{identifier.casefold()}".encode(errors="backslashreplace")
        digest = hmac.digest(self._key, text, "sha256")
        return Entry(
            pseudonym=f"{_LETTERS[kind]}-{b32encode(digest).decode()[:12].lower()}",
            kind=kind,
            identifier=identifier.encode(errors="backslashreplace").decode(),
            days_earlier=1 + int.from_bytes(digest[16:]) % 365,
        )

    def _give(self, kind: Kind, identifier: str) -> Entry:
        entry = self._entry(kind, identifier)
        if not (file := self._folder / entry.pseudonym).exists():
            self._write(file, entry.model_dump_json().encode())
        return entry

    @cached_property
    def _key(self) -> bytes:
        file = self._folder / "key"
        try:
            if not file.exists():
                with FileLock(self._made_folder() / "key.lock"):
                    # A new key beside an old map would part each person from their samples.
                    if not file.exists() and not any(self._folder.glob("[SP]-*")):
                        self._write(file, secrets.token_bytes(_KEY_BYTES))
            if len(key := file.read_bytes()) == _KEY_BYTES:
                return key
            state = "It is damaged"
        except OSError as error:
            state = error.strerror or "It cannot be read"
        raise UserError(
            f"{FOLDER}/key: {state}. Pseudonyms need it: restore it from a backup, or work as "
            "the person who holds the project."
        )

    def _made_folder(self) -> Path:
        """For the owner alone, or for the group too where that may write to the project."""
        mode = 0o770 if self._root.stat().st_mode & stat.S_IWGRP else 0o700
        private_folder(Project(self._root))
        self._folder.mkdir(mode=mode, exist_ok=True)
        return self._folder

    def _write(self, file: Path, content: bytes) -> None:
        with replacing(file) as draft:
            draft.touch(mode=self._folder.stat().st_mode & 0o660)
            draft.write_bytes(content)
