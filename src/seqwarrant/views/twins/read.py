"""A saved twin, read only while it and what it rests on are what the ledger recorded."""

from pathlib import Path

import polars as pl

from seqwarrant.governance.auditing.flags import raised
from seqwarrant.governance.project import Project
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.identity import Flag
from seqwarrant.spec.reading.files import read_json
from seqwarrant.spec.twin import TWIN, Twin
from seqwarrant.views.results.saved import VARIANTS, how_to_make, vouched
from seqwarrant.views.twins.differences import Calls
from seqwarrant.views.twins.series import series_of
from seqwarrant.views.words import some

_GENOTYPES = "results/genotypes.parquet"


def twin_runs(project: Project) -> dict[str, str | None]:
    """Each sample that has a twin, with the folder of the child run that made it, if one did."""
    return {
        Path(path).stem: entry["path"] if entry["event"] == "child" else None
        for path, entry in project.history.made.items()
        if path == TWIN.format(sample=Path(path).stem)
    }


def read_twin(project: Project, sample: str) -> Twin:
    """Its `series` and identity flags take in every run that the project holds."""
    runs = twin_runs(project)
    if sample not in runs:
        known = f"Choose from: {some(sorted(runs))}." if runs else how_to_make(project)
        raise UserError(f"No run has made a twin for {sample!r}. {known}")

    def saved(name: str) -> Twin:
        file = vouched(project, TWIN.format(sample=name))
        return Twin.parse(read_json(file), str(file))

    def run_of(twin: Twin) -> Project:
        folder = runs[twin.sample]
        run = Project(project.root / folder) if folder else project
        if twin.basis.approval.hash not in run.history.hashes:
            raise UserError(
                f"{run.ledger.path} lacks the approval that {twin.sample}'s twin rests on. "
                "See `seqwarrant verify`."
            )
        return run

    twin = saved(sample)
    run_of(twin)
    if not any(runs.values()):
        return twin
    flags = flags_by_sample(project)
    twin = _flagged(twin, flags)
    if not twin.subject:
        return twin
    kin = [_flagged(each, flags) for each in map(saved, runs) if each.subject == twin.subject]
    series = series_of(kin, lambda each: _calls(run_of(each), each))
    return twin.model_copy(update={"series": series(sample)})


def flags_by_sample(project: Project) -> list[Flag]:
    """With those between child runs, which no one run can see. By sample, and not by run."""
    return [
        flag.model_copy(update={"samples": tuple(name.split()[0] for name in flag.samples)})
        for flag in raised(project)
    ]


def _flagged(twin: Twin, flags: list[Flag]) -> Twin:
    if not (own := tuple(flag for flag in flags if twin.sample in flag.samples)):
        return twin
    result = twin.identity.result.model_copy(update={"status": "flagged", "flags": own})
    identity = twin.identity.model_copy(update={"status": "found", "result": result})
    return twin.model_copy(update={"identity": identity})


def _calls(run: Project, twin: Twin) -> Calls:
    """The very files that the twin was made from."""

    def file(path: str) -> Path:
        if run.history.digest(path) != twin.basis.results[path]:
            raise UserError(
                f"{run.root / path} is not what {twin.sample}'s twin was made from. "
                "See `seqwarrant verify`."
            )
        return vouched(run, path)

    (vcf,) = (path for path in twin.basis.results if path.endswith(".vcf.gz"))
    genotypes, variants = (pl.scan_parquet(file(p), glob=False) for p in (_GENOTYPES, VARIANTS))
    return Calls(file(vcf), genotypes.filter(sample=twin.sample), variants)
