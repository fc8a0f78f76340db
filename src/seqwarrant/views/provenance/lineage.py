"""The jobs behind a project's files, and the signed documents behind those."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from seqwarrant.governance.project import Project
from seqwarrant.governance.record.history import History
from seqwarrant.governance.record.ledger import Entry
from seqwarrant.governance.signing.store import recorded
from seqwarrant.spec.warrant import Warrant


@dataclass(frozen=True)
class Done:
    """A finished job, as the entries that tell of it."""

    run: Entry
    submitted: Entry
    finished: Entry
    scheduler_id: str | None

    @property
    def step(self) -> str:
        return str(self.submitted["step"])


class Lineage:
    def __init__(self, project: Project) -> None:
        self._project, self.history = project, History()
        self._warrants: dict[str, Warrant] = {}
        self._done: dict[int, Done] = {}
        self._sources: dict[int, list[int]] = {}  # What vouched for a job's inputs when it ended.
        history, ids = self.history, dict[int, str]()
        for entry in project.ledger.entries():
            if entry["event"] == "queued":
                ids |= dict.fromkeys(entry["jobs"], entry["id"])
            elif entry["event"] in ("finished", "hypothesised"):
                made = history.made
                self._sources[entry["seq"]] = [made[p]["seq"] for p in entry["inputs"] if p in made]
                if history.run and (job := history.open.get(entry.get("job", 0))):
                    self._done[entry["seq"]] = Done(history.run, job, entry, ids.get(job["seq"]))
            history.take(entry)

    def makers(self, paths: Iterable[str]) -> list[Done]:
        """The jobs that made these files, the latest first."""
        return list(self._jobs({self.history.made[path]["seq"] for path in paths}))

    def behind(self, paths: Iterable[str]) -> list[Done]:
        """Those, and every job that they descend from."""
        reached: set[int] = set()
        pending = {self.history.made[path]["seq"] for path in paths}
        while pending:
            reached |= pending
            pending = {source for seq in pending for source in self._sources.get(seq, ())} - reached
        return list(self._jobs(reached))

    def _jobs(self, seqs: set[int]) -> Iterator[Done]:
        return (self._done[seq] for seq in sorted(seqs, reverse=True) if seq in self._done)

    def warrant(self, sha256: str) -> Warrant:
        if sha256 not in self._warrants:
            self._warrants[sha256] = recorded(self._project, Warrant, sha256)
        return self._warrants[sha256]
