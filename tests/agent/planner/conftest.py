import os
import re
import socket

import pytest

from tests.builders.desk import Desk
from tests.builders.language_model import Scripted


@pytest.fixture
def server(monkeypatch):
    """Any connection or look-up but to this server is stopped, and fails the test."""
    server, strays = Scripted(), []
    connect, resolve = socket.socket.connect, socket.getaddrinfo

    def only_ours(address):
        if tuple(address[:2]) != server.server_address:
            strays.append(address)
            raise OSError("not the scripted server")

    monkeypatch.setattr(socket.socket, "connect", lambda s, to: only_ours(to) or connect(s, to))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *a, **k: only_ours(a) or resolve(*a, **k))
    for name in [*os.environ, "no_proxy"]:
        if re.search(r"(?i)_proxy$|^OPENAI_|^SEQWARRANT_(MODEL|API_BASE)$", name):
            monkeypatch.setenv(name, "")  # So that what a test sets is undone.
            monkeypatch.delenv(name)
    yield server
    server.close()
    assert not strays


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    monkeypatch.setattr("seqwarrant_agent.client.sleep", (slept := []).append)
    return slept


@pytest.fixture
def desk(lab, server, ci_spliceai):
    return Desk(lab, server)


@pytest.fixture
def reader(finished, server):
    """With saved results, and a local model."""
    desk = Desk(finished, server)
    desk.permit(local=True)
    return desk
