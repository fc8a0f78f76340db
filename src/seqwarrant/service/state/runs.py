"""Each run, with its place in the queue, its events and its results."""

import json
import secrets
import sqlite3
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock

from seqwarrant.governance.project import Project
from seqwarrant.service.state.database import Database
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.servers import ServerCard
from seqwarrant.spec.tools import Resources, ToolRun

RunState = Literal["QUEUED", "RUNNING", "COMPLETED", "FAILED", "CANCELLED"]
ENDED = ("COMPLETED", "FAILED", "CANCELLED")
_OPEN = "state IN ('QUEUED', 'RUNNING')"
# The turn is theirs who has the fewest runs going on a server, and then who last began one longest
# ago. Only a start moves a person back, so a large run is not passed over for ever by small ones.
_TURNS = f"""
WITH people AS (
    SELECT json_extract(server, '$.server_id') AS place,
        min(rowid) FILTER (WHERE state = 'QUEUED') AS oldest,
        count(*) FILTER (WHERE state = 'RUNNING') AS going,
        (SELECT max(started) FROM runs AS own WHERE own.owner = runs.owner) AS began
    FROM runs WHERE {_OPEN} GROUP BY place, owner HAVING oldest IS NOT NULL
)
SELECT first_value(oldest) OVER (PARTITION BY place ORDER BY going, began, oldest) FROM people
"""


class KeyReused(UserError):
    """An idempotency key came again with another request."""


@dataclass(frozen=True)
class Run:
    """Times are seconds since the epoch."""

    run_id: str
    owner: str
    request: ToolRun
    uploads: dict[str, Path]
    granted: Resources  # With the card's defaults.
    server: ServerCard  # As it was when the run was accepted.
    idempotency_key: str | None
    state: RunState
    error: str | None
    submitted: float
    started: float | None
    ended: float | None
    cancelling: bool
    workers: int  # How many have been started for it.


@dataclass(frozen=True)
class Event:
    seq: int
    time: float
    state: RunState
    message: str


class RunStore:
    def __init__(self, service: Project) -> None:
        self._db = Database(service)
        self.folder = self._db.folder

    def lock(self, name: str) -> FileLock:
        """The system frees it, however its holder ends."""
        return FileLock(self.folder / "locks" / name, thread_local=False)

    def _runs(self, where: str, *values: object) -> list[Run]:
        return list(map(_run, self._db.rows(f"SELECT * FROM runs WHERE {where}", *values)))

    def get(self, run_id: str) -> Run | None:
        return next(iter(self._runs("run_id = ?", run_id)), None)

    def of(self, owner: str, limit: int) -> list[Run]:
        """The newest first."""
        return self._runs("owner = ? ORDER BY rowid DESC LIMIT ?", owner, limit)

    def needing(self, upload_id: str) -> list[Run]:
        """The unfinished ones that have it as an input."""
        return self._runs(f"{_OPEN} AND ? IN (SELECT key FROM json_each(uploads))", upload_id)

    def count_unfinished(self, owner: str) -> int:
        query = f"SELECT count(*) FROM runs WHERE {_OPEN} AND owner = ?"
        return int(self._db.rows(query, owner)[0][0])

    def running(self) -> list[Run]:
        return self._runs("state = 'RUNNING'")

    def next_in_line(self) -> list[Run]:
        """For each server, the oldest queued run of the person whose turn it is."""
        return self._runs(f"rowid IN ({_TURNS})")

    def repeated(self, owner: str, key: str | None, request: ToolRun) -> Run | None:
        """The run that this person has already submitted under this idempotency key."""
        found = self._runs("owner = ? AND idempotency_key = ?", owner, key)
        if found and _text(found[0].request) != _text(request):
            raise KeyReused("That Idempotency-Key was used for another request. Give a new one.")
        return found[0] if found else None

    def accept(
        self,
        owner: str,
        request: ToolRun,
        uploads: Mapping[str, Path],
        granted: Resources,
        server: ServerCard,
        key: str | None = None,
    ) -> str:
        run_id = f"r{secrets.token_hex(8)}"
        files = json.dumps({name: str(path) for name, path in uploads.items()})
        values = (_text(request), files, granted.model_dump_json(), server.model_dump_json(), key)
        with self._db.writing() as db:
            if before := self.repeated(owner, key, request):
                return before.run_id
            db.execute(
                "INSERT INTO runs (run_id, owner, request, uploads, granted, server, "
                "idempotency_key, submitted, state) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'QUEUED')",
                (run_id, owner, *values, time.time()),
            )
            _note(db, run_id, f"Accepted for the server {server.server_id}.")
        return run_id

    def begin(self, run_id: str) -> bool:
        """Count one more worker for it. False where it has ended meanwhile."""
        change = "state = 'RUNNING', workers = workers + 1, started = coalesce(started, ?)"
        query = f"UPDATE runs SET {change} WHERE run_id = ? AND {_OPEN} RETURNING workers"
        with self._db.writing() as db:
            if rows := db.execute(query, (time.time(), run_id)).fetchall():
                again = rows[0]["workers"] > 1
                _note(db, run_id, "Its worker ended, and another took over." if again else "Begun.")
        return bool(rows)

    def end(
        self, run_id: str, state: RunState, error: str | None = None, results: object = None
    ) -> None:
        """The first end stands."""
        with self._db.writing() as db:
            _end(db, run_id, state, error, results)

    def cancel(self, run_id: str) -> None:
        """A running one is only marked. It ends once its worker has stopped its jobs."""
        query = f"UPDATE runs SET cancelling = 1 WHERE run_id = ? AND {_OPEN} RETURNING state"
        with self._db.writing() as db:
            if [row["state"] for row in db.execute(query, (run_id,))] == ["QUEUED"]:
                _end(db, run_id, "CANCELLED")

    def is_cancelling(self, run_id: str) -> bool:
        return bool(self._db.rows("SELECT 1 FROM runs WHERE run_id = ? AND cancelling", run_id))

    def results(self, run_id: str) -> dict[str, Any] | None:
        """Of a completed run: verified, and checked against the tool's schema, when it ended."""
        rows = self._db.rows("SELECT content FROM results WHERE run_id = ?", run_id)
        return json.loads(rows[0]["content"]) if rows else None

    def note(self, run_id: str, message: str, origin: str) -> None:
        """An event. One from the same origin is told once, however many workers see it."""
        with self._db.writing() as db:
            _note(db, run_id, message, origin)

    def events(self, run_id: str, after: int = 0) -> list[Event]:
        """Only the last event of a run has a state in ENDED."""
        query = "SELECT seq, time, state, message FROM events WHERE run_id = ? AND seq > ?"
        return [Event(*row) for row in self._db.rows(f"{query} ORDER BY seq", run_id, after)]


def _text(request: ToolRun) -> str:
    """A resource that is left out stays so: it means the card's default."""
    return json.dumps(request.model_dump(exclude_unset=True), sort_keys=True)


def _run(row: sqlite3.Row) -> Run:
    parsed: dict[str, Any] = {
        "request": ToolRun.model_validate(json.loads(row["request"])),
        "uploads": {name: Path(path) for name, path in json.loads(row["uploads"]).items()},
        "granted": Resources.model_validate_json(row["granted"]),
        "server": ServerCard.model_validate_json(row["server"]),
        "cancelling": bool(row["cancelling"]),
    }
    return Run(**dict(row) | parsed)


def _note(db: sqlite3.Connection, run_id: str, message: str, origin: str | None = None) -> None:
    db.execute(
        "INSERT OR IGNORE INTO events (run_id, time, state, message, origin) "
        "SELECT run_id, ?, state, ?, ? FROM runs WHERE run_id = ?",
        (time.time(), message, origin, run_id),
    )


def _end(
    db: sqlite3.Connection,
    run_id: str,
    state: RunState,
    error: str | None = None,
    results: object = None,
) -> None:
    error = error and error.encode(errors="replace").decode()
    query = f"UPDATE runs SET state = ?, error = ?, ended = ? WHERE run_id = ? AND {_OPEN}"
    if db.execute(query, (state, error, time.time(), run_id)).rowcount:
        _note(db, run_id, error or f"{state.capitalize()}.")
        if results is not None:
            db.execute("INSERT INTO results VALUES (?, ?)", (run_id, json.dumps(results)))
