"""Reading a warrant, and judging whether it is genuine and whether it still holds."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from seqwarrant.governance import decisions
from seqwarrant.governance.changes import changes
from seqwarrant.governance.history import History
from seqwarrant.governance.ledger import now
from seqwarrant.governance.project import POLICY, Project, warrant_path
from seqwarrant.governance.proposal import Proposal
from seqwarrant.governance.refusal import Refusal
from seqwarrant.governance.signatures import is_signed_by
from seqwarrant.spec.documents import Frozen, parse_json
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.policy import Policy
from seqwarrant.spec.warrant import Covers, Request, Signed, Warrant

APPROVE = "Review the plan and sign it with `seqwarrant approve --key KEY`."
_Document = TypeVar("_Document", bound=Frozen)


def opened(signed: Signed, kind: type[_Document]) -> _Document:
    where = f"the {kind.__name__.lower()}"
    return kind.parse(parse_json(signed.text, where), where)


def signature_path(document: Path) -> Path:
    return document.with_name(f"{document.name}.sig")


def stored(project: Project, sha256: str) -> Signed:
    """The warrant that the ledger recorded under this digest."""
    path = project.root / warrant_path(sha256)
    try:
        signed = Signed(text=path.read_text(), signature=signature_path(path).read_text())
    except (OSError, UnicodeError):
        raise UserError(f"{path} or its signature is missing or unreadable.") from None
    if signed.sha256 != sha256:
        raise UserError(f"{path} was edited after it was signed.")
    return signed


def request_faults(signed: Signed, digest: str, policy: Policy) -> Iterator[str]:
    request = opened(signed, Request)
    if not is_signed_by(signed, Request, request.requester):
        yield f"The request does not bear the signature of {request.requester}. Ask for a new one."
    if request.digest != digest:
        yield "The request is for another plan. Ask for a new one."
    if not request.requester.among(policy.requesters + policy.approvers):
        yield f"{POLICY} does not list {request.requester}. Add them under requesters."


def authority_faults(warrant: Warrant, in_force: dict[str, Any] | None) -> Iterator[str]:
    """A policy does not authorise itself: its predecessor says who may sign it."""
    before = Policy.parse(in_force or {}, "the ledger")
    if not warrant.approver.among(before.approvers):
        names = " or ".join(dict.fromkeys(person.name for person in before.approvers))
        yield (
            f"{warrant.approver} was added to {POLICY}, and nobody has signed for that. "
            f"The change takes effect when {names} runs `seqwarrant approve`."
        )
    if warrant.yes and not before.allow_yes:
        yield "The policy in force forbids --yes. Run `seqwarrant approve` at a terminal."


def faults(signed: Signed, in_force: dict[str, Any] | None, hashes: set[str]) -> Iterator[str]:
    """Why a warrant was never good, judged from itself and the ledger above it."""
    warrant = opened(signed, Warrant)
    policy = warrant.covers.rules
    if not is_signed_by(signed, Warrant, warrant.approver):
        yield f"The warrant does not bear the signature of {warrant.approver}."
    if warrant.covers.digest != warrant.digest:
        yield "The warrant's digest is not that of what it covers."
    if warrant.follows not in hashes:
        yield "The warrant was signed for another project, or over another history of this one."
    if warrant.request:
        yield from request_faults(warrant.request, warrant.digest, policy)
    asker = opened(warrant.request, Request).requester if warrant.request else warrant.approver
    if asker != warrant.requester:
        yield f"The warrant names {warrant.requester} as its requester, who signed no request."
    yield from authority_faults(warrant, in_force)
    yield from decisions.signing_faults({str(POLICY): policy}, warrant)


def require_same_plan(warrant: Warrant, covers: Covers) -> None:
    if warrant.digest != covers.digest:
        changed = (f"  {change}" for change in changes(warrant.covers, covers))
        message = "\n".join(["The plan changed after it was approved:", *changed, APPROVE])
        raise Refusal("the plan changed after approval", message)


def require_in_force(history: History, sha256: str, warrant: Warrant) -> None:
    """Asked again before each job is submitted."""
    if history.approval is None or history.approval["warrant"] != sha256:
        raise Refusal(
            "the warrant was replaced", "A newer warrant was signed. Start snakemake again."
        )
    if history.revoked:
        raise Refusal("the warrant was revoked", f"Warrant {sha256[:16]} was revoked. {APPROVE}")
    if now() >= warrant.expires:
        ended = f"{warrant.expires:%Y-%m-%d %H:%M} UTC"
        raise Refusal("the warrant expired", f"Warrant {sha256[:16]} expired on {ended}. {APPROVE}")


def current(project: Project, history: History, proposal: Proposal) -> tuple[str, Warrant]:
    """The warrant under which this proposal may run now, with its SHA-256."""
    if history.approval is None:
        raise Refusal("the plan is not approved", f"Nobody has approved this plan. {APPROVE}")
    sha256 = history.approval["warrant"]
    try:
        signed = stored(project, sha256)
        wrong = list(faults(signed, history.authority_before, history.hashes))
    except UserError as error:
        wrong = error.problems
    if wrong:
        raise Refusal("the warrant is not genuine", *wrong, APPROVE)
    warrant = opened(signed, Warrant)
    require_same_plan(warrant, proposal.covers)
    require_in_force(history, sha256, warrant)
    if wrong := list(decisions.signing_faults(proposal.policies, warrant)):
        raise Refusal("the site's policy does not accept the warrant", *wrong)
    return sha256, warrant
