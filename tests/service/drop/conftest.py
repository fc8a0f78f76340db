from types import SimpleNamespace

import pytest

from seqwarrant.governance.standing import filling
from seqwarrant.runner.projects import children
from seqwarrant.service.drop import watcher
from tests.builders.drop import sign


@pytest.fixture
def heads(lab, monkeypatch):
    """A stand-in for each child's head. It ends at once, with the next of `codes` or 0."""
    fake = SimpleNamespace(started=[], codes=[])

    def start(child, *arguments):
        fake.started.append(child.root.name)
        (child.root / "work").mkdir(exist_ok=True)
        (child.root / "work/head.exit").write_text(str(fake.codes.pop(0) if fake.codes else 0))
        return SimpleNamespace(poll=lambda: 0)

    monkeypatch.setattr(children, "start", start)
    monkeypatch.setattr(filling, "collect", lambda *_: None)
    monkeypatch.setattr(watcher, "POLL", 0.01)
    sign(lab)
    return fake
