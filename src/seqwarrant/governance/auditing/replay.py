"""Going through a ledger from its first entry, and judging each by what came before it."""

from collections.abc import Iterator
from datetime import datetime

from seqwarrant.governance.auditing import releases
from seqwarrant.governance.auditing.strays import Stray
from seqwarrant.governance.plans.inputs import link
from seqwarrant.governance.project import Project
from seqwarrant.governance.record.history import History
from seqwarrant.governance.record.ledger import Entry
from seqwarrant.governance.signing import warrants
from seqwarrant.governance.signing.policies import adoption_faults
from seqwarrant.governance.signing.ssh import is_signed_by
from seqwarrant.governance.signing.store import opened, path_of, stored
from seqwarrant.governance.standing import templates
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.policy import Person
from seqwarrant.spec.warrant import Adoption, Release, Revocation, Signed, Warrant
from seqwarrant.storage.digests import canonical

_KINDS: dict[str, type[Frozen]] = {"warrant": Warrant, "adoption": Adoption, "release": Release}


class Replay:
    def __init__(self, project: Project, entries: list[Entry]) -> None:
        self._project = project
        self.history = History()
        self.faults: list[str] = []
        self.signers: dict[Person, set[str]] = {}  # With their roles.
        self.warrants: dict[str, Warrant] = {}
        self.release: Release | None = None
        self.sealed = 0  # The number of the last release's entry.
        self.sealed_children: dict[str, str] = {}  # Their heads at that entry.
        self.jobs = 0
        self._inputs: dict[str, dict[str, str]] = {}  # By warrant: each link's digest.
        self._unread: set[str] = set()  # Warrants. Each is one fault, and not one for every job.
        judges = {
            "approved": self._approved,
            "adopted": self._adopted,
            "revoked": self._revoked,
            "released": self._released,
            "started": self._under_warrant,
            "filled": self._filled,
            "submitted": self._submitted,
            "finished": self._finished,
            "hypothesised": self._hypothesised,
        }
        for entry in entries:
            found: list[str] = []
            try:
                try:
                    judge = judges.get(entry["event"])
                    if judge and entry.get("warrant") not in self._unread:
                        found += judge(entry)
                except UserError as error:
                    found += error.problems
                self.history.take(entry)
            except (AttributeError, KeyError, TypeError, ValueError):
                found.append("It lacks what such an entry holds.")
            for fault in found:
                self.faults.append(f"ledger entry {entry['seq']}: {fault}")
        self.strays = list(self._unrecorded(entries))

    def _signed(self, person: Person, role: str) -> None:
        self.signers.setdefault(person, set()).add(role)

    def _approved(self, entry: Entry) -> Iterator[str]:
        history, sha256 = self.history, entry["warrant"]
        try:
            signed = stored(self._project, Warrant, sha256)
            self.warrants[sha256] = warrant = opened(signed, Warrant)
        except UserError as error:
            self._unread.add(sha256)
            yield f"{' '.join(error.problems)} So nothing that was done under it can be checked."
            return
        bound = warrant.covers.inputs
        self._inputs[sha256] = {str(link(name, each)): each.sha256 for name, each in bound.items()}
        self._signed(warrant.approver, "approver")
        self._signed(warrant.requester, "requester")
        yield from warrants.faults(signed, history.authority, history.hashes)
        parent = warrant.standing and self._project.parent
        if warrant.standing and not parent:
            yield "The warrant is a child run's. Verify the project that holds the run."
        facts = warrants.facts(signed)
        if {sha256, facts["request"]} & history.spent:
            yield "The warrant or its request was used before."
        if any(entry[key] != value for key, value in facts.items()):
            yield "The entry does not say what its warrant says."

    def _adopted(self, entry: Entry) -> Iterator[str]:
        signed = stored(self._project, Adoption, entry["adoption"])
        adoption = opened(signed, Adoption)
        self._signed(adoption.approver, "approver")
        yield from adoption_faults(signed, self.history)
        said = (adoption.rules.authority.plain(), adoption.approver.plain())
        if said != (entry["authority"], entry["approver"]):
            yield "The entry does not say what was signed."

    def _revoked(self, entry: Entry) -> Iterator[str]:
        if "by" in entry:
            revocation = Revocation(warrant=entry["warrant"], by=entry["by"])
            self._signed(revocation.by, "revoker")
            text = canonical(revocation.plain()).decode()
            signed = Signed(text=text, signature=entry["signature"])
            if not is_signed_by(signed, Revocation, revocation.by):
                yield f"The revocation does not bear the signature of {revocation.by}."

    def _released(self, entry: Entry) -> Iterator[str]:
        signed = stored(self._project, Release, entry["release"])
        release = opened(signed, Release)
        self._signed(release.releaser, "releaser")
        if not (warrant := self.warrants.get(release.warrant)):
            yield "The release names a warrant that this ledger lacks, or that cannot be read."
        elif wrong := list(releases.faults(signed, self.history, warrant)):
            yield from wrong
        elif entry["releaser"] != release.releaser.plain():
            yield "The entry does not say what was signed."
        else:
            self.release, self.sealed = release, entry["seq"]
            self.sealed_children = dict(self.history.children)

    def _under_warrant(self, entry: Entry) -> list[str]:
        approval, warrant = self.history.approval, self.warrants.get(entry["warrant"])
        # A run's start is not timed: the gate asks again for each of its jobs.
        if approval and warrant and entry["event"] == "started":
            return []
        if (
            approval
            and warrant
            and approval["warrant"] == entry["warrant"]
            and (entry["event"] == "filled" or entry["warrant"] == self.history.run_warrant)
            and not self.history.revoked
            and datetime.fromisoformat(entry["time"]) < warrant.expires
        ):
            return []
        return [f"{entry.get('step', 'A run')} was started with no valid warrant."]

    def _filled(self, entry: Entry) -> Iterator[str]:
        if wrong := self._under_warrant(entry):
            yield from wrong
        elif terms := templates.terms(self.warrants[entry["warrant"]].covers):
            asked = entry["entry_point"], entry["cpu_hours"]
            yield from templates.overdrafts(terms, self.history, *asked)
        else:
            yield "A child run was started under a warrant that is not standing."

    def _submitted(self, entry: Entry) -> list[str]:
        self.jobs += 1
        return self._under_warrant(entry)

    def _finished(self, entry: Entry) -> Iterator[str]:
        """If every job read only approved inputs and recorded outputs, all descends from those."""
        job = self.history.open.get(entry["job"])
        if not job or (job["warrant"], job["outputs"]) != (entry["warrant"], [*entry["outputs"]]):
            yield "No job was submitted to make these outputs."
            return
        approved, made = self._inputs.get(job["warrant"], {}), self.history.digest
        for path, digest in entry["inputs"].items():
            if digest != (approved.get(path) or made(path)):
                yield f"{job['step']} read a {path} that was neither approved nor made by a job."

    def _hypothesised(self, entry: Entry) -> Iterator[str]:
        for path in entry["outputs"]:
            if not path.startswith("results/hypotheses/") or ".." in path:
                yield f"{path} is no hypothesis, so it needs a job and a warrant."

    def _unrecorded(self, entries: list[Entry]) -> Iterator[Stray]:
        """A signed document outlives the loss of its entry."""
        events = ("approved", "adopted", "released")
        signing = [entry for entry in entries if entry.get("event") in events]
        for key, kind in _KINDS.items():
            recorded = {path_of(kind, str(entry.get(key))) for entry in signing}
            folder = path_of(kind, "").parent
            for path in sorted((self._project.root / folder).glob("[!.]*.json")):
                if folder / path.name not in recorded:
                    yield Stray(
                        folder.as_posix(),
                        path.name,
                        "is signed, but the ledger does not record it: the ledger's tail was cut, "
                        "or it was rewritten. If the command that signed it was killed, delete it.",
                    )
