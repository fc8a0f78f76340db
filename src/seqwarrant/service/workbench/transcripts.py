"""Each person's conversations.

A transcript lists the digests of notes, one an event, so erasing the notes erases the words.
"""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from seqwarrant.governance.privacy import notes
from seqwarrant.governance.project import Project
from seqwarrant.service.workbench.schemas import Event, Talk
from seqwarrant.storage import digests

_TITLE = 80


def folder(project: Project, user: str) -> Path:
    return project.root / notes.PRIVATE / "transcripts" / digests.of_value(user)[:32]


def add(project: Project, transcript: Path, event: str, data: dict[str, Any]) -> None:
    digest = notes.keep(project, json.dumps({"event": event, "data": data}, ensure_ascii=False))
    transcript.parent.mkdir(parents=True, exist_ok=True)
    with transcript.open("a") as file:
        file.write(f"{digest}\n")


def listed(transcript: Path) -> list[str]:
    """An unfinished last line is being written now."""
    return transcript.read_text().split("\n")[:-1] if transcript.exists() else []


def events(project: Project, kept: list[str]) -> list[Event]:
    texts = (notes.recall(project, digest) for digest in kept)
    return [Event.model_validate_json(text) for text in texts if text]


def talks(project: Project, user: str) -> list[Talk]:
    """The latest first."""
    found = [
        Talk(
            id=path.name,
            title=first.data["text"][:_TITLE],
            time=datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat(),
        )
        for path in folder(project, user).glob("*")
        for first in events(project, listed(path)[:1])
    ]
    return sorted(found, key=lambda talk: talk.time, reverse=True)
