"""What a methods paragraph is written from: the signed plan, and the jobs behind the results."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from seqwarrant.genome.vcf import Vcf
from seqwarrant.governance.project import Project
from seqwarrant.spec.errors import UserError
from seqwarrant.views.provenance.lineage import Done, Lineage
from seqwarrant.views.provenance.software import Software, software, tool_of
from seqwarrant.views.record.plan import short_digest


class Facts:
    def __init__(self, project: Project, lineage: Lineage, sha256: str) -> None:
        self._root, self._lineage = project.root, lineage
        self.covers = lineage.warrant(sha256).covers
        self.plan = self.covers.plan
        self.pilot = lineage.history.pilot
        self.references: list[str] = []
        # Not all that lies behind the results: a kept score descends from an earlier plan's calls.
        results = lineage.history.results
        calls = lineage.behind(path for path in results if path.startswith("results/calls/"))
        jobs = {job.finished["seq"]: job for job in [*lineage.makers(results), *calls]}
        self.jobs = list(jobs.values())
        self.software = software(lineage, self.jobs)
        self.reuses = any(job.finished["warrant"] != sha256 for job in self.jobs)

    def ran(self, *steps: str, **wildcards: str) -> list[Done]:
        jobs = (job for job in self.jobs if job.step in steps)
        return [job for job in jobs if wildcards.items() <= job.submitted["wildcards"].items()]

    def tool(self, job: Done) -> Software | None:
        return tool_of(job, self._lineage.warrant(job.submitted["warrant"]).covers)

    def headers(self, *steps: str) -> Iterator[Vcf]:
        """Of the calls that those steps made. An export may hold none."""
        for job in self.ran(*steps):
            with suppress(OSError, UserError):
                yield Vcf(self._root / job.submitted["outputs"][0])

    def digest(self, name: str) -> str:
        return short_digest(self.covers, name)

    def cite(self, tools: Iterable[Software | None]) -> str:
        named = []
        for tool in filter(None, dict.fromkeys(tools)):
            if tool.citation and tool.citation not in self.references:
                self.references.append(tool.citation)
            mark = f" [{self.references.index(tool.citation) + 1}]" if tool.citation else ""
            named.append(f"{tool}{mark}")
        return " and ".join(named)
