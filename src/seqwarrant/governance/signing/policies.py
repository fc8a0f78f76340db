"""Which policy is in force. A policy does not authorise itself: the one before it does."""

from collections.abc import Iterator
from pathlib import Path

from seqwarrant.governance.project import POLICY, Project
from seqwarrant.governance.record.history import History
from seqwarrant.governance.record.ledger import now
from seqwarrant.governance.refusal import Refusal
from seqwarrant.governance.signing.decisions import Policies
from seqwarrant.governance.signing.ssh import is_signed_by, signer
from seqwarrant.governance.signing.store import opened, recording
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.policy import Authority, Person, Policy, site_policy
from seqwarrant.spec.warrant import Adoption, Signed

NO_APPROVERS = f"{POLICY} lists no approvers. Add one, with a name and a public key."


def as_written(project: Project) -> Policies:
    return {str(POLICY): Policy.read(project.root / POLICY)} | site_policy()


def in_force(project: Project) -> Policies:
    """For what a policy decides with no warrant at hand, such as who may be told what."""
    policies = as_written(project)
    own = policies[str(POLICY)]
    # An older ledger has the policy as it was written.
    if founded(project, own).authority not in (own.normal.authority, own.authority):
        raise Refusal(
            "the policy changed, and nobody has signed for that",
            f"{POLICY} changed. An approver signs it with `seqwarrant approve --policy --key KEY`.",
        )
    return policies


def founded(project: Project, policy: Policy) -> History:
    """The history. Where there is none, this policy is the first, which nobody can sign for."""
    if project.history.authority is None:
        if not policy.approvers:  # Nobody could ever sign the next.
            raise UserError(NO_APPROVERS)
        with project.ledger.locked():
            if project.history.authority is None:
                project.ledger.append("founded", authority=policy.normal.authority.plain())
    return project.history


def authority_faults(approver: Person, yes: bool, before: Authority | None) -> Iterator[str]:
    people = before.approvers if before else ()
    if not approver.among(people):
        names = " or ".join(dict.fromkeys(person.name for person in people))
        yield (
            f"{approver} was added to {POLICY}, and nobody has signed for that. "
            f"The change takes effect when {names} runs `seqwarrant approve`."
        )
    if yes and before and not before.allow_yes:
        yield "The policy in force forbids --yes. Run `seqwarrant approve` at a terminal."


def approver_with(key: Path, policy: Policy, before: Authority | None) -> Person:
    return signer(key, policy.approvers + (before.approvers if before else ()), "an approver")


def draft_adoption(project: Project, key: Path, yes: bool) -> Adoption:
    policy = Policy.read(project.root / POLICY).normal
    history = founded(project, policy)
    approver = approver_with(key, policy, history.authority)
    wrong = list(authority_faults(approver, yes, history.authority))
    wrong += [NO_APPROVERS] * (not policy.approvers)
    if wrong:
        raise Refusal("the signer may not change the policy", *wrong)
    return Adoption(
        policy=policy.plain(), follows=history.head, approver=approver, time=now(), yes=yes
    )


def adoption_faults(signed: Signed, history: History) -> Iterator[str]:
    adoption = opened(signed, Adoption)
    if not is_signed_by(signed, Adoption, adoption.approver):
        yield f"The policy does not bear the signature of {adoption.approver}."
    if adoption.follows not in history.hashes or signed.sha256 in history.spent:
        yield "The policy was signed for another project, or over another history of this one."
    yield from authority_faults(adoption.approver, adoption.yes, history.authority)


def adopt(project: Project, signed: Signed) -> Path:
    adoption = opened(signed, Adoption)
    with project.ledger.locked():
        if wrong := list(adoption_faults(signed, project.history)):
            raise Refusal("the signer may not change the policy", *wrong)
        with recording(project, Adoption, signed) as path:
            project.ledger.append(
                "adopted",
                adoption=signed.sha256,
                approver=adoption.approver.plain(),
                authority=adoption.rules.authority.plain(),
            )
    return path
