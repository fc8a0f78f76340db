"""Looking over the drop folder: which files are new and ready, and why the others wait."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from seqwarrant.service.drop.completeness import being_written, is_temporary
from seqwarrant.service.drop.manifest import READS, VARIANTS, Row, read_manifest
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import collecting
from seqwarrant.storage import digests

_MANIFESTS = (".tsv", ".csv", ".xlsx", ".xls", ".ods")  # The last two, to be refused aloud.


class Seen(Frozen):
    """A file as it was when it was last opened, so that it is not opened again."""

    stamp: str
    rows: str  # The digest of what a manifest said of it.
    problem: str | None = None
    repeat: str | None = None  # What it repeats.


class Memory(Frozen):
    """Files go by their paths from the drop folder."""

    listing: str = ""  # Its digest, once all in it has been dealt with.
    seen: dict[str, Seen] = {}  # noqa: RUF012
    waiting: dict[str, str] = {}  # noqa: RUF012


@dataclass(frozen=True)
class Arrival:
    name: str
    rows: list[Row]
    seen: Seen


@dataclass
class Survey:
    listing: str
    ready: list[Arrival] = field(default_factory=list)
    seen: dict[str, Seen] = field(default_factory=dict)
    waiting: dict[str, str] = field(default_factory=dict)  # With the reason.
    settling: bool = False


def _is_closed(folder: Path) -> bool:
    """A link is not followed. A mounted disk's lost+found is nobody's data."""
    is_open = os.access(folder, os.R_OK | os.X_OK) and not folder.is_symlink()
    return not is_open and folder.name != "lost+found"


def _listed(folder: Path) -> Iterator[tuple[str, str]]:
    """Each file's name and stamp. A folder that cannot be entered is listed too, with a slash."""
    for top, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not (is_temporary(name) or being_written(name))]
        prefix = "" if (here := Path(top)) == folder else f"{here.relative_to(folder)}/"
        closed = [f"{name}/" for name in folders if _is_closed(here / name)]
        for name in (*names, *closed):
            with suppress(OSError):  # It was renamed meanwhile.
                if not is_temporary(name):
                    yield prefix + name, digests.stamp(here / name)


@lru_cache(maxsize=2**16)
def _manifest(path: Path, stamp: str) -> tuple[list[Row], list[str]]:
    rows, problems = list[Row](), list[str]()
    try:
        with collecting(problems):
            rows = read_manifest(path, problems) if path.is_file() else []  # A pipe would block.
    except OSError as error:
        problems.append(f"The manifest cannot be read: {error.strerror}.")
    return rows, problems


def _as_text(manifest: Path) -> bytes | None:
    """For searching, in any usual encoding. None for a workbook, or where it cannot be read."""
    with suppress(OSError):
        content = manifest.read_bytes().replace(b"\0", b"").lower()
        return None if content.startswith(b"pk\3\4") else content
    return None


def _may_be_named(name: str, faulty: dict[Path, list[bytes | None]]) -> bool:
    """A stray table of other things must not hold every file back."""
    word = os.fsencode(Path(name).name).lower()
    texts = (text for folder in Path(name).parents for text in faulty.get(folder, ()))
    return any(text is None or word in text for text in texts)


def survey(folder: Path, memory: Memory, settle: float) -> Survey | None:
    """None where nothing has changed, which costs one `stat` a file."""
    stamps = dict(_listed(folder))
    found = Survey(digests.of_value(stamps))
    if found.listing == memory.listing:
        return None
    for name in [name for name in stamps if not name.isprintable() or name != name.strip()]:
        found.waiting[ascii(name)] = "Its name has odd characters. Rename it."
        del stamps[name]
    for name in [name for name in stamps if name.endswith("/")]:
        found.waiting[name] = "The folder is a link, or cannot be read. Mend that."
        del stamps[name]
    # By ctime, the last part of a stamp: a copy tool may set mtime back.
    changed = {name: int(stamp.rpartition(":")[2]) / 1e9 for name, stamp in stamps.items()}
    fresh = {name for name in stamps if time.time() - changed[name] < settle}
    copying = set(filter(None, map(being_written, stamps)))
    manifests = [name for name in stamps if name.lower().endswith(_MANIFESTS)]
    unsettled = [name for name in fresh | copying if name.lower().endswith(_MANIFESTS)]
    expecting = {Path(name).parent for name in unsettled}
    found.settling = bool(fresh)

    rows: dict[str, list[Row]] = {}
    faulty: dict[Path, list[bytes | None]] = {}  # By folder.
    for manifest in sorted(set(manifests) - set(unsettled), key=lambda name: (changed[name], name)):
        valid, problems = _manifest(folder / manifest, stamps[manifest])
        named: dict[str, list[Row]] = {}
        for row in valid:
            named.setdefault(str(Path(manifest).parent / row.file), []).append(row)
        rows |= named  # The latest manifest has the last word.
        if problems:
            faulty.setdefault(Path(manifest).parent, []).append(_as_text(folder / manifest))
            found.waiting[manifest] = " ".join(problems[:5])
    found.seen = {
        name: seen for name, seen in memory.seen.items() if name in stamps or name in rows
    }
    for name in rows.keys() - stamps.keys() - found.seen.keys():
        found.waiting[name] = "A manifest names it, and it has not come."

    for name in sorted(stamps, key=lambda name: (changed[name], name)):
        if not name.lower().endswith(READS + VARIANTS):
            continue
        said = [row.model_dump(mode="json", exclude={"row"}) for row in rows.get(name, [])]
        now, before = Seen(stamp=stamps[name], rows=digests.of_value(said)), found.seen.get(name)
        is_same = before and before.stamp == now.stamp
        if before and is_same and (before.rows == now.rows or not (said or before.problem)):
            found.waiting |= {name: before.problem} if before.problem else {}
        elif name in fresh or name in copying or expecting.intersection(Path(name).parents):
            found.waiting[name] = "It, or a manifest beside it, may still be arriving."
        elif not said and _may_be_named(name, faulty):
            found.waiting[name] = "A manifest that may name it has faults."
        else:
            found.ready.append(Arrival(name, rows.get(name, []), now))
    return found
