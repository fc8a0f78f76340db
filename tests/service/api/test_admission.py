"""Sessions and event streams end when they should."""

import threading
from types import SimpleNamespace

from fastapi import FastAPI
from fastapi.testclient import TestClient

from seqwarrant.service.api import sessions
from seqwarrant.service.api.caller import Caller
from seqwarrant.service.api.errors import handle_errors
from seqwarrant.service.api.guard import Guard
from seqwarrant.service.api.limits import Limits
from seqwarrant.service.api.runs import run_routes


def test_a_session_ends_with_time_or_once_many_follow_it(monkeypatch):
    known = sessions.Sessions()
    other, first, *_, last = map(known.begin, ["other", *["token"] * 21])
    assert [known.token(s) for s in (other, first, last, "token")] == ["other", "", "token", ""]
    later = sessions.time() + sessions.SECONDS + 1
    monkeypatch.setattr(sessions, "time", lambda: later)
    assert not known.token(last)


def test_streams_are_few_and_end_with_their_token():
    tokens = {name: Caller("ada", "submitter") for name in ("old", "new")}
    run, begun = SimpleNamespace(run_id="r", owner="ada", state="RUNNING"), threading.Event()
    runs = SimpleNamespace(get=lambda _: run, events=lambda *_: begun.set() or [])
    app = FastAPI()
    app.add_middleware(Guard, holder=tokens.get, hosts=["testserver"], limits=Limits())
    handle_errors(app)
    app.include_router(run_routes(None, runs, Limits(event_streams=1)))

    with TestClient(app) as client:

        def follow(token):
            headers = {"Authorization": f"Bearer {token}"}
            return client.get("/api/runs/r/events", headers=headers).status_code

        (stream := threading.Thread(target=follow, args=["old"], daemon=True)).start()
        try:
            assert begun.wait(120)
            run.owner = "nobody"  # So that a stream that is let in is a 404, and does not wait.
            assert follow("new") == 429
            del tokens["old"]
            stream.join(120)
            assert not stream.is_alive()
            assert follow("new") == 404
        finally:
            run.state = "FAILED"
