"""Where things lie in a project."""

import fcntl
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from seqwarrant.governance.record.history import History
from seqwarrant.governance.record.ledger import Ledger
from seqwarrant.governance.refusal import Refusal
from seqwarrant.spec.errors import UserError
from seqwarrant.storage.digests import Digests

PLAN = Path("config/config.yaml")
POLICY = Path("config/policy.yaml")
SHEET = Path("config/samples.tsv")
AUDIT = Path("audit")
RESULTS = Path("results")
COUNTS = "results/calls/{sample}.counts.json"
RUNS = Path("runs")  # Child projects, each with a ledger of its own.
WORK = Path("work")  # Private: its links and caches hold the users' own file names.


@dataclass(frozen=True)
class Project:
    root: Path = Path()

    def __post_init__(self) -> None:
        if not (self.root / PLAN).exists() and not (self.root / AUDIT).is_dir():
            raise UserError(
                f"{self.root.absolute()} is not a project: it has no {PLAN}. "
                "Change to a project's folder, or make one with `seqwarrant init`."
            )

    @cached_property
    def parent(self) -> "Project | None":
        """A child run has a sheet of its own. Its plan, policy and paths are its parent's."""
        above = self.root.resolve().parent
        is_child = above.name == RUNS.name and (above.parent / AUDIT).is_dir()
        return Project(above.parent) if is_child and not (self.root / PLAN).exists() else None

    @property
    def name(self) -> str:
        """A child's, in its parent's ledger."""
        return (RUNS / self.root.resolve().name).as_posix()

    def relative(self, message: str) -> str:
        """Without this folder's own place, which may be private or temporary."""
        if not self.root.is_absolute():
            return message
        return re.sub(rf"(?<!\S){re.escape(str(self.root))}/", "", message)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.root / AUDIT / "ledger.jsonl")

    @cached_property
    def _history(self) -> History:
        return History()

    @property
    def history(self) -> History:
        """As of now."""
        return self._history.follow(self.ledger.entries())

    @cached_property
    def digests(self) -> Digests:
        return Digests((self.parent or self).root.absolute() / WORK / "cache" / "digests.json")

    @cached_property
    def run_lock(self) -> FileLock:
        """Held by Snakemake's head process. The system frees it, however that ends."""
        return FileLock(self.root / AUDIT / "run.lock")

    def is_running(self) -> bool:
        """Asks without writing, so that someone who may only read gets the right answer too."""
        try:
            with Path(self.run_lock.lock_file).open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    @contextmanager
    def recording_refusals(self, action: str) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.ledger.append("refused", action=action, reason=refusal.reason)
            raise
