"""The watcher's state: a ticket for each sample. It names users' files, so it is private."""

from pathlib import Path
from typing import Any, Literal

from filelock import FileLock

from seqwarrant.governance.notes import PRIVATE
from seqwarrant.governance.project import Project
from seqwarrant.service.drop.survey import Memory
from seqwarrant.spec.documents import Frozen, read_json
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.sheet import Sample
from seqwarrant.storage.atomic import write_bytes
from seqwarrant.storage.digests import canonical

State = Literal["waiting", "running", "done", "held", "set aside"]
STUCK = ("held", "set aside")  # Until a person acts.


class Ticket(Frozen):
    key: str  # Of the file's content and, for a VCF, the sample's column.
    file: str  # As it was dropped.
    sample: Sample
    arrived: float
    state: State = "waiting"
    reason: str | None = None
    warrant: str | None = None  # The standing one under which it last started, or was held.
    failures: int = 0
    kills: int = 0
    not_before: float = 0

    @property
    def name(self) -> str:
        return self.sample.sample

    @property
    def twins(self) -> list[str]:
        return [f"results/twins/{self.name}.{kind}" for kind in ("json", "html")]

    def but(self, **changes: Any) -> "Ticket":
        return self.model_copy(update=changes)


class Tickets:
    """Finished ones lie apart, so that no pass reads them."""

    def __init__(self, project: Project) -> None:
        self._folder = project.root / PRIVATE / "watch"

    def lock(self) -> FileLock:
        """The watcher's. The system frees it, however that ends."""
        self._folder.parent.mkdir(mode=0o770, exist_ok=True)
        self._folder.mkdir(mode=0o770, exist_ok=True)
        return FileLock(self._folder / "lock")

    def _path(self, key: str, done: bool) -> Path:
        return self._folder / ("done" if done else "open") / f"{key}.json"

    def get(self, key: str) -> Ticket | None:
        paths = (self._path(key, done) for done in (False, True))
        return next((_read(path) for path in paths if path.exists()), None)

    def all(self, done: bool = False) -> list[Ticket]:
        """The first to arrive comes first."""
        found = []
        for path in self._path("", done).parent.glob("[!.]*.json"):
            if ticket := self.get(path.stem):  # It may have ended meanwhile.
                found.append(ticket)
        return sorted(found, key=lambda ticket: ticket.arrived)

    def put(self, ticket: Ticket) -> Ticket:
        write_bytes(
            path := self._path(ticket.key, False), canonical(ticket.model_dump(mode="json"))
        )
        if ticket.state == "done":
            self._path("", True).parent.mkdir(exist_ok=True)
            path.replace(self._path(ticket.key, True))
        return ticket

    def retry(self, which: str) -> list[Ticket]:
        """By a sample's name, its file's, or `all`. A watcher may be at work meanwhile."""
        stuck = [t for t in self.all() if t.state in STUCK or (t.state == "waiting" and t.failures)]
        if not (chosen := [t for t in stuck if which in ("all", t.name, t.file)]):
            raise UserError(
                f"No sample that failed or is held goes by {which!r}. "
                "`seqwarrant watch --list` shows them."
            )
        afresh = {"state": "waiting", "reason": None, "failures": 0, "kills": 0, "not_before": 0}
        return [self.put(ticket.but(**afresh)) for ticket in chosen]

    def memory(self) -> Memory:
        try:
            return Memory.model_validate_json((self._folder / "folder.json").read_bytes())
        except (OSError, ValueError):  # Losing it costs time, and nothing else.
            return Memory()

    def remember(self, memory: Memory) -> None:
        write_bytes(self._folder / "folder.json", canonical(memory.model_dump()))


def _read(path: Path) -> Ticket:
    return Ticket.parse(read_json(path), str(path))
