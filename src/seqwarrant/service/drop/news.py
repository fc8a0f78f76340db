"""What a person is told of each dropped file and sample."""

import time
from dataclasses import dataclass

from seqwarrant.governance.project import Project
from seqwarrant.service.drop.tickets import Ticket, Tickets


@dataclass(frozen=True)
class News:
    file: str | None  # None where it is withheld.
    state: str  # A ticket's; or `repeat`, or `not taken`.
    sample: str | None = None
    reason: str | None = None
    twin: str | None = None

    @property
    def detail(self) -> str:
        return " ".join(filter(None, (self.twin, self.reason)))

    @classmethod
    def of(cls, ticket: Ticket) -> "News":
        state, twin = str(ticket.state), ticket.twins[0] if ticket.state == "done" else None
        if state == "waiting" and ticket.not_before > time.time():
            state = "failed"
        return cls(ticket.file, state, ticket.name, ticket.reason, twin)


def overview(project: Project, ended: bool) -> list[News]:
    """What is left, as of the last pass. With `ended`, also what needs nothing more."""
    tickets = Tickets(project)
    memory, rows = tickets.memory(), []
    if ended:
        rows += [News.of(ticket) for ticket in tickets.all(done=True)]
        rows += [News(n, "repeat", reason=s.repeat) for n, s in memory.seen.items() if s.repeat]
    rows += map(News.of, tickets.all())
    return rows + [News(name, "not taken", reason=why) for name, why in memory.waiting.items()]
