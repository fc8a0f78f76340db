"""Verifying a long ledger: a real run's entries, repeated as if it had been forced again."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.gate import cohort
from benchmarks.measure import SEQWARRANT, SNAKEMAKE, Row, run
from seqwarrant.governance.project import Project
from seqwarrant.runner.projects.demo import KEY

ENTRIES = 100_000


def facts(entry: dict) -> dict:
    """Without what the ledger sets."""
    return {key: value for key, value in entry.items() if key not in ("seq", "prev", "hash")}


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    folder = cohort(scratch / "project", 4)
    run([*SEQWARRANT, "approve", "--key", KEY, "--yes"], cwd=folder)
    run(SNAKEMAKE, cwd=folder)
    ledger = Project(folder).ledger
    first = [entry for entry in ledger.entries() if entry["event"] not in ("founded", "approved")]
    for total in (len(ledger.entries()), ENTRIES):
        while (length := len(ledger.entries())) < total:
            shift = length + 1 - first[0]["seq"]
            ledger.extend(
                [{k: v + shift if k == "job" else v for k, v in facts(e).items()} for e in first]
            )
        cells = {"Entries": f"{length:,}", "MB": f"{ledger.path.stat().st_size / 1e6:.2f}"}
        for command in (["verify"], ["status"], ["log"], ["trace", "results/variants.tsv"]):
            cells[f"`{command[0]}`, s"] = f"{run([*SEQWARRANT, *command], cwd=folder).wall:.2f}"
        yield Row("audit", cells)
