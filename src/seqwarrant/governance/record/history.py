"""What the ledger says is so, at its end or at any entry on the way."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from seqwarrant.governance.record.ledger import Entry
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
    run: Entry | None = None  # The start of the last run.
    run_warrant: str | None = None  # Of that run, or of the last child's.
    outcome: str | None = None  # Of that run, once it has ended.
    run_withdrawn: bool = False  # Its warrant was revoked, or was replaced before it started.
    open: dict[int, Entry] = field(default_factory=dict)  # Jobs with no recorded end.
    children: dict[str, str] = field(default_factory=dict)  # Each child run's head, by its folder.
    fills: set[tuple[str, str]] = field(default_factory=set)  # A child's folder, and its warrant.
    runs_filled: int = 0  # Under the last warrant, as is the next.
    hours_filled: float = 0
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
                self.runs_filled, self.hours_filled = 0, 0
                self.spent |= {entry["warrant"], entry["request"]} - {None}
            case "adopted":
                before, self.authority = self.authority, Authority(**entry["authority"])
                self.revoked |= before != self.authority  # The warrant was signed under another.
                self.spent.add(entry["adoption"])
            case "revoked":
                self.revoked = True
                self.run_withdrawn |= entry.get("warrant") == self.run_warrant
            case "started":
                self.run, self.outcome = entry, None
                self._runs_under(entry["warrant"])
            case "filled":
                self.fills.add((entry["path"], entry["derived"]))
                self.runs_filled += 1
                self.hours_filled += entry["cpu_hours"]
                self._runs_under(entry["warrant"])
            case "ended":
                self.outcome = entry["outcome"]
            case "submitted":  # Snakemake removes a job's old outputs before it starts.
                self._forget(entry["outputs"])
                self.open[entry["seq"]] = entry
            case "finished" | "hypothesised":
                self.made |= dict.fromkeys(entry["outputs"].keys(), entry)
                self.open.pop(entry.get("job", 0), None)
            case "failed":
                self.open.pop(entry["job"], None)
            case "child":
                self.children[str(entry["path"])] = entry["head"]
                self.made |= dict.fromkeys(entry.get("outputs", {}).keys(), entry)
            case "reused":
                self.reused.update(entry["entries"])
            case "set_aside":
                self._forget(entry["files"])

    def _forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.made.pop(path, None)

    def _runs_under(self, warrant: str) -> None:
        self.run_warrant = warrant
        self.run_withdrawn = self.revoked or warrant != (self.approval or {}).get("warrant")

    @property
    def results(self) -> dict[str, str]:
        """SHA-256 by path."""
        return {p: e["outputs"][p] for p, e in self.made.items() if p.startswith("results/")}

    @property
    def complete(self) -> bool | None:
        """Whether all of the last run's plan is done. A standing plan has no end: None."""
        if not self.run or self.run["warrant"] != self.run_warrant:
            return None
        if self.outcome != "completed":
            return False
        if "targets" in self.run:  # One that is out of date is set aside as a run starts.
            return all(path in self.made for path in self.run["targets"])
        # An older ledger names no targets, so its counts of jobs must serve.
        return bool(self.run.get("jobs", 0) >= sum(self.run.get("pending", {}).values()))

    @property
    def pilot(self) -> list[str]:
        """The samples that the last run was narrowed to, if it was."""
        return list((self.run or {}).get("pilot", ()))

    @property
    def samples(self) -> list[str]:
        """All of the last run's plan's."""
        return [name for name in (self.run or {}).get("pending", ()) if name]

    def digest(self, path: str) -> str | None:
        return self.made[path]["outputs"][path] if path in self.made else None
