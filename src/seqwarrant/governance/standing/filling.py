"""Runs under a standing warrant: authorising a child project, and taking in what it made."""

import shutil
from collections.abc import Collection

from seqwarrant.governance.auditing.verify import verify
from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.project import Project
from seqwarrant.governance.refusal import Lapsed, Refusal
from seqwarrant.governance.signing import approval, warrants
from seqwarrant.governance.signing.policies import founded
from seqwarrant.governance.signing.store import opened, path_of, stored
from seqwarrant.governance.standing import templates
from seqwarrant.spec.plan import Terms
from seqwarrant.spec.warrant import Signed, Warrant
from seqwarrant.storage.atomic import remove_drafts, replacing

_RENEW = "Have it signed with `seqwarrant approve --standing --key KEY`."


def in_force(parent: Project, entry_point: str) -> tuple[Signed, Terms]:
    """The standing warrant and its terms, if it has room for a run. Else it raises Lapsed."""
    try:
        proposal = examine(parent)
        sha256, _ = warrants.current(parent, proposal)
    except Refusal as refusal:
        problems = (text.replace(warrants.APPROVE, _RENEW) for text in refusal.problems)
        raise Lapsed(refusal.reason, *filter(None, problems)) from None
    if not (terms := templates.terms(proposal.covers)):
        raise Lapsed("the warrant is not standing", f"The plan has no `standing` section. {_RENEW}")
    if entry_point not in terms.entry_points:
        raise Lapsed(
            "the standing warrant is for another entry point",
            f"Add {entry_point} to standing.entry_points. {_RENEW}",
        )
    return stored(parent, Warrant, sha256), terms


def fill(parent: Project, child: Project, entry_point: str) -> None:
    """Authorise the child's run. Doing it again changes nothing, unless the warrant is new.

    It raises Lapsed for what is wrong with the warrant, and Refusal for what is with the sample.
    """
    standing, terms = in_force(parent, entry_point)
    proposal = examine(child)
    signed, hours = templates.derived(standing, proposal.covers), proposal.estimate.cpu_hours
    if wrong := list(templates.derivation_faults(signed, opened(signed, Warrant), standing)):
        raise Refusal("the run is outside the standing warrant", *wrong)
    with parent.ledger.locked():
        history = parent.history
        if (child.name, signed.sha256) not in history.fills:
            try:
                warrants.require_in_force(parent, standing.sha256, opened(standing, Warrant))
            except Refusal as refusal:
                raise Lapsed(refusal.reason, *refusal.problems) from None
            if wrong := list(templates.overdrafts(terms, history, entry_point, hours)):
                raise Lapsed("the standing warrant's budget is used up", *wrong, _RENEW)
            parent.ledger.append(
                "filled",
                warrant=standing.sha256,
                path=child.name,
                derived=signed.sha256,
                entry_point=entry_point,
                cpu_hours=hours,
            )
    if signed.sha256 not in founded(child, proposal.covers.rules).spent:
        _drop_unrecorded(child)
        approval.record(child, signed, proposal.covers)


def _drop_unrecorded(child: Project) -> None:
    """A kill can come between a derived warrant's file and its entry. Nobody signed that file."""
    recorded = {child.root / path_of(Warrant, sha256) for sha256 in child.history.spent}
    for signature in (child.root / path_of(Warrant, "")).parent.glob("*.json.sig"):
        if (document := signature.with_suffix("")) not in recorded and not signature.read_bytes():
            document.unlink(missing_ok=True)
            signature.unlink()


def collect(parent: Project, child: Project, results: Collection[str] = ()) -> None:
    """Record the child's head, once it has run for the last time, and copy these results up."""
    if results and (faults := verify(child, inputs=False).faults):
        raise Refusal("a child run does not verify", *faults)
    for path in results:
        copy = parent.root / path
        remove_drafts(copy)
        with replacing(copy) as draft:
            shutil.copyfile(child.root / path, draft)
    history = child.history
    with parent.ledger.locked():
        if parent.history.children.get(child.name) != history.head:
            outputs = {path: history.results[path] for path in results}
            parent.ledger.append("child", path=child.name, head=history.head, outputs=outputs)
