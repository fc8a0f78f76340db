"""What the signed record says of the files that an export may hold or name."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from seqwarrant.governance.plans.inputs import link, pinned_link
from seqwarrant.governance.project import AUDIT, WORK, Project
from seqwarrant.governance.signing.store import recorded
from seqwarrant.spec.warrant import Warrant

METADATA, PAGE = "ro-crate-metadata.json", "governance.html"
REPORTED_PAGE = WORK / "report" / PAGE  # Its path in Snakemake's report.
_SIGNED = ("warrants", "releases", "adoptions")  # Folders in audit/.


@dataclass(frozen=True)
class Known:
    sha256: str | None  # None for a large input that no job has hashed whole.
    size: int | None = None


@dataclass(frozen=True)
class Record:
    """Of a project or a child run. Its paths start at that project's own folder."""

    project: Project
    prefix: str = ""  # That folder, within the export.

    def family(self) -> Iterator["Record"]:
        yield self
        for name in self.project.history.children:
            yield from Record(Project(self.project.root / name), f"{self.prefix}{name}/").family()

    @cached_property
    def warrant_digest(self) -> str | None:
        """Of the last run. A project whose runs are all children has only an approval."""
        history = self.project.history
        return history.run_warrant or (history.approval or {}).get("warrant")

    @cached_property
    def warrant(self) -> Warrant | None:
        sha256 = self.warrant_digest
        return recorded(self.project, Warrant, sha256) if sha256 else None

    @cached_property
    def inputs(self) -> dict[str, Known]:
        if not (warrant := self.warrant):
            return {}
        history, found = self.project.history, {}
        for name, bound in warrant.covers.inputs.items():
            whole = warrant.pins.get(name) or history.digest(str(pinned_link(name, bound)))
            sha256 = whole if bound.sampled else bound.sha256
            found[str(link(name, bound))] = Known(sha256, bound.size)
        return found

    @cached_property
    def workflow(self) -> dict[str, Known]:
        """Without seqwarrant's own code. A child run is not given a second copy."""
        covered = self.warrant.covers.workflow if self.warrant and not self.prefix else {}
        return {
            n: Known(sha256) for n, sha256 in covered.items() if not n.startswith("seqwarrant/")
        }

    @cached_property
    def torn(self) -> dict[str, Known]:
        return {
            f"{AUDIT}/torn/{entry['sha256'][:16]}": Known(entry["sha256"], entry["size"])
            for entry in self.project.ledger.entries()
            if entry["event"] == "torn"
        }

    @cached_property
    def files(self) -> dict[str, Known]:
        made = {
            path: Known(job["outputs"][path]) for path, job in self.project.history.made.items()
        }
        return made | self.inputs | self.workflow | self.torn

    def signed_files(self) -> list[str]:
        """The ledger and the signed documents, which vouch for themselves."""
        root, found = self.project.root, [self.project.ledger.path]
        for folder in _SIGNED:
            found += sorted((root / AUDIT / folder).glob("[!.]*.json"))
            found += sorted((root / AUDIT / folder).glob("[!.]*.json.sig"))
        return [path.relative_to(root).as_posix() for path in found]
