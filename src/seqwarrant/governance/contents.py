"""Holding a project's files against the digests that its record gives them."""

import os
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from seqwarrant.governance import inputs
from seqwarrant.governance.concealment import as_signed
from seqwarrant.governance.history import History
from seqwarrant.governance.names import data_files, is_data
from seqwarrant.governance.offer import Offer
from seqwarrant.governance.project import PLAN, RESULTS, SHEET, Project
from seqwarrant.spec.documents import typed_path
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Plan
from seqwarrant.spec.sheet import read_sheet
from seqwarrant.spec.tools import read_plan
from seqwarrant.spec.warrant import Warrant
from seqwarrant.storage.digests import Digests

LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")  # Left by looking at a folder.


@dataclass
class Comparison:
    checked: int = 0
    faults: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)


def _is_open_folder(path: Path) -> bool:
    """A closed one could hide anything."""
    return path.is_dir() and os.access(path, os.R_OK | os.X_OK)


def _is_litter(path: Path) -> bool:
    return path.name in LITTER and path.is_file()


def of_results(
    project: Project, history: History, digest: Digests, withheld: Collection[str]
) -> Comparison:
    """A result that is `withheld` may be absent."""
    found = {
        path.relative_to(project.root).as_posix(): path
        for path in (project.root / RESULTS).rglob("*")
        if path.is_symlink() or not (_is_open_folder(path) or _is_litter(path))
    }
    recorded, result = history.results, Comparison()
    actual = digest.of_all(p for name, p in found.items() if name in recorded and p.is_file())
    owners = {sha256: name for name, sha256 in recorded.items()}
    for name in sorted(recorded.keys() | found.keys()):
        if name not in recorded and any(name in job["outputs"] for job in history.open.values()):
            result.faults.append(
                f"{name} has no warrant: its job has no recorded end. The run is under way or was "
                "interrupted (run `snakemake` again), or the ledger's tail was cut."
            )
        elif name not in recorded:
            result.faults.append(f"{name} has no warrant: no recorded job made it.")
        elif name not in found:
            result.absent += [name] * (name in withheld)
            result.faults += [f"{name} is missing."] * (name not in withheld)
        elif (sha256 := actual.get(found[name], "")) != recorded[name]:
            swapped = f": it holds what was made as {owners[sha256]}" if sha256 in owners else ""
            result.faults.append(f"{name} changed after it was made{swapped}.")
        else:
            result.checked += 1
    return result


def locate(project: Project, warrant: Warrant) -> dict[str, Path]:
    """The inputs that can be read here: data where the plan says, the rest where jobs found it."""
    places = {name: inputs.link(name, bound) for name, bound in warrant.covers.inputs.items()}
    # In a copy, a link to data still leads to the original's, which says nothing of this one's.
    places = {
        n: p for n, p in places.items() if not (is_data(n) and (project.root / p).is_symlink())
    }
    with suppress(UserError):  # An export has no plan but the signed one.
        base = (project.parent or project).root.absolute()
        if isinstance(plan := read_plan(base / PLAN), Plan):
            sheet = project.root / (SHEET if project.parent else typed_path(plan.samples))
            samples = as_signed(project, read_sheet(sheet, [])) if warrant.covers.samples else []
            places |= {n: base / typed_path(t) for n, t in data_files(plan, samples).items()}
        else:
            places |= Offer(base, plan, {}).normal([]).files
    found = {name: project.root / places[name] for name in warrant.covers.inputs if name in places}
    return {
        name: path
        for name, path in found.items()
        if os.access(path, os.R_OK) and (path.is_file() or path.is_dir())
    }


def of_inputs(project: Project, history: History, digest: Digests, warrant: Warrant) -> Comparison:
    found = locate(project, warrant)

    def is_intact(name: str) -> bool:
        bound, path = warrant.covers.inputs[name], found[name]
        whole = warrant.pins.get(name) or history.digest(str(inputs.pinned_link(name, bound)))
        return digest(path) == whole if whole else inputs.bind(name, path, digest) == bound

    with ThreadPoolExecutor() as pool:
        changed = [
            name for name, ok in zip(found, pool.map(is_intact, found), strict=True) if not ok
        ]
    return Comparison(
        len(found) - len(changed),
        [
            f"input {name} changed after it was approved, or config/ names another."
            for name in changed
        ],
        [f"input {name}" for name in warrant.covers.inputs if name not in found],
    )
