"""The watcher's state: a ticket for each sample. It names users' files, so it is private."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock

from seqwarrant.governance.privacy.notes import PRIVATE, private_folder
from seqwarrant.governance.project import Project
from seqwarrant.service.drop.survey import Memory
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.files import parse_json
from seqwarrant.spec.sheet import Sample
from seqwarrant.storage.atomic import write_bytes
from seqwarrant.storage.digests import canonical

State = Literal["waiting", "running", "done", "held", "set aside", "dismissed"]
OVER = ("done", "dismissed")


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

    @property
    def is_stuck(self) -> bool:
        return self.state in ("held", "set aside") or (
            self.state == "waiting" and self.failures > 0
        )

    def but(self, **changes: Any) -> "Ticket":
        return self.model_copy(update=changes)


class Tickets:
    """Those that are over lie apart, so that no pass reads them."""

    def __init__(self, project: Project) -> None:
        self._project, self._folder = project, project.root / PRIVATE / "watch"

    def lock(self) -> FileLock:
        """The watcher's. The system frees it, however that ends."""
        private_folder(self._project)
        self._folder.mkdir(mode=0o770, exist_ok=True)
        return FileLock(self._folder / "lock")

    def _path(self, key: str, done: bool) -> Path:
        return self._folder / ("done" if done else "open") / f"{key}.json"

    def get(self, key: str) -> Ticket | None:
        """A person's command and the watcher may each put it away while the other reads."""
        for path in (self._path(key, done) for done in (False, True)):
            with suppress(FileNotFoundError):
                return Ticket.parse(parse_json(path.read_bytes(), str(path)), str(path))
        return None

    def all(self, done: bool = False) -> list[Ticket]:
        """The first to arrive comes first."""
        found = []
        for path in self._path("", done).parent.glob("[!.]*.json"):
            if ticket := self.get(path.stem):  # It may have ended meanwhile.
                found.append(ticket)
        return sorted(found, key=lambda ticket: ticket.arrived)

    def put(self, ticket: Ticket) -> Ticket:
        path, away = (self._path(ticket.key, done) for done in (False, True))
        write_bytes(path, canonical(ticket.model_dump(mode="json")))
        if ticket.state in OVER:
            away.parent.mkdir(exist_ok=True)
            with suppress(FileNotFoundError):  # The other was first.
                path.replace(away)
        else:
            away.unlink(missing_ok=True)  # It may have been dismissed.
        return ticket

    def retry(self, which: str) -> None:
        """A dismissed sample comes back only by name. A watcher may be at work meanwhile."""
        dismissed = [t for t in self.all(done=True) if t.state == "dismissed" and which != "all"]
        for ticket in self._chosen(which, dismissed):
            self.put(ticket.but(state="waiting", reason=None, failures=0, kills=0, not_before=0))

    def dismiss(self, which: str) -> None:
        for ticket in self._chosen(which, []):
            self.put(ticket.but(state="dismissed"))

    def _chosen(self, which: str, also: list[Ticket]) -> list[Ticket]:
        """Among the stuck ones: by a sample's name, its file's, or `all`."""
        among = [ticket for ticket in self.all() if ticket.is_stuck] + also
        if not (chosen := [t for t in among if which in ("all", t.name, t.file)]):
            raise UserError(
                f"No sample that failed or is held goes by {which!r}. "
                "`seqwarrant watch --list` shows them."
            )
        return chosen

    def memory(self) -> Memory:
        try:
            return Memory.model_validate_json((self._folder / "folder.json").read_bytes())
        except (OSError, ValueError):  # Losing it costs time, and nothing else.
            return Memory()

    def remember(self, memory: Memory) -> None:
        write_bytes(self._folder / "folder.json", canonical(memory.model_dump()))
