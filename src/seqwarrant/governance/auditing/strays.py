"""Files and folders that someone put beside the record, and so named."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from seqwarrant.governance.project import RESULTS, RUNS, Project
from seqwarrant.governance.record.ledger import Entry

_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Stray:
    """A fault whose file's name is kept apart, so that a page for others can leave it out."""

    folder: str
    name: str
    why: str
    within: str = ""  # The child run, as its faults begin.

    def __str__(self) -> str:
        return f"{self.within}{self.folder}/{self.name} {self.why}"

    @property
    def nameless(self) -> str:
        return f"{self.within}Something in {self.folder}/ {self.why}"


def is_litter(path: Path) -> bool:
    """Left by looking at a folder, or by copying it on a Mac."""
    return (path.name in _LITTER or path.name.startswith("._")) and path.is_file()


def unknown_runs(project: Project, entries: list[Entry]) -> Iterator[Stray]:
    """A child's folder is made before it is authorised, so only one that shows work counts."""
    known = {
        str(entry.get("path")) for entry in entries if entry.get("event") in ("filled", "child")
    }
    for folder in sorted((project.root / RUNS).glob("*/")):
        if f"{RUNS}/{folder.name}" not in known and _shows_work(folder):
            yield Stray(str(RUNS), folder.name, "has no warrant: the ledger records no such run.")


def _shows_work(folder: Path) -> bool:
    try:
        ledger = folder / "audit/ledger.jsonl"
        started = ledger.is_file() and b'"event":"started"' in ledger.read_bytes()
        return started or any(not is_litter(path) for path in (folder / RESULTS).glob("*"))
    except OSError:  # A closed folder could hide anything.
        return True
