"""The workbench's routes, with real workers. A header stands in for the token."""

import json
import shlex
import time

import pytest
from fastapi import FastAPI, Request
from fastapi.testclient import TestClient

from seqwarrant.governance.project import Project
from seqwarrant.service.api.caller import Caller, admission, caller
from seqwarrant.service.api.errors import handle_errors
from seqwarrant.service.tools.project import service_project
from seqwarrant.service.workbench import routes
from seqwarrant.service.workbench.workers import Workers
from tests.builders.language_model import Scripted
from tests.builders.project import seqwarrant

pytestmark = pytest.mark.xdist_group("workbench")  # They share a worker.

DATA = ["plan", "jobs", "variants", "figures", "figures/gwas", "twins", "twins/A/page"]
BOB, VIEWER, AUDITOR = ({"who": who} for who in ("bob submitter", "v viewer", "a auditor"))


@pytest.fixture(scope="module")
def workers(home):
    yield (shared := Workers(1))
    shared.close()


@pytest.fixture
def bench(workers, monkeypatch):
    def named(request: Request):
        return Caller(*request.headers["who"].split())

    def opened(lab):
        handle_errors(app := FastAPI())
        app.dependency_overrides[caller] = named
        app.dependency_overrides[admission] = lambda: lambda: True
        app.include_router(routes.router(lab.root))
        return TestClient(app, "http://testserver/api/workbench/", headers={"who": "ada submitter"})

    monkeypatch.setattr(routes, "Workers", lambda _: workers)
    return opened


def refusal(reply, status=409):
    assert reply.status_code == status, reply.text
    return " ".join(error["message"] for error in reply.json()["errors"])


def turn(client, request, **more):
    reply = client.post("chat", json={"request": request, **more})
    assert reply.status_code == 200, reply.text
    return [json.loads(line[5:]) for line in reply.text.split("\n") if line.startswith("data:")]


def test_a_plan_waits_for_two_people(bench, lab):
    client = bench(lab)
    lab.policy(self_approval=False, requesters=lab.people("bob"))
    (waits,) = client.get("approvals").json()
    assert waits["state"] == "needs_request"
    assert waits["command"] == f"cd {shlex.quote(str(lab.root))} && seqwarrant request --key KEY"
    assert "Nobody has approved" in refusal(client.post("start", json={}))
    assert "has not been made" in refusal(client.get("variants"))

    lab.request("bob").ok()
    (waits,) = client.get("approvals").json()
    assert (waits["state"], waits["requester"][:3]) == ("needs_signature", "bob")
    assert waits["command"].endswith("seqwarrant approve --key KEY")
    lab.approve().ok()
    assert client.get("approvals").json()[0]["state"] == "signed"


def test_an_approved_plan_starts_under_one_of_the_project_s_profiles(bench, finished):
    client, lab, deadline = bench(finished), finished, time.monotonic() + 120
    assert "no such profile" in refusal(client.post("start", json={"profile": "../local"}))
    with Project(lab.root).run_lock:
        assert "Wait for it" in refusal(client.post("start", json={}))
    assert client.post("start", json={"profile": "local"}).status_code == 202
    while len(lab.ledger("ended")) < 2:
        assert time.monotonic() < deadline, (lab / "work/head.log").read_text()
        time.sleep(0.02)
    jobs = client.get("jobs").json()
    assert (jobs["run"], {row["state"] for row in jobs["work"]}) == ("completed", {"done"})


def test_the_services_standing_warrant_waits_beside_the_plan(bench, lab):
    client, service = bench(lab), service_project(Project(lab.root))
    command = client.get("approvals").json()[1]["command"]
    assert command.endswith("/service && seqwarrant approve --standing --key KEY")
    seqwarrant(service.root, "approve", "--standing", "--key", lab.home / "ada", "--yes").ok()
    states = {each["of"]: each["state"] for each in client.get("approvals").json()}
    assert states == {"plan": "needs_signature", "service": "signed"}


def test_the_plan_shows_its_changes_and_cost_or_its_problems(bench, finished):
    client = bench(finished)
    assert client.get("plan").json()["approved"]
    finished.plan(purpose="Another")
    plan = client.get("plan").json()
    assert (plan["approved"], plan["changes"]) == (False, ["plan.purpose: A test -> Another"])
    assert ["Purpose", "Another"] in plan["facts"]
    assert "CPU hours" in plan["cost"]
    finished.plan(samples="secret.tsv")
    assert "secret.tsv" in client.get("plan").json()["problems"][0]
    (waits,) = client.get("approvals", headers=AUDITOR).json()
    assert waits["state"] == "faulty"
    assert "secret" not in str(waits)


@pytest.mark.parametrize("descending", [False, True])
def test_pages_of_the_table_follow_one_order_with_gaps_last(bench, finished, descending):
    client, saved = bench(finished), finished.variants()
    saved = saved.filter(saved["carriers"].str.contains("A"))
    wanted = {"sample": "A", "sort": "pop_AF", "descending": descending, "limit": 7}
    pages = [
        client.get("variants", params=wanted | {"offset": offset}).json()
        for offset in range(0, len(saved) + 7, 7)
    ]
    saved = saved.sort("pop_AF", descending=descending, nulls_last=True, maintain_order=True)
    assert [row["rank"] for page in pages for row in page["rows"]] == saved["rank"].to_list()
    assert {page["total"] for page in pages} == {len(saved)}
    layers = {column["column"]: column["layer"] for column in pages[0]["columns"]}
    assert list(layers) == saved.columns
    assert (layers["pos"], layers["pop_AF"]) == ("observed calls", "database annotation")


def test_bad_parameters_are_refused(bench, finished):
    client, huge = bench(finished), "9" * 40
    odd = ["(", "^.*$", "é", f"chr1:1-{huge}", f"chr1:{huge}", f"chr1:{huge}:A>G", "chr1:0:A>G"]
    for text in odd:
        for name in ("gene", "region", "sample", "variant", "consequence", "model", "sort"):
            assert client.get("variants", params={name: text}).status_code in (200, 409)
        assert refusal(client.get("figures/tracks", params={"of": text}))
    for bad in ({"limit": 0}, {"offset": huge}, {"min_score": "nan"}, {"gene": "\0"}):
        assert refusal(client.get("variants", params=bad), 422)
    assert "Choose from: A, B" in refusal(client.get("twins/C/page"))


def test_viewing_changes_nothing_and_tampering_shows_on_the_next_load(bench, finished):
    client, before = bench(finished), (finished.ledger(), finished.results())
    assert client.get("twins").json() == ["A", "B"]
    assert "<h1>A" in client.get("twins/A/page").text
    assert "ci-spliceai" in [card["name"] for card in client.get("catalogue").json()["models"]]
    ledger = client.get("ledger").json()
    assert ledger["verified"]
    assert any(line["event"] == "approved" and "ada" in line["text"] for line in ledger["lines"])
    assert (finished.ledger(), finished.results()) == before

    (finished / "results/variants.parquet").write_bytes(b"other")
    assert "changed after it was made" in refusal(client.get("variants"))
    assert "variants.parquet" in client.get("ledger").json()["faults"][0]
    finished.replace("audit/ledger.jsonl", '"approved"', '"revoked"')
    assert not client.get("ledger").json()["verified"]
    assert client.get("approvals").json()[0]["state"] == "faulty"
    assert all(refusal(client.get(path)) for path in DATA[1:])


def test_a_viewer_changes_nothing_and_an_auditor_sees_no_data(bench, finished):
    client = bench(finished)
    assert client.get("variants", headers=VIEWER).json()["rows"]
    assert client.get("ledger", headers=AUDITOR).json()["verified"]
    assert {client.get(path, headers=AUDITOR).status_code for path in DATA} == {403}
    for who in (VIEWER, AUDITOR):
        assert refusal(client.post("start", json={}, headers=who), 403)
        assert refusal(client.post("chat", json={"request": "Go"}, headers=who), 403)


def test_a_chat_shows_its_actions_and_is_its_users_alone(bench, finished, request):
    client = bench(finished)
    assert "No language model is set" in refusal(client.post("chat", json={"request": "Hello"}))
    request.addfinalizer((server := Scripted()).close)
    finished.policy(endpoints=[{"model": "openai/scripted", "api_base": server.url, "local": True}])
    finished.cli("approve", "--policy", "--key", finished.home / "ada", "--yes").ok()
    server.script[:] = [{"goal": "show_saved"}, {"action": "query_scores"}, {"gene": "DEMO1"}]
    server.script += [{"action": "answer"}, {"answer": "Some."}, {"goal": "unrelated"}]

    first = turn(client, "Show the saved variants in DEMO1")
    assert [each["event"] for each in first] == ["request", *["action", "result"] * 2, "reply"]
    assert first[1]["data"] == {"action": "query_scores", "arguments": {"gene": "DEMO1"}}
    assert first[2]["data"]["result"]["rows"][0]["carriers"] in ("A", "B", "A,B")
    assert first[-1]["data"]["hypothesis"] == "Some."
    talk = first[0]["data"]["conversation"]
    second = turn(client, "And the weather?", conversation=talk)
    assert "Earlier: Show the saved" in str(server.received[-1])
    assert client.get(f"conversations/{talk}").json() == first + second
    assert [each["id"] for each in client.get("conversations").json()] == [talk]

    assert client.get("conversations", headers=BOB).json() == []
    assert refusal(client.get(f"conversations/{talk}", headers=BOB), 404)
    resumed = client.post("chat", json={"request": "More", "conversation": talk}, headers=BOB)
    assert refusal(resumed, 404)
