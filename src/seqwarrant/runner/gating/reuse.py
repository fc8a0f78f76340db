"""Which results may stay. The ledger decides; times and Snakemake's metadata have no say."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from seqwarrant.governance.project import RESULTS, Project
from seqwarrant.governance.record.history import History
from seqwarrant.governance.record.ledger import now
from seqwarrant.runner.gating.jobs import Job
from seqwarrant.spec.literature import LITERATURE, Literature
from seqwarrant.storage.atomic import DRAFTS

SET_ASIDE = Path("set-aside")


def _is_result(path: str) -> bool:
    return path.startswith(f"{RESULTS}/")


def stale(
    project: Project, history: History, planned: Sequence[Job], given: Mapping[str, str]
) -> list[Job]:
    """The jobs that must run. `planned` has each job after those that it depends on.

    `given` has the digests of kept files and of inputs, whether or not their links are there.
    """
    present = [path for path in map(Path, history.made) if path.exists()]
    actual = {str(path): digest for path, digest in project.digests.of_all(present).items()}
    known, actual, result = dict(given), {**given, **actual}, []
    for job in planned:
        entry = history.made.get(job.outputs[0])
        if (
            entry
            and all(path in known for path in job.inputs)
            and entry.get("key") == job.key(known)
            # A working file may be deleted to save space; Snakemake makes it again if it is needed.
            and all(
                actual.get(path, None if _is_result(path) else digest) == digest
                for path, digest in entry["outputs"].items()
            )
            # What an outage left is no answer to keep.
            and not (LITERATURE in job.outputs and Literature.read(Path(LITERATURE)).unavailable)
        ):
            known |= entry["outputs"]
        else:
            result.append(job)
            for path in job.outputs:
                known.pop(path, None)
    return result


def set_aside(
    project: Project, history: History, wanted: Collection[str], outdated: Sequence[Job]
) -> None:
    """Move out of results/ all that this plan does not stand behind. Nothing is deleted."""
    leaving = {path: "left the plan" for path in history.made if path not in wanted}
    leaving |= {path: "out of date" for job in outdated for path in job.outputs}
    for path, entry in history.made.items():  # A hypothesis stays as long as all that it rests on.
        if entry["event"] == "hypothesised" and not any(
            source in leaving or history.digest(source) != digest
            for source, digest in entry["inputs"].items()
        ):
            del leaving[path]
    leaving |= dict.fromkeys(map(str, RESULTS.rglob(DRAFTS)), "left by a killed job")
    files: dict[str, str] = {}
    for path in filter(_is_result, leaving):
        if not Path(path).exists():
            files |= {path: "missing"} if path in history.made else {}
        elif path not in history.made:
            files[path] = "not in the ledger"
        else:
            intact = project.digests(Path(path)) == history.digest(path)
            files[path] = leaving[path] if intact else "altered"
    if files:
        folder = SET_ASIDE / f"{now():%Y-%m-%dT%H%M%S.%f}"
        project.ledger.append("set_aside", to=str(folder), files=files)
        for path in files:
            if Path(path).exists():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                Path(path).rename(folder / path)
