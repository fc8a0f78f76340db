"""SHA-256 of values, files and folders, with a cache that notices any write."""

import hashlib
import json
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from seqwarrant.storage.atomic import write_bytes

# Some file systems stamp times to the second, so a newer file could change and keep its stamp.
_SETTLED_NS = 2 * 10**9


def canonical(value: object) -> bytes:
    """The one JSON spelling of a value."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), allow_nan=False).encode()


def of_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def of_value(value: object) -> str:
    return of_bytes(canonical(value))


def of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp(path: Path) -> str:
    """Changes whenever the file does: no program can set a ctime back."""
    stat = path.stat()
    return f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"


class Digests:
    """Digests of files and folders, remembered in `cache` where one is given."""

    def __init__(self, cache: Path | None = None) -> None:
        self._cache = cache
        self._known: dict[str, str] = {}
        self._unsaved = False
        if cache:
            with suppress(OSError, ValueError):  # A lost cache costs time, and nothing else.
                self._known = json.loads(cache.read_bytes())

    def __call__(self, path: Path) -> str:
        if path.is_dir():
            files = (file for file in path.rglob("*") if file.is_file())
            return of_value({file.relative_to(path).as_posix(): self(file) for file in files})
        before = stamp(path)
        if before in self._known:
            return self._known[before]
        settled = time.time_ns() - path.stat().st_ctime_ns > _SETTLED_NS
        digest = of_file(path)
        if settled:
            self.remember(before, digest)
        return digest

    def of_all(self, paths: Iterable[Path]) -> dict[Path, str]:
        """Hash on all cores: hashlib releases the interpreter's lock."""
        distinct = list(dict.fromkeys(paths))
        with ThreadPoolExecutor() as pool:
            return dict(zip(distinct, pool.map(self, distinct), strict=True))

    def remember(self, file_stamp: str, digest: str) -> None:
        self._known[file_stamp] = digest
        self._unsaved = True

    def save(self) -> None:
        if self._cache and self._unsaved:
            with suppress(OSError):  # The folder may be read-only.
                write_bytes(self._cache, canonical(self._known))
            self._unsaved = False
