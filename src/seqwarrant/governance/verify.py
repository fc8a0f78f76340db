"""Checking a project's record, offline: the chain, the signatures, the jobs and the results."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from seqwarrant.governance import warrants
from seqwarrant.governance.history import History
from seqwarrant.governance.ledger import Entry
from seqwarrant.governance.policies import adoption_faults
from seqwarrant.governance.project import RESULTS, Project
from seqwarrant.governance.signed import opened, stored
from seqwarrant.spec.errors import collecting
from seqwarrant.spec.warrant import Adoption, Warrant
from seqwarrant.storage.digests import Digests

_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")  # Left by looking at a folder.


@dataclass
class Verdict:
    faults: list[str] = field(default_factory=list)
    entries: int = 0
    warrants: int = 0
    jobs: int = 0
    results: int = 0


def verify(project: Project) -> Verdict:
    entries, broken = project.ledger.read()
    verdict, history = Verdict(list(broken), len(entries)), History()
    if not entries:
        verdict.faults.append(f"{project.ledger.path} is missing or empty.")
    for entry in entries:
        where = f"ledger entry {entry['seq']}"
        if entry["event"] == "approved":
            verdict.warrants += 1
            with collecting(verdict.faults):
                verdict.faults += [f"{where}: {f}" for f in _approval(project, history, entry)]
        elif entry["event"] == "adopted":
            with collecting(verdict.faults):
                signed = stored(project, Adoption, entry["adoption"])
                verdict.faults += [f"{where}: {f}" for f in adoption_faults(signed, history)]
                if opened(signed, Adoption).rules.authority.plain() != entry["authority"]:
                    verdict.faults.append(f"{where}: The entry does not say what was signed.")
        elif entry["event"] == "submitted":
            verdict.jobs += 1
            if not _under_warrant(history, entry):
                verdict.faults.append(
                    f"{where}: {entry['step']} was submitted with no valid warrant."
                )
        history.take(entry)
    _results(project, history, verdict)
    return verdict


def _approval(project: Project, history: History, entry: Entry) -> list[str]:
    signed = stored(project, Warrant, entry["warrant"])
    warrant = opened(signed, Warrant)
    faults = list(warrants.faults(signed, history.authority, history.hashes))
    recorded = (entry["authority"], datetime.fromisoformat(entry["expires"]), entry["approver"])
    if recorded != (
        warrant.covers.rules.authority.plain(),
        warrant.expires,
        warrant.approver.plain(),
    ):
        faults.append("The entry does not say what its warrant says.")
    return faults


def _under_warrant(history: History, entry: Entry) -> bool:
    approval = history.approval
    return (
        approval is not None
        and approval["warrant"] == entry["warrant"]
        and not history.revoked
        and datetime.fromisoformat(entry["time"]) < datetime.fromisoformat(approval["expires"])
    )


def _results(project: Project, history: History, verdict: Verdict) -> None:
    found = (project.root / RESULTS).rglob("*")
    files = [path for path in found if path.is_file() and path.name not in _LITTER]
    # With no cache: an auditor takes nothing from the project on trust.
    actual = {
        path.relative_to(project.root).as_posix(): digest
        for path, digest in Digests().of_all(files).items()
    }
    recorded = {path for path in history.made if Path(path).is_relative_to(RESULTS)}
    verdict.results = len(recorded)
    for path in sorted(recorded | actual.keys()):
        if path not in recorded:
            verdict.faults.append(f"{path} has no warrant: no recorded job made it.")
        elif path not in actual:
            verdict.faults.append(f"{path} is missing.")
        elif actual[path] != history.digest(path):
            verdict.faults.append(f"{path} changed after it was made.")
