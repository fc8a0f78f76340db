import pytest


@pytest.fixture
def store(tmp_path, monkeypatch):
    """An empty SEQWARRANT_HOME."""
    monkeypatch.setenv("SEQWARRANT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
