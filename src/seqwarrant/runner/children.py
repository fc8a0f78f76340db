"""A child project: one run under its parent's standing warrant."""

import csv
import io
import shutil

from seqwarrant.governance.project import AUDIT, RUNS, SHEET, Project
from seqwarrant.spec.sheet import Sample
from seqwarrant.storage.atomic import write_bytes


def create(parent: Project, name: str, sample: Sample) -> Project:
    """Or bring it up to date. `filling.fill` then authorises it, and plain Snakemake runs it."""
    folder = parent.root / RUNS / name
    (folder / AUDIT).mkdir(parents=True, exist_ok=True)
    cells = sample.model_dump(mode="json", exclude_none=True)
    csv.writer(sheet := io.StringIO(), delimiter="\t").writerows([cells, cells.values()])
    write_bytes(folder / SHEET, sheet.getvalue().encode())
    write_bytes(folder / "Snakefile", (parent.root / "Snakefile").read_bytes())
    if (profiles := parent.root / "profiles").is_dir():
        shutil.copytree(profiles, folder / profiles.name, dirs_exist_ok=True)
    return Project(folder)
