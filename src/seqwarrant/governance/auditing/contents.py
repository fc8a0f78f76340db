"""Holding a project's files against the digests that its record gives them."""

import os
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from seqwarrant.governance.auditing.strays import Stray, is_litter
from seqwarrant.governance.plans import inputs
from seqwarrant.governance.plans.names import data_files, is_data
from seqwarrant.governance.plans.tools.offer import Offer
from seqwarrant.governance.privacy.concealment import as_signed
from seqwarrant.governance.project import PLAN, RESULTS, SHEET, Project
from seqwarrant.governance.record.history import History
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Plan
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.sheet import read_sheet
from seqwarrant.spec.tool_plan import read_plan
from seqwarrant.spec.warrant import Warrant
from seqwarrant.storage.digests import Digests

UNREADABLE = "cannot be read. Mend its permissions, or copy it again."


@dataclass
class Comparison:
    checked: int = 0
    faults: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    strays: list[Stray] = field(default_factory=list)


def walk(folder: Path) -> Iterator[Path]:
    """Its files and links, but for litter. A closed folder could hide anything, so it counts."""
    if not os.access(folder, os.R_OK | os.X_OK):
        yield from [folder] * folder.exists()
        return
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink():
            yield from walk(path)
        elif path.is_symlink() or not is_litter(path):
            yield path


def closed_among(walked: Mapping[str, Path]) -> tuple[str, ...]:
    """The names of the folders that `walk` could not enter, each with its slash."""
    return tuple(f"{name}/" for name, p in walked.items() if p.is_dir() and not p.is_symlink())


def if_readable(digest: Digests, path: Path) -> str | None:
    """What is no plain file has an empty digest."""
    try:
        return digest(path) if path.is_file() else ""
    except OSError:
        return None


def of_results(
    project: Project, history: History, digest: Digests, withheld: Collection[str]
) -> Comparison:
    """A result that is `withheld` may be absent."""
    recorded, result = history.results, Comparison()
    found = {p.relative_to(project.root).as_posix(): p for p in walk(project.root / RESULTS)}
    here = {name: path for name, path in found.items() if name in recorded}
    with ThreadPoolExecutor() as pool:
        actual = dict(zip(here, pool.map(partial(if_readable, digest), here.values()), strict=True))
    closed = closed_among(found)
    owners = {sha256: name for name, sha256 in recorded.items()}
    for name in sorted(recorded.keys() | found.keys()):
        if f"{name}/" in closed and any(each.startswith(f"{name}/") for each in recorded):
            result.faults.append(f"{name}/ {UNREADABLE}")
        elif name not in found and name.startswith(closed):
            continue
        elif name not in recorded and any(name in job["outputs"] for job in history.open.values()):
            result.faults.append(
                f"{name} has no warrant: its job has no recorded end. The run is under way or was "
                "interrupted (run `snakemake` again), or the ledger's tail was cut."
            )
        elif name not in recorded:
            why = "has no warrant: no recorded job made it."
            result.strays.append(Stray(str(RESULTS), name.removeprefix(f"{RESULTS}/"), why))
        elif name not in found:
            result.absent += [name] * (name in withheld)
            result.faults += [f"{name} is missing."] * (name not in withheld)
        elif (sha256 := actual[name]) is None:
            result.faults.append(f"{name} {UNREADABLE}")
        elif sha256 != recorded[name]:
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

    def fault(name: str) -> str | None:
        bound, path = warrant.covers.inputs[name], found[name]
        whole = warrant.pins.get(name) or history.digest(str(inputs.pinned_link(name, bound)))
        try:
            intact = digest(path) == whole if whole else inputs.bind(name, path, digest) == bound
        except OSError:
            return f"input {name} {UNREADABLE}"
        changed = f"input {name} changed after it was approved, or config/ names another."
        return None if intact else changed

    with ThreadPoolExecutor() as pool:
        faults = list(filter(None, pool.map(fault, found)))
    absent = [f"input {name}" for name in warrant.covers.inputs if name not in found]
    return Comparison(len(found) - len(faults), faults, absent)
