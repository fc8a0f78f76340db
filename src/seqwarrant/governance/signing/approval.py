"""Requesting, approving and revoking."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from seqwarrant.governance.plans.changes import changes
from seqwarrant.governance.plans.inputs import pinned_link
from seqwarrant.governance.plans.proposal import Proposal
from seqwarrant.governance.project import AUDIT, POLICY, Project
from seqwarrant.governance.record.history import History
from seqwarrant.governance.record.ledger import now
from seqwarrant.governance.refusal import Refusal
from seqwarrant.governance.signing import decisions, warrants
from seqwarrant.governance.signing.policies import approver_with, authority_faults, founded
from seqwarrant.governance.signing.ssh import sign, signer
from seqwarrant.governance.signing.store import opened, recording, stored
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.policy import Person, site_policy
from seqwarrant.spec.reading.files import read_json
from seqwarrant.spec.warrant import Covers, Request, RequestFile, Revocation, Signed, Warrant
from seqwarrant.storage.atomic import write_bytes
from seqwarrant.storage.digests import canonical

_NOT_ALLOWED = "the signer may not approve this plan"


@dataclass(frozen=True)
class Draft:
    """A warrant that awaits its signature. `changed` is None with no other to compare with."""

    warrant: Warrant
    changed: list[str] | None


def last_covered(project: Project, history: History) -> Covers | None:
    with suppress(UserError):  # A damaged warrant must not stand in the way of its replacement.
        if history.approval:
            signed = stored(project, Warrant, history.approval["warrant"])
            return opened(signed, Warrant).covers
    return None


def _pins(
    project: Project, history: History, proposal: Proposal
) -> tuple[dict[str, str], list[str]]:
    """Whole digests of the large inputs that a job has hashed, and those that changed since."""
    pins, changed = {}, []
    for name, bound in proposal.covers.inputs.items():
        if pinned := history.digest(str(pinned_link(name, bound))):
            pins[name] = project.digests(proposal.files[name])
            changed += [f"input {name} changed"] * (pins[name] != pinned)
    project.digests.save()
    return pins, changed


def _request_path(project: Project, digest: str) -> Path:
    return project.root / AUDIT / "requests" / f"{digest[:16]}.request.json"


def request(project: Project, proposal: Proposal, key: Path) -> Path:
    covers, policy = proposal.covers, proposal.covers.rules
    history = founded(project, policy)
    previous = last_covered(project, history)
    asked = Request(
        digest=covers.digest,
        previous=previous.digest if previous else None,
        pins=_pins(project, history, proposal)[0],
        follows=history.head,
        requester=signer(key, policy.requesters + policy.approvers, "a requester or an approver"),
        time=now(),
    )
    file = RequestFile(request=sign(asked, key), covers=covers, previous=previous)
    write_bytes(path := _request_path(project, covers.digest), canonical(file.plain()))
    project.ledger.append(
        "requested",
        request=file.request.sha256,
        plan=covers.digest,
        requester=asked.requester.plain(),
    )
    return path


def read_request(path: Path) -> RequestFile:
    file = RequestFile.parse(read_json(path), str(path))
    wrong = list(warrants.request_faults(file.request, file.covers.digest, file.covers.rules))
    if opened(file.request, Request).previous != (file.previous and file.previous.digest):
        wrong.append("What the request gives as the last approved plan was edited.")
    if wrong:
        raise Refusal("the request is not genuine", *(f"{path}: {fault}" for fault in wrong))
    return file


def open_request(project: Project, history: History, covers: Covers) -> Signed | None:
    """This plan's request, until a warrant takes it up."""
    waiting = _request_path(project, covers.digest)
    asked = read_request(waiting).request if waiting.exists() else None
    return asked if asked and asked.sha256 not in history.spent else None


def _unsigned(
    covers: Covers,
    pins: dict[str, str],
    follows: str,
    asked: Signed | None,
    approver: Person,
    yes: bool,
) -> Warrant:
    policies = {str(POLICY): covers.rules} | site_policy()
    time = now()
    warrant = Warrant(
        digest=covers.digest,
        covers=covers,
        pins=pins,
        follows=follows,
        request=asked,
        requester=opened(asked, Request).requester if asked else approver,
        approver=approver,
        time=time,
        expires=time + decisions.lifetime(policies),
        yes=yes,
    )
    if wrong := list(decisions.signing_faults(policies, warrant)):
        raise Refusal(_NOT_ALLOWED, *wrong)
    return warrant


def draft(project: Project, proposal: Proposal, key: Path, yes: bool) -> Draft:
    """For approval in the project. It takes up this plan's request, if one is waiting."""
    covers = proposal.covers
    history = founded(project, covers.rules)
    fresh = open_request(project, history, covers)
    pins, repinned = _pins(project, history, proposal)
    approver = approver_with(key, covers.rules, history.authority)
    warrant = _unsigned(covers, pins, history.head, fresh, approver, yes)
    if wrong := list(authority_faults(approver, yes, history.authority)):
        raise Refusal(_NOT_ALLOWED, *wrong)
    previous = last_covered(project, history)
    return Draft(warrant, changes(previous, covers) + repinned if previous else None)


def countersignature(file: RequestFile, key: Path, yes: bool) -> Draft:
    """For approval on any machine, without the data."""
    asked = opened(file.request, Request)
    approver = approver_with(key, file.covers.rules, (file.previous or file.covers).rules.authority)
    warrant = _unsigned(file.covers, asked.pins, asked.follows, file.request, approver, yes)
    return Draft(warrant, changes(file.previous, file.covers) if file.previous else None)


def record(project: Project, signed: Signed, covers: Covers) -> Path:
    """Make a signed warrant the project's current one."""
    warrant = opened(signed, Warrant)
    warrants.require_same_plan(warrant, covers)
    facts = warrants.facts(signed)
    with project.ledger.locked():
        history = project.history
        wrong = list(warrants.faults(signed, history.authority, history.hashes))
        if {signed.sha256, facts["request"]} & history.spent:
            wrong.append("This warrant or its request was used before. Make a new request.")
        if wrong:
            raise Refusal("the warrant is not genuine", *wrong)
        with recording(project, Warrant, signed) as path:
            project.ledger.append("approved", **facts)
    return path


def revoke(project: Project, key: Path | None) -> str:
    """Stopping needs no authority, so anyone who can write the ledger may. A key names who did."""
    history = project.history
    if history.approval is None or history.revoked:
        raise UserError(f"{project.ledger.path} holds no warrant in force: nothing to revoke.")
    sha256: str = history.approval["warrant"]
    facts = {}
    if key:
        people = history.authority.approvers if history.authority else ()
        people += (Person(**history.approval["requester"]),)
        revocation = Revocation(warrant=sha256, by=signer(key, people, "an approver"))
        facts = {"by": revocation.by.plain(), "signature": sign(revocation, key).signature}
    project.ledger.append("revoked", warrant=sha256, **facts)
    return sha256
