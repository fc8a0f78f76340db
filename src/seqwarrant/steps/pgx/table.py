"""A cohort's calls in one table."""

from pathlib import Path

from seqwarrant.spec.pgx import Pharmacogenomics
from seqwarrant.spec.reading.files import read_json
from seqwarrant.steps.pgx.report import write_calls


def table(*, samples: list[Path], out: Path) -> None:
    # CPIC's text is most of each file, and no part of the table.
    calls = (read_json(path) | {"recommendations": []} for path in samples)
    write_calls(list(map(Pharmacogenomics.model_validate, calls)), out)
