"""A ticket's way through its child run. Each step can be done again after a kill."""

import subprocess
import time
from collections.abc import Sequence

from seqwarrant.governance.project import RUNS, Project
from seqwarrant.governance.refusal import Lapsed, Refusal
from seqwarrant.governance.standing import filling
from seqwarrant.runner.projects import children
from seqwarrant.service.drop.tickets import Ticket, Tickets
from seqwarrant.spec.errors import UserError

ENTRY_POINT = "watch"
BACK_OFF = (60, 600)  # Seconds before each further try.
KILLS = 10  # A head that the system kills every time must not be started for ever.


def start(
    project: Project, tickets: Tickets, ticket: Ticket, warrant: str, arguments: Sequence[str]
) -> tuple[Ticket, subprocess.Popen[bytes] | None]:
    """Raises Lapsed, and leaves the ticket as it was, where the warrant has no room for it."""
    ticket = ticket.but(warrant=warrant, reason=None)
    try:
        child = children.create(project, ticket.name, ticket.sample)
        filling.fill(project, child, ENTRY_POINT)
        children.forget_exit(child)
        tickets.put(running := ticket.but(state="running"))
        return running, children.start(child, *arguments)
    except Lapsed:
        raise
    except Refusal as refusal:
        project.ledger.append("refused", action=ENTRY_POINT, reason=refusal.reason)
        return tickets.put(ticket.but(state="held", reason=str(refusal))), None
    except Exception as error:  # One odd file must not stop all that come after it.
        return tickets.put(_failed(ticket, str(error) or type(error).__name__)), None


def ended(project: Project, ticket: Ticket, warrant: str | None) -> Ticket | None:
    """What became of a running ticket, or None while it runs. `warrant` is the one in force."""
    try:
        child = Project(project.root / RUNS / ticket.name)
        if children.is_busy(child):
            return None
        if (code := children.exit_code(child)) == 0:
            filling.collect(project, child, ticket.twins)
            return ticket.but(state="done")
        if ticket.warrant != warrant:
            return ticket.but(state="waiting", reason="Its warrant ended while it ran.")
        if code is None:
            state = "waiting" if ticket.kills + 1 < KILLS else "set aside"
            return ticket.but(state=state, kills=ticket.kills + 1, reason="Its head was killed.")
        return _failed(ticket, children.why_failed(child))
    except (UserError, OSError) as error:
        return _failed(ticket, str(error))


def _failed(ticket: Ticket, reason: str) -> Ticket:
    failed = ticket.but(failures=ticket.failures + 1, reason=reason)
    if ticket.failures >= len(BACK_OFF):
        return failed.but(state="set aside")
    return failed.but(state="waiting", not_before=time.time() + BACK_OFF[ticket.failures])
