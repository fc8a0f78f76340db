"""Runs suites, and rewrites their tables and the chart in docs/performance.md.

    python -m benchmarks DATA [SUITE ...]

A suite is a module here with `rows(data, scratch)`. It exits if it and a peer disagree.
"""

import argparse
import compileall
import json
import re
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.chart import chart
from benchmarks.measure import ROOT, Row

SUITES = (
    "splicing",
    "splicing_relatives",
    "chrombpnet",
    "language",
    "annotation",
    "pgx",
    "scale",
    "gate",
    "commands",
    "audit",
    "service",
)
PAGE = ROOT / "docs" / "performance.md"
# Lets one suite run without losing the others' rows.
FIGURES = ROOT / "benchmarks" / "figures.json"


def table(rows: list[Row]) -> str:
    headings = list(rows[0].cells)
    lines = [headings, ["---"] * len(headings), *([row.cells[h] for h in headings] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def publish(suite: str, measured: list[Row]) -> None:
    figures = json.loads(FIGURES.read_text()) if FIGURES.exists() else {}
    figures[suite] = list(map(asdict, measured))
    FIGURES.write_text(json.dumps(figures, indent=1, sort_keys=False) + "\n")
    rows = [Row(**row) for name in figures for row in figures[name]]
    page = PAGE.read_text()
    for name in {row.table for row in measured}:
        marked = re.search(rf"<!-- {name} -->\n((?:\|.*\n)*)", page)
        text = table([row for row in rows if row.table == name])
        page = page[: marked.start(1)] + text + page[marked.end(1) :]
    PAGE.write_text(page)
    PAGE.with_suffix(".svg").write_text(chart([row.bar for row in rows if row.bar]))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder with hg002-grch38/ and splicing/")
    parser.add_argument("suites", nargs="*", help=f"default: {' '.join(SUITES)}")
    arguments = parser.parse_args()
    for source in ("src", "agent"):  # As installing a wheel does.
        compileall.compile_dir(ROOT / source, quiet=1)
    for suite in arguments.suites or SUITES:
        measured = []
        with TemporaryDirectory() as scratch:
            rows = import_module(f"benchmarks.{suite}").rows
            for row in rows(arguments.data.absolute(), Path(scratch)):
                print(*row.cells.values(), sep=" | ", flush=True)
                measured.append(row)
        publish(suite, measured)


if __name__ == "__main__":
    main()
