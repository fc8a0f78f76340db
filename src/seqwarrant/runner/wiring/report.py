"""Puts the governance page into `snakemake --report`.

No job can make it, since it must be true when the report is built.
"""

from pathlib import Path
from typing import Any

from snakemake.io import IOFile, report
from snakemake.logging import logger
from snakemake.sourcecache import LocalSourceFile

from seqwarrant.governance.auditing.verify import verify
from seqwarrant.governance.project import Project
from seqwarrant.storage.locations import BUNDLED
from seqwarrant.views.crate.contents import REPORTED_PAGE
from seqwarrant.views.record import governance_page


def add_governance(dag: Any, project: Project) -> None:
    """Snakemake reports a job's marked inputs too, so the page becomes one of a target's."""
    verdict = verify(project, inputs=False, digest=project.digests)
    governance_page.write(project, verdict, project.root / REPORTED_PAGE)
    if verdict.faults:
        logger.warning("The project does not verify. The report's Governance page says why.")
    page = report(
        REPORTED_PAGE,
        caption=LocalSourceFile(str(BUNDLED / "workflow" / "report" / "governance.rst")),
        category="Governance",
        labels={
            "view": "Governance",
            "record": "NOT verified" if verdict.faults else "verified",
            "results": ("released" if verdict.released else "not released")
            + ", and of only a part of the plan" * (verdict.complete is False),
        },
    )
    target = next(iter(dag.targetjobs))
    target.input.append(IOFile(page, target.rule))


def leave_out_missing(dag: Any) -> None:
    """Snakemake would stop at a view that is lost or not yet made, and so report no fault."""
    for file in (file for job in dag.jobs for file in (*job.input, *job.output)):
        if "report" in file.flags and not Path(file).exists():
            del file.flags["report"]
            logger.warning(f"The report leaves out {file}, which does not exist.")
