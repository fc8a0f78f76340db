"""A tool's run as a child of the service's project, under that one's standing warrant."""

import functools
import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from seqwarrant.governance.auditing.verify import verify
from seqwarrant.governance.plans.proposal import examine_tools
from seqwarrant.governance.plans.tools import open_fields
from seqwarrant.governance.plans.tools.offer import Offer
from seqwarrant.governance.project import RESULTS, RUNS, Project
from seqwarrant.governance.refusal import Refusal
from seqwarrant.governance.signing import warrants
from seqwarrant.governance.signing.store import recorded
from seqwarrant.governance.standing import filling, templates
from seqwarrant.runner.projects import children
from seqwarrant.service.tools.placement import used
from seqwarrant.service.tools.project import offer
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.files import read_json
from seqwarrant.spec.tool_plan import Asked
from seqwarrant.spec.tools import RESULT, Problem, ToolCard, ToolRun
from seqwarrant.spec.warrant import Warrant

ENTRY_POINT = "serve"
_LOG_BYTES = 64 * 1024
_JUDGING = threading.Lock()


def problems(service: Project, run: ToolRun, uploads: Mapping[str, Path]) -> list[Problem]:
    """All that `prepare` would refuse the run for. It is safe in any thread."""
    hours, found = 0.0, []
    try:
        found = open_fields.problems(offered := offer(service), run, uploads)
        if not found:
            hours = offered.cards[run.tool_id].granted(run.resources).cpu_hours
        with _JUDGING:
            lapsed = _lapsed(_own_copy(offered.root), offered, hours)
    except UserError as error:
        lapsed = [text.replace(warrants.APPROVE, "").strip() for text in error.problems]
    if lapsed:
        sign = f"Run `seqwarrant approve --standing --key KEY` in {service.root.absolute()}."
        found.insert(0, Problem(code="not_approved", message=" ".join([*lapsed, sign])))
    return found


@functools.cache
def _own_copy(root: Path) -> Project:
    """A project follows its ledger as it grows, which two threads must not do at once."""
    return Project(root)


def _lapsed(service: Project, offered: Offer, hours: float) -> list[str]:
    warrants.current(service, examine_tools(offered, service.digests))
    return list(templates.overdrafts(offered.plan.standing, service.history, ENTRY_POINT, hours))


def prepare(service: Project, run_id: str, run: ToolRun, uploads: Mapping[str, Path]) -> Project:
    """The child, authorised and ready for Snakemake. It changes folder, so a worker calls it.

    It raises Lapsed for what is wrong with the warrant, and Refusal for what is with the run.
    """
    asked = Asked(run=run, uploads={k: path.absolute() for k, path in used(run, uploads).items()})
    content = asked.model_dump_json(exclude_unset=True).encode()
    child = children.create_with(service, run_id, open_fields.ASKED, content)
    with service.recording_refusals(ENTRY_POINT):
        filling.fill(service, child, ENTRY_POINT)
    return child


def result_files(child: Project) -> dict[str, Path]:
    """By name, as the ledger has them. `results` verifies them."""
    return {os.path.relpath(path, RESULTS): child.root / path for path in child.history.results}


def results(child: Project) -> dict[str, Any]:
    """Raises Refusal unless they verify, and fit the schema of the card that was approved."""
    if faults := verify(child, inputs=False).faults:
        raise Refusal("a child run does not verify", *faults)
    if not (path := result_files(child).get(RESULT)):
        raise Refusal("the run has no results", "The run has no results. See its log.")
    covers = recorded(child, Warrant, child.history.run_warrant or "").covers
    card = ToolCard.model_validate(covers.plan["tools"][covers.samples[0]["tool_id"]])
    found = read_json(path)
    if faults := open_fields.schema_faults(
        {**card.outputs_schema, "type": "object"}, found, RESULT
    ):
        raise Refusal("the results do not fit the tool's schema", *faults)
    return dict(found)


def logs(service: Project, run_id: str) -> dict[str, str]:
    """The end of each job's log, by its name. The head's own may name the site's files."""
    found, folder = {}, service.root / RUNS / run_id / "logs"
    for path in sorted(folder.rglob("*.log")):
        with suppress(OSError), path.open("rb") as file:  # A job that starts again removes its own.
            file.seek(max(0, path.stat().st_size - _LOG_BYTES))
            found[str(path.relative_to(folder))] = file.read(_LOG_BYTES).decode(errors="replace")
    return found
