"""Judging a release: a second signature, over the ledger's head and the results."""

from collections.abc import Iterator

from seqwarrant.governance.project import POLICY
from seqwarrant.governance.record.history import History
from seqwarrant.governance.signing.decisions import Policies
from seqwarrant.governance.signing.ssh import is_signed_by
from seqwarrant.governance.signing.store import opened
from seqwarrant.spec.warrant import Release, Signed, Warrant

WITHDRAWN = "the last run's warrant was revoked or replaced"


def signing_faults(policies: Policies, release: Release, warrant: Warrant) -> Iterator[str]:
    """Why this person may not release, in this way, what was made under this warrant."""
    who = release.releaser
    for where, policy in policies.items():
        # A site that lists no releasers leaves the choice to the project.
        allowed = policy.releasers or (policy.approvers if where == str(POLICY) else ())
        if allowed and not who.among(allowed):
            yield f"{where} does not list {who} as a releaser. Ask one who is."
        if not policy.self_release and any(map(who.is_same, (warrant.requester, warrant.approver))):
            yield (
                f"{who.name} requested or approved this plan, and {where} has self_release: false. "
                "Ask another releaser."
            )
        if release.yes and not policy.allow_yes:
            yield f"{where} forbids --yes. Run `seqwarrant release` at a terminal."


def faults(signed: Signed, history: History, warrant: Warrant) -> Iterator[str]:
    """Why a release was never good, judged from the ledger above it and the last run's warrant."""
    release = opened(signed, Release)
    if not is_signed_by(signed, Release, release.releaser):
        yield f"The release does not bear the signature of {release.releaser}."
    if release.follows != history.head:
        yield "The release was signed over another ledger. This one was changed after that."
    if (release.warrant, release.results) != (history.run_warrant, history.results):
        yield "The release is of other results than the ledger records."
    if release.complete not in (None, history.complete):
        yield "The release and the ledger disagree on whether the whole plan had run."
    if history.run_withdrawn:
        yield f"The release was signed after {WITHDRAWN}."
    # The policy that was signed with the plan, so that nobody can loosen it after the fact.
    yield from signing_faults({str(POLICY): warrant.covers.rules}, release, warrant)
