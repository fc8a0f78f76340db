"""Exporting a project as a Workflow Run RO-Crate."""

import json
import os
import shutil
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory

from seqwarrant.governance.auditing.contents import locate
from seqwarrant.governance.auditing.verify import Verdict, verify
from seqwarrant.governance.plans.code import workflow_files
from seqwarrant.governance.plans.inputs import link
from seqwarrant.governance.plans.names import DEEPVARIANT, sample_name
from seqwarrant.governance.privacy.pseudonyms import is_pseudonym
from seqwarrant.governance.project import AUDIT, COUNTS, RESULTS, Project
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.sheet import Sample
from seqwarrant.storage.sharing import write_for_group
from seqwarrant.views.crate.archive import pack
from seqwarrant.views.crate.contents import METADATA, PAGE, Record
from seqwarrant.views.crate.graph import describe
from seqwarrant.views.crate.verify import verify_crate
from seqwarrant.views.record import governance_page
from seqwarrant.views.record.verdict import INCOMPLETE

_UNRELEASED = "No release covers its results. For an auditor, run `seqwarrant release` first."


@dataclass(frozen=True)
class Export:
    path: Path
    head: str
    embedded: list[str]
    left_out: list[str]  # Results and inputs, which it gives by digest.
    altered: list[str]  # Workflow files that are no longer what the warrant covers.
    released: bool
    complete: bool | None

    def __str__(self) -> str:
        lines = [
            f"Wrote {self.path}. It holds {len(self.embedded):,} files, "
            f"and gives {len(self.left_out):,} more by digest alone.",
            *(
                f"{name} is left out: it is not the version that was approved."
                for name in self.altered
            ),
            *[_UNRELEASED] * (not self.released),
            *[INCOMPLETE] * (self.complete is False),
        ]
        return "\n".join(lines)


def export(
    project: Project, out: Path | None = None, results: bool = False, inputs: bool = False
) -> Export:
    """A zip or a folder, by the extension of `out`. `inputs` brings the results too."""
    out = out or project.root / f"export-{project.history.head[:12]}.zip"
    _require_free(project, out)
    top = Record(project)
    verdict = _verified(top)
    sources = {
        record.prefix + name: path
        for record in top.family()
        for name, path in _sources(record, results or inputs, inputs).items()
    }
    altered = [name for name in top.workflow if name not in sources]
    out.parent.mkdir(parents=True, exist_ok=True)
    write_for_group(out.parent)
    with TemporaryDirectory(prefix=".export-", dir=out.parent) as scratch:
        draft = Path(scratch, "crate")
        for name, path in sources.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, draft / name)
        governance_page.write(project, verdict, draft / PAGE)
        (draft / METADATA).write_text(json.dumps(describe(top, draft, altered), indent=1))
        copy = verify_crate(draft)
        if copy.faults or copy.head != verdict.head:
            raise UserError(*copy.faults, "The project changed meanwhile. Export it again.")
        # Taking the name fails if something took it meanwhile, which a rename would replace.
        if out.suffix.lower() == ".zip":
            draft = pack(draft, Path(scratch, "crate.zip"))
            out.touch(exist_ok=False)
        else:
            out.mkdir()
        draft.replace(out)
    embedded = sorted([*sources, PAGE, METADATA])
    return Export(
        out, verdict.head, embedded, copy.unchecked, altered, verdict.released, verdict.complete
    )


def _require_free(project: Project, out: Path) -> None:
    if os.path.lexists(out):
        raise UserError(f"{out} exists, and an export replaces nothing. Give another name.")
    for folder in (AUDIT, RESULTS):
        if out.resolve().is_relative_to((project.root / folder).resolve()):
            raise UserError(
                f"{out} is in {folder}/, which the ledger accounts for. Give another place."
            )


def _verified(top: Record) -> Verdict:
    project = top.project
    _require_idle(project)
    verdict = verify(project, digest=project.digests)
    if verdict.faults:
        raise UserError(*verdict.faults, "Verification failed, so nothing was exported.")
    if not top.warrant or not (verdict.run or verdict.children):
        raise UserError("Nothing has run yet. Approve the plan and run `snakemake` first.")
    for record in top.family():
        _require_idle(record.project)
    return verdict


def _require_idle(project: Project) -> None:
    if project.is_running():
        raise UserError("A run is under way. Wait for it to end: see `seqwarrant status`.")


def _sources(record: Record, results: bool, inputs: bool) -> dict[str, Path]:
    """What to embed, and where each lies now."""
    project, warrant = record.project, record.warrant
    names = [*record.signed_files(), *(n for n in record.torn if (project.root / n).is_file())]
    harmless = ["results/dictionary.tsv"]
    if warrant and not warrant.covers.plan.get("regions"):
        harmless.append(COUNTS.format(sample="*"))  # A small region's would be its genotypes.
    names += [n for n in project.history.results if results or any(fnmatch(n, p) for p in harmless)]
    sources = {name: project.root / name for name in names}
    for name, path in workflow_files(project.root).items():
        if name in record.workflow and project.digests(path) == record.workflow[name].sha256:
            sources[name] = path
    if inputs and warrant:
        # Their headers and read names hold what the pseudonyms keep out.
        samples = map(Sample.model_validate, warrant.covers.samples)
        closed = {sample_name(sample) for sample in samples if is_pseudonym(sample.sample)}
        for name, path in locate(project, warrant).items():
            # Models and programs are their makers' to hand out.
            if name not in closed and name != DEEPVARIANT and not name.startswith("model."):
                sources[str(link(name, warrant.covers.inputs[name]))] = path
    return sources
