"""A conversation on disk. It points to the notes beside the ledger, so they can be erased."""

import secrets
from pathlib import Path
from typing import Self

from seqwarrant.governance.privacy import notes
from seqwarrant.governance.project import Project
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.files import read_json
from seqwarrant.storage.atomic import write_bytes

FOLDER = notes.PRIVATE / "conversations"
REMEMBERED = 4  # Turns.


class Turn(Frozen):
    """No result is kept: the next turn's model may be one that may not see it."""

    request: str  # A note's digest, as is the question.
    question: str | None = None


class Conversation(Frozen):
    id: str
    turns: tuple[Turn, ...] = ()

    @classmethod
    def new(cls) -> Self:
        return cls(id=secrets.token_hex(4))

    @classmethod
    def resumed(cls, project: Project, wanted: str | None) -> Self:
        """The one with this id, or else the latest."""
        asked = [e["conversation"] for e in project.ledger.entries() if e["event"] == "asked"]
        kept = [name for name in asked if _path(project, name).exists()]
        if not (found := [name for name in kept if wanted in (None, name)]):
            known = ", ".join(list(dict.fromkeys(reversed(kept)))[:5]) or "none"
            raise UserError(
                f"{FOLDER} has no conversation {wanted or 'to resume'}. The latest are: {known}. "
                "Leave the option out to begin one."
            )
        return cls.named(project, found[-1])

    @classmethod
    def named(cls, project: Project, name: str) -> Self:
        """It is new where none has this id."""
        path = _path(project, name)
        return cls.parse(read_json(path), str(path)) if path.exists() else cls(id=name)

    def earlier(self, project: Project) -> list[tuple[str, str]]:
        """Who spoke, and their words."""
        spoken = (
            (speaker, digest and notes.recall(project, digest))
            for turn in self.turns[-REMEMBERED:]
            for speaker, digest in (("Earlier", turn.request), ("You asked", turn.question))
        )
        return [(speaker, words) for speaker, words in spoken if words]

    def save(self, project: Project, *turns: Turn) -> None:
        longer = self.model_copy(update={"turns": (*self.turns, *turns)})
        write_bytes(_path(project, self.id), longer.model_dump_json().encode())


def _path(project: Project, name: str) -> Path:
    return project.root / FOLDER / f"{Path(name).name}.json"
