"""The plan and its approval. Each function runs in a worker."""

import shlex
from typing import Literal

from seqwarrant.governance.plans.changes import changes
from seqwarrant.governance.plans.proposal import Proposal, examine
from seqwarrant.governance.project import Project
from seqwarrant.governance.refusal import Refusal
from seqwarrant.governance.signing import approval, decisions, warrants
from seqwarrant.governance.signing.store import opened
from seqwarrant.governance.standing.templates import is_template
from seqwarrant.runner.projects import launcher
from seqwarrant.service.workbench.schemas import Approval, PlanView
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.warrant import Request
from seqwarrant.views.record.plan import cost, describe


def plan(project: Project) -> PlanView:
    view = PlanView(profiles=launcher.profiles(project))
    try:
        proposal = examine(project)
        view.changes = _changes(project, proposal)
    except UserError as error:
        view.problems = error.problems
        return view
    view.facts, view.digest = describe(proposal.covers), proposal.covers.digest
    view.cost, view.notes = cost(proposal.estimate), list(proposal.findings.notes)
    try:
        warrants.current(project, proposal)
        view.approved = True
    except Refusal as refusal:
        view.refusal = str(refusal)
    return view


def _changes(project: Project, proposal: Proposal) -> list[str] | None:
    previous = approval.last_covered(project, project.history)
    return changes(previous, proposal.covers) if previous else None


def waiting(project: Project, of: Literal["plan", "service"]) -> Approval:
    """A fault is given by its reason alone: its details may quote the data, and auditors ask."""
    try:
        return _waiting(project, of)
    except UserError as error:
        reason = error.reason if isinstance(error, Refusal) else "the project cannot be read"
        text = f"Nothing can be signed: {reason}."
        return Approval(of=of, state="faulty", text=text, command=_command(project, "check"))


def _waiting(project: Project, of: Literal["plan", "service"]) -> Approval:
    proposal, history = examine(project), project.history
    covers = proposal.covers
    view = Approval(of=of, state="signed", text="It is approved.", digest=covers.digest)
    try:
        _, warrant = warrants.current(project, proposal)
        view.requester, view.approver = str(warrant.requester), str(warrant.approver)
        view.expires = warrant.expires.isoformat(timespec="seconds")
        return view
    except Refusal as refusal:
        view.text, view.changes = f"It waits: {refusal.reason}.", _changes(project, proposal)
    view.state = "needs_signature"
    view.command = _command(project, f"approve{' --standing' * is_template(covers)} --key KEY")
    if asked := approval.open_request(project, history, covers):
        view.requester = str(opened(asked, Request).requester)
    elif reason := decisions.needs_two_people(proposal.policies, covers.plan["data_class"]):
        view.state, view.command = "needs_request", _command(project, "request --key KEY")
        view.text += f" One person requests it and another approves, since {reason}."
    return view


def _command(project: Project, words: str) -> str:
    return f"cd {shlex.quote(str(project.root))} && seqwarrant {words}"
