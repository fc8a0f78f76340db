"""The ledger: hash-chained JSON Lines.

A line ends with `,"hash":"H"}`, where H is the SHA-256 of the bytes before that. Each line's `prev`
is the H of the line above. So the chain is checked over the stored bytes, whatever they hold.
"""

import getpass
import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic_core import from_json

from seqwarrant.governance.record import telemetry
from seqwarrant.governance.refusal import Faulty
from seqwarrant.spec.errors import UserError
from seqwarrant.storage import digests
from seqwarrant.storage.atomic import write_bytes

Entry = dict[str, Any]
FORMAT = 1
_START = "0" * 64


def _sealed(body: bytes) -> bytes:
    return body + b',"hash":"%s"}' % digests.of_bytes(body).encode()


_SEAL = len(_sealed(b""))


def now() -> datetime:
    return datetime.now(UTC)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container or a node may have no name for the user.
        return str(os.getuid())


class Ledger:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._entries: list[Entry] = []
        self._faults: list[str] = []
        self._read_to = 0
        self._threads = threading.RLock()
        self._processes = FileLock(path.with_suffix(".lock"), thread_local=False)

    def read(self) -> tuple[list[Entry], list[str]]:
        """Every entry that can be read, and every break in the chain. Reads only what is new."""
        with self._threads:
            size = self.path.stat().st_size if self.path.exists() else 0
            if size < self._read_to:
                self._faults.append(f"{self.path} was cut short while it was in use.")
            elif size > self._read_to:
                with self.path.open("rb") as file:
                    file.seek(self._read_to)
                    # An unfinished last line is being written now, or was torn by a crash.
                    for line in takewhile(lambda line: line.endswith(b"\n"), file):
                        self._take(line[:-1])
            return self._entries, self._faults

    def _take(self, line: bytes) -> None:
        if line.endswith(b"\r") and not self._read_to:
            raise UserError(
                f"{self.path} has Windows line ends, so it is not the bytes that were chained. "
                "Copy the project again as binary files, or use an export's zip."
            )
        self._read_to += len(line) + 1
        number = self._entries[-1]["seq"] + 1 if self._entries else 1
        try:
            entry = from_json(line)
            intact = _sealed(line[:-_SEAL]) == line
            follows = (entry["seq"] - number, entry["prev"]) == (0, self._head)
            if entry["format"] != FORMAT and intact:
                raise UserError(f"{self.path} was written by a newer seqwarrant. Upgrade it.")
        except (ValueError, KeyError, TypeError):
            self._faults.append(f"{self.path} entry {number} is not a ledger entry.")
            return
        if not intact:
            self._faults.append(f"{self.path} entry {number} was altered after it was written.")
            return
        if not follows:
            self._faults.append(
                f"{self.path} entry {entry['seq']} does not follow the one above it: "
                "entries were removed, changed or reordered."
            )
        self._entries.append(entry)

    @property
    def _head(self) -> str:
        return str(self._entries[-1]["hash"]) if self._entries else _START

    def entries(self) -> list[Entry]:
        """The entries of an unbroken chain."""
        entries, faults = self.read()
        if faults:
            raise UserError(f"{faults[0]} Restore the ledger from a copy, or start a new project.")
        return entries

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other writers out, so that a decision and its entry are one step."""
        with self._threads, self._processes:
            yield

    def append(self, event: str, **facts: object) -> Entry:
        return self.extend([{"event": event, **facts}])[0]

    def extend(self, events: list[Entry]) -> list[Entry]:
        """Append several entries with one write."""
        try:
            return self._extend(events)
        except OSError as error:
            raise Faulty(
                "the ledger cannot be written",
                f"{self.path} cannot be written ({error.strerror}), so nothing may run or be "
                "signed. Free some space or mend its permissions, and try again.",
            ) from None

    def _extend(self, events: list[Entry]) -> list[Entry]:
        with self.locked(), self.path.open("a+b", buffering=0) as file:
            entries, faults = self.read()
            if file.seek(0, os.SEEK_END) < self._read_to:
                raise UserError(faults[-1])
            file.seek(self._read_to)
            pending = [*self._set_aside(file.read()), *events]
            head, lines = self._head, []
            for seq, event in enumerate(pending, entries[-1]["seq"] + 1 if entries else 1):
                stamp = now().isoformat(timespec="milliseconds")
                entry: Entry = {
                    "format": FORMAT,
                    "seq": seq,
                    "time": stamp,
                    "user": _login(),
                }
                entry |= event | {"prev": head}
                text = json.dumps(entry, separators=(",", ":"), ensure_ascii=False)
                body = text.encode(errors="replace")[:-1]
                lines.append(_sealed(body) + b"\n")
                head = digests.of_bytes(body)
            file.truncate(self._read_to)
            rest = b"".join(lines)
            while rest:  # A full disk first gives a short write, and then the error.
                rest = rest[file.write(rest) :]
            # If a power cut loses a job's end, the job runs again. Nothing else may be lost.
            if any(event["event"] != "finished" for event in events):
                os.fsync(file.fileno())
            telemetry.follow(written := self.read()[0][len(entries) - len(events) :])
            return written

    def _set_aside(self, torn: bytes) -> list[Entry]:
        if not torn:
            return []
        sha256 = digests.of_bytes(torn)
        write_bytes(self.path.with_name("torn") / sha256[:16], torn)
        return [{"event": "torn", "sha256": sha256, "size": len(torn)}]
