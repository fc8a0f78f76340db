"""What the ledger says is so, at its end or at any entry on the way."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from seqwarrant.governance.ledger import Entry
from seqwarrant.spec.policy import Authority


@dataclass
class History:
    head: str = ""
    hashes: set[str] = field(default_factory=set)
    authority: Authority | None = None  # Of the policy in force.
    authority_before: Authority | None = None  # In force when the last warrant was recorded.
    approval: Entry | None = None  # Only the last warrant counts.
    revoked: bool = False
    spent: set[str] = field(default_factory=set)  # Warrants and requests: each is recorded once.
    made: dict[str, Entry] = field(default_factory=dict)  # The job that vouches for each file.
    reused: set[int] = field(default_factory=set)  # Entries whose reuse the last warrant records.
    _taken: int = 0

    def follow(self, entries: list[Entry]) -> "History":
        """Catch up with a ledger that has grown."""
        for entry in entries[self._taken :]:
            self.take(entry)
        return self

    def take(self, entry: Entry) -> None:
        self._taken += 1
        self.head = entry["hash"]
        self.hashes.add(self.head)
        match entry["event"]:
            case "founded" if self.authority is None:
                self.authority = Authority(**entry["authority"])
            case "approved":
                self.authority_before = self.authority
                self.authority = Authority(**entry["authority"])
                self.approval, self.revoked, self.reused = entry, False, set()
                self.spent |= {entry["warrant"], entry["request"]} - {None}
            case "adopted":
                before, self.authority = self.authority, Authority(**entry["authority"])
                self.revoked |= before != self.authority  # The warrant was signed under another.
                self.spent.add(entry["adoption"])
            case "revoked":
                self.revoked = True
            case "submitted":  # Snakemake removes a job's old outputs before it starts.
                self._forget(entry["outputs"])
            case "finished" | "hypothesised":
                self.made |= dict.fromkeys(entry["outputs"], entry)
            case "reused":
                self.reused.update(entry["entries"])
            case "set_aside":
                self._forget(entry["files"])

    def _forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.made.pop(path, None)

    def digest(self, path: str) -> str | None:
        return self.made[path]["outputs"][path] if path in self.made else None
