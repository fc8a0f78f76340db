"""Each dropped sample runs alone, so a swap shows only once the runs are compared."""

from seqwarrant.governance.project import RUNS, Project
from seqwarrant.governance.record.ledger import now
from seqwarrant.service.drop.tickets import Ticket
from seqwarrant.spec.errors import UserError

PAGE = RUNS / "identity.html"  # No job makes it, so it does not belong in results/.


def checked(project: Project, done: list[Ticket]) -> list[Ticket]:
    """Writes the page anew. A ticket's reason then says whether its sample is flagged."""
    from seqwarrant.views.pages import write_page  # An idle pass loads neither.
    from seqwarrant.views.twins.read import flags_by_sample

    try:
        flags, fault = flags_by_sample(project), None
    except (UserError, OSError) as error:  # One damaged run must not stop those that come after.
        flags, fault = [], str(error)
    runs = len(project.history.children)
    write_page(project.root / PAGE, "flags.html", flags=flags, fault=fault, runs=runs, time=now())

    def remark(sample: str) -> str | None:
        kinds = ", ".join(sorted({flag.kind for flag in flags if sample in flag.samples}))
        if fault:
            return f"Its identity was not compared: see {PAGE}."
        return f"Its identity is flagged ({kinds}): see {PAGE}." if kinds else None

    return [ticket.but(reason=remark(ticket.name)) for ticket in done]
