"""What every suite uses: running a whole process under measurement, and a row of the results."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
PEERS = ROOT / "build" / "peers"
SEQWARRANT = [sys.executable, "-m", "seqwarrant"]
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--cores", "2", "--quiet", "all"]
SNAKEMAKE += ["--max-jobs-per-timespan", "100000/1s"]


class Usage(NamedTuple):
    wall: float  # Seconds.
    cpu: float  # Seconds, with the process's children.
    peak_mb: float


@dataclass(frozen=True)
class Row:
    """One line of a table in docs/performance.md."""

    table: str  # The name in that page's `<!-- NAME -->` marker.
    cells: dict[str, str]  # By column heading.
    bar: tuple[str, float] | None = None  # A label and a speed-up, for the chart.


def run(command: list, env: dict[str, str] | None = None, cwd: Path | None = None) -> Usage:
    """Stops the benchmark, with the program's output, if it fails."""
    with TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            env=os.environ | (env or {}),
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        _, process.returncode, used = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read().decode(errors='replace')[-4000:]}")
    return Usage(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def require_timed(offered: Iterable[str], timed: Iterable[str]) -> None:
    if missed := sorted({*offered} - {*timed}):
        sys.exit(f"Nothing times {', '.join(missed)}. Add each to the benchmark.")
