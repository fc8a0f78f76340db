"""The service's SQLite file, which the server's threads and its workers share."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seqwarrant.governance.privacy.notes import private_folder
from seqwarrant.governance.project import Project
from seqwarrant.spec.errors import UserError

VERSION = 1
_SCHEMA = """
CREATE TABLE runs (
    run_id TEXT PRIMARY KEY, owner TEXT NOT NULL, request TEXT NOT NULL, uploads TEXT NOT NULL,
    granted TEXT NOT NULL, server TEXT NOT NULL, idempotency_key TEXT, state TEXT NOT NULL,
    submitted REAL NOT NULL, started REAL, ended REAL, cancelling INTEGER NOT NULL DEFAULT 0,
    workers INTEGER NOT NULL DEFAULT 0, error TEXT, UNIQUE (owner, idempotency_key)
);
CREATE INDEX runs_by_state ON runs (state);
CREATE TABLE results (run_id TEXT PRIMARY KEY, content TEXT NOT NULL);
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, run_id TEXT NOT NULL, time REAL NOT NULL, state TEXT NOT NULL,
    message TEXT NOT NULL, origin TEXT, UNIQUE (run_id, origin)
);
CREATE TABLE uploads (
    upload_id TEXT PRIMARY KEY, owner TEXT NOT NULL, path TEXT NOT NULL, size INTEGER NOT NULL,
    created REAL NOT NULL
);
CREATE INDEX uploads_by_owner ON uploads (owner);
CREATE TABLE tokens (
    sha256 TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, created REAL NOT NULL
)
"""


class _Opened:
    """Closes as its thread ends. A bare connection is a cycle, and waits for the collector."""

    def __init__(self, path: Path) -> None:
        self.connection = sqlite3.connect(path, 60, isolation_level=None, check_same_thread=False)
        self.connection.row_factory = sqlite3.Row
        weakref.finalize(self, self.connection.close).atexit = False  # A daemon may still use it.


class Database:
    def __init__(self, service: Project) -> None:
        self.folder = private_folder(service).absolute() / "serve"
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._path = path = self.folder / "state.sqlite"
        self._threads = threading.local()
        path.touch(mode=0o600)  # SQLite gives its other files the same mode.
        try:
            self.connection.execute("PRAGMA journal_mode = WAL")
            with self.writing() as db:
                if not (version := db.execute("PRAGMA user_version").fetchone()[0]):
                    for statement in _SCHEMA.split(";"):
                        db.execute(statement)
                    db.execute(f"PRAGMA user_version = {(version := VERSION)}")
                if version == VERSION:  # A file of this version may be older than the index.
                    db.execute("CREATE INDEX IF NOT EXISTS runs_by_start ON runs (owner, started)")
        except sqlite3.DatabaseError as error:
            raise UserError(f"{path}: {error}. Restore it, or move it away.") from None
        if version != VERSION:
            raise UserError(
                f"{path} has the schema version {version}, and this seqwarrant reads {VERSION}. "
                "Use the seqwarrant that wrote it."
            )

    @property
    def connection(self) -> sqlite3.Connection:
        """This thread's own. A reader never waits for a writer."""
        if not hasattr(self._threads, "opened"):
            self._threads.opened = _Opened(self._path)
        opened: _Opened = self._threads.opened
        return opened.connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which is on disk when the block ends."""
        with self.connection as db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self.connection.execute(query, values).fetchall()

    def change(self, query: str, *values: object) -> int:
        """How many rows it changed."""
        with self.writing() as db:
            return db.execute(query, values).rowcount
