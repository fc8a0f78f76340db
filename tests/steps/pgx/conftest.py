from functools import cache

import pytest

from seqwarrant.steps.pgx import report

_ONCE = {name: cache(getattr(report, name)) for name in ("read_genes", "read_phenotypes", "Cpic")}


@pytest.fixture
def pgx(data, monkeypatch):
    """The folder of definitions, CPIC's tables and cases. Each file is parsed once."""
    for name, function in _ONCE.items():
        monkeypatch.setattr(report, name, function)
    return data / "pgx"
