"""The ledger's last lines, and whether it verifies. This runs in a worker."""

from seqwarrant.governance.auditing.verify import verify
from seqwarrant.governance.project import Project
from seqwarrant.service.workbench.schemas import LedgerView, Sentence
from seqwarrant.views.record import log, verdict


def ledger(project: Project, last: int, with_jobs: bool) -> LedgerView:
    found = verify(project, inputs=False)
    lines, _ = log.log(project, log.Filter(last=last), with_jobs)
    under_way = " A run is under way, and its unfinished files count as faults."
    return LedgerView(
        verified=not found.faults,
        headline=verdict.headline(found) + under_way * bool(found.faults and project.is_running()),
        faults=found.faults,
        statements=verdict.statements(found),
        lines=[Sentence.model_validate(vars(line)) for line in lines],
    )
