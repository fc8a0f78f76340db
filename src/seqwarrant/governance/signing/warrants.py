"""Reading a warrant, and judging whether it is genuine and whether it still holds."""

from collections.abc import Iterator

from seqwarrant.governance.plans.changes import changes
from seqwarrant.governance.plans.proposal import Proposal
from seqwarrant.governance.project import POLICY, Project
from seqwarrant.governance.record.ledger import Entry, now
from seqwarrant.governance.refusal import Refusal
from seqwarrant.governance.signing import decisions
from seqwarrant.governance.signing.policies import authority_faults
from seqwarrant.governance.signing.ssh import is_signed_by
from seqwarrant.governance.signing.store import opened, stored
from seqwarrant.governance.standing import templates
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.policy import Authority, Policy
from seqwarrant.spec.warrant import Covers, Request, Signed, Warrant

APPROVE = "Review the plan and sign it with `seqwarrant approve --key KEY`."


def request_faults(signed: Signed, digest: str, policy: Policy) -> Iterator[str]:
    request = opened(signed, Request)
    if not is_signed_by(signed, Request, request.requester):
        yield f"The request does not bear the signature of {request.requester}. Ask for a new one."
    if request.digest != digest:
        yield "The request is for another plan. Ask for a new one."
    if not request.requester.among(policy.requesters + policy.approvers):
        yield f"{POLICY} does not list {request.requester}. Add them under requesters."


def faults(signed: Signed, in_force: Authority | None, hashes: set[str]) -> Iterator[str]:
    """Why a warrant was never good, judged from itself and the ledger above it."""
    warrant = opened(signed, Warrant)
    policy = warrant.covers.rules
    if warrant.standing:  # The parent's ledger judges that one's place in the history.
        yield from templates.derivation_faults(signed, warrant, warrant.standing)
        signer = Authority(policy="", approvers=(warrant.approver,), allow_yes=True)
        yield from faults(warrant.standing, signer, {warrant.follows})
        return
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
    yield from authority_faults(warrant.approver, warrant.yes, in_force)
    yield from decisions.signing_faults({str(POLICY): policy}, warrant)


def facts(signed: Signed) -> Entry:
    """What the ledger says of a warrant."""
    warrant = opened(signed, Warrant)
    return {
        "warrant": signed.sha256,
        "plan": warrant.digest,
        "request": warrant.request.sha256 if warrant.request else None,
        "requester": warrant.requester.plain(),
        "approver": warrant.approver.plain(),
        "expires": warrant.expires.isoformat(),
        "authority": warrant.covers.rules.authority.plain(),
    }


def require_same_plan(warrant: Warrant, covers: Covers) -> None:
    if warrant.digest != covers.digest:
        changed = (f"  {change}" for change in changes(warrant.covers, covers))
        message = "\n".join(["The plan changed after it was approved:", *changed, APPROVE])
        raise Refusal("the plan changed after approval", message)


def require_in_force(project: Project, sha256: str, warrant: Warrant) -> None:
    """Asked again before each job is submitted."""
    history = project.history
    if warrant.standing:
        parent = project.parent
        if not parent or (project.name, sha256) not in parent.history.fills:
            raise Refusal(
                "the run was not filled in from the standing warrant",
                "No parent project records this run. Drop the sample for `seqwarrant watch`.",
            )
        require_in_force(parent, warrant.standing.sha256, opened(warrant.standing, Warrant))
    if history.approval is None or history.approval["warrant"] != sha256:
        raise Refusal(
            "the warrant was replaced", "A newer warrant was signed. Start snakemake again."
        )
    if history.revoked:
        raise Refusal("the warrant was revoked", f"Warrant {sha256[:16]} was revoked. {APPROVE}")
    if now() >= warrant.expires:
        ended = f"{warrant.expires:%Y-%m-%d %H:%M} UTC"
        raise Refusal("the warrant expired", f"Warrant {sha256[:16]} expired on {ended}. {APPROVE}")


def current(project: Project, proposal: Proposal) -> tuple[str, Warrant]:
    """The warrant under which this proposal may run now, with its SHA-256."""
    history = project.history
    if history.approval is None:
        raise Refusal("the plan is not approved", f"Nobody has approved this plan. {APPROVE}")
    sha256 = history.approval["warrant"]
    try:
        signed = stored(project, Warrant, sha256)
        wrong = list(faults(signed, history.authority_before, history.hashes))
    except UserError as error:
        wrong = error.problems
    if wrong:
        raise Refusal("the warrant is not genuine", *wrong, APPROVE)
    warrant = opened(signed, Warrant)
    require_same_plan(warrant, proposal.covers)
    require_in_force(project, sha256, warrant)
    if wrong := list(decisions.signing_faults(proposal.policies, warrant)):
        raise Refusal("the site's policy does not accept the warrant", *wrong)
    return sha256, warrant
