"""The tool API, over HTTP, on a real `seqwarrant serve`."""

import hashlib
import json
import socket

import pytest
import schemathesis
import yaml
from hypothesis import HealthCheck, Phase, given, settings

from seqwarrant.service.api.errors import Refused
from seqwarrant.service.api.limits import Rate
from tests.builders.service import serving

COUNT = {
    "tool_id": "count",
    "display_name": "Count lines",
    "inputs_schema": {
        "type": "object",
        "required": ["text"],
        "properties": {"text": {"type": "string", "format": "file"}},
    },
    "outputs_schema": {"type": "object", "required": ["lines"]},
    "outputs": ["sorted.html"],
    "command": ["sh", "./count.sh", "{text}"],
    "resources": {"ram_gb": 0.1},
}
SCRIPT = r"""if grep -q endless "$1"; then sleep 600; fi
sort "$1" > sorted.html; echo counted >&2; echo "{\"lines\": $(wc -l < "$1")}"
"""


def refusal(reply):
    body = reply.json()
    assert body["ok"] is False
    assert all(set(error) == {"code", "message"} for error in body["errors"])
    return reply.status_code, body["errors"][0]["code"]


def counting(client, content=b"b\na\n"):
    upload = client.post("/api/uploads", content=content).json()["upload_id"]
    return {"tool_id": "count", "inputs": {"text": upload}}


@pytest.fixture(scope="module")
def unsigned():
    """What the service said before anybody signed."""
    return {}


@pytest.fixture(scope="module")
def service(tmp_path_factory, _new_lab, unsigned):
    lab = _new_lab.copy(tmp_path_factory.mktemp("api"))
    (lab / "tools.yaml").write_text(yaml.safe_dump(COUNT))
    (lab / "count.sh").write_text(SCRIPT)
    limits = ("--max-upload-gb", 0.002, "--quota-gb", 0.003, "--allow-host", "lab.test")
    with serving(lab, "--tools", "tools.yaml", *limits, signed=False) as started:
        for call in ("validate", "submit"):
            unsigned[call] = started.http.post(f"/api/runs/{call}", json=counting(started.http))
        started.sign()
        yield started


@pytest.fixture(scope="module")
def body(service):
    return counting(service.http)


@pytest.fixture(scope="module")
def run(service, body):
    reply = service.http.post("/api/runs/submit", json=body, headers={"Idempotency-Key": "one"})
    assert list(reply.json()) == ["run_id"], reply.text
    assert service.results(reply.json()["run_id"]) == {"lines": 2}
    return f"/api/runs/{reply.json()['run_id']}"


def test_nothing_runs_until_a_person_signs(service, unsigned):
    assert refusal(unsigned["validate"]) == (200, "not_approved")
    assert refusal(unsigned["submit"]) == (422, "not_approved")
    assert "approve --standing" in unsigned["submit"].text


def test_it_lists_tools_and_servers_and_says_where_a_run_would_go(service, body):
    tools = {tool["tool_id"]: tool for tool in service.http.get("/api/tools").json()["tools"]}
    assert tools["count"]["inputs_schema"]["required"] == ["text"]
    assert "command" not in tools["count"]
    assert tools["annotate"]["inputs_schema"]["properties"]["source"]["enum"] == ["pop"]
    first = service.http.get("/api/servers").json()["servers"][0]
    assert service.http.post("/api/runs/validate", json=body).json() == {
        "ok": True,
        "errors": [],
        "warnings": [],
        "server_id": first["server_id"],
    }


def test_a_run_gives_its_status_logs_and_files(service, run):
    assert service.http.get(run).json() in service.http.get("/api/runs").json()["runs"]
    assert "counted" in "".join(service.http.get(f"{run}/logs").json()["logs"].values())
    (listed,) = service.http.get(f"{run}/results").json()["files"]
    file = service.http.get(listed["url"])
    assert file.content == b"a\nb\n"
    assert file.headers["content-type"] == "application/octet-stream"
    assert refusal(service.http.get(f"{run}/files/..%2Faudit%2Fledger.jsonl"))[0] == 404
    assert service.http.post(f"{run}/cancel").json()["state"] == "COMPLETED"


def test_a_file_that_changed_after_the_run_is_not_served(service, run):
    (path,) = (service.lab / "service/runs" / run.split("/")[-1]).glob("results/**/sorted.html")
    path.chmod(0o600)
    path.write_text("a\nc\n")
    assert refusal(service.http.get(f"{run}/files/sorted.html")) == (409, "changed")
    path.write_text("a\nb\n")


def test_events_resume_after_the_last_one_seen(service, run):
    def events(last):
        reply = service.http.get(f"{run}/events", headers={"Last-Event-ID": last})
        blocks = (block.splitlines() for block in reply.text.split("\n\n") if block)
        return reply.status_code, [dict(line.split(": ", 1) for line in b) for b in blocks]

    _, every = events("0")
    states = [json.loads(event["data"])["state"] for event in every]
    assert list(dict.fromkeys(states)) == ["QUEUED", "RUNNING", "COMPLETED"]
    assert events(every[1]["id"]) == (200, every[2:])
    assert events(every[-1]["id"]) == (204, [])


def test_a_key_gives_the_same_run_and_is_each_persons_own(service, run, body):
    def submit(client, body):
        return client.post("/api/runs/submit", json=body, headers={"Idempotency-Key": "one"})

    assert run.endswith(submit(service.http, body).json()["run_id"])
    other = body | {"resources": {"minutes": 3}}
    assert refusal(submit(service.http, other)) == (409, "idempotency_conflict")
    grace = service.person("grace")
    hers = f"/api/runs/{submit(grace, counting(grace, b'endless')).json()['run_id']}"
    assert hers != run
    assert grace.post(f"{hers}/cancel").status_code == 200
    assert '"CANCELLED"' in grace.get(f"{hers}/events").text
    assert refusal(grace.get(f"{hers}/results")) == (409, "not_completed")


@pytest.mark.parametrize("role", ["submitter", "viewer", "auditor"])
def test_another_persons_runs_and_uploads_do_not_exist(service, run, body, role):
    other = service.person(f"other {role}", role)
    for path in ("", "/results", "/logs", "/events", "/files/sorted.html"):
        assert other.get(run + path).json() == other.get(f"/api/runs/r0{path}").json()
        assert refusal(other.get(run + path)) == (404, "not_found")
    assert other.get("/api/runs").json() == {"runs": []}
    assert other.post("/api/runs/validate", json=body).json()["ok"] is False
    changes = [
        other.post(f"{run}/cancel"),
        other.delete(f"/api/uploads/{body['inputs']['text']}"),
        other.post("/api/runs/submit", json=body),
        other.post("/api/uploads", content=b"a"),
    ]
    expected = [404, 404, 422, 200] if role == "submitter" else [403] * 4
    assert [reply.status_code for reply in changes] == expected


@pytest.mark.parametrize(
    "path",
    ["/", "/docs", "/openapi.json", "/static/workbench.css", "/api/tools", "/api/workbench/me"],
)
def test_every_request_needs_a_token(service, path):
    assert refusal(service.client().get(path)) == (401, "unauthorized")
    assert refusal(service.client("wrong").get(path)) == (401, "unauthorized")
    reply = service.http.get(path)
    assert reply.status_code == 200
    assert "default-src 'none'; script-src 'self';" in reply.headers["content-security-policy"]


def test_the_link_trades_its_token_for_a_cookie_that_only_the_page_can_act_with(service, body):
    browser = service.client()
    assert browser.get("/?token=wrong").status_code == 401
    assert browser.get(f"/api/tools?token={service.token}").status_code == 401
    reply = browser.get(service.link)
    assert (reply.status_code, reply.headers["location"]) == (303, "/")
    assert {"HttpOnly", "SameSite=lax"} <= set(reply.headers["set-cookie"].split("; "))
    assert browser.get("/api/tools").status_code == 200
    ((name, session),) = browser.cookies.items()
    assert service.client(session).get("/api/tools").status_code == 401
    as_cookie = {"Cookie": f"{name}={service.token}"}
    assert service.client().get("/api/tools", headers=as_cookie).status_code == 401
    for origin, status in [(service.url, 200), ("http://127.0.0.1:1", 403), ("null", 403)]:
        sent = browser.post("/api/runs/validate", json=body, headers={"Origin": origin})
        assert sent.status_code == status
    assert refusal(browser.post("/api/runs/validate", json=body)) == (403, "cross_origin")
    assert service.log.read_text() == f"Serving at {service.url}\nOpen {service.link}\n"


def test_it_answers_only_to_its_own_names(service):
    def status(host):
        return service.http.get("/api/servers", headers={"Host": host}).status_code

    assert [status(h) for h in ("localhost:9", "[::1]:9", "LAB.test")] == [200] * 3
    assert [status(h) for h in ("other.test", "localhost.other.test", "[")] == [421] * 3


def test_a_token_is_stored_hashed_and_ends_when_revoked(service):
    token = service.add_token("lin", "viewer")
    stored = b"".join(p.read_bytes() for p in (service.lab / "service").rglob("state.sqlite*"))
    assert hashlib.sha256(token.encode()).hexdigest().encode() in stored
    assert token.encode() not in stored
    listed = service.lab.cli("tokens", "list", "--json").json
    assert ("lin", "viewer") in [(row["name"], row["role"]) for row in listed]
    assert service.client(token).get("/api/runs").status_code == 200
    service.lab.cli("tokens", "revoke", "lin").ok()
    assert service.client(token).get("/api/runs").status_code == 401
    assert "holds no token" in service.lab.cli("tokens", "revoke", "lin").text


def test_the_docs_load_nothing_from_outside(service):
    page = service.http.get("/docs").text
    assert "//" not in page
    for asset in ("assets/swagger-ui.css", "assets/swagger-ui-bundle.js", "start.js"):
        assert f"/docs/{asset}" in page
        assert service.http.get(f"/docs/{asset}").status_code == 200


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"[" * 33 + b"]" * 33, (400, "too_deep")),
        (b"[" * 100_000, (400, "invalid_json")),
        (b'{"tool_id": "\\ud800"}', (400, "invalid_json")),
        (b'{"tool_id": "count", "inputs": {"a": NaN}}', (400, "invalid_json")),
        (b'{"tool_id": "count", "inputs": {"a": 1e999}}', (400, "invalid_json")),
        (b'{"tool": "count"}', (422, "invalid_request")),
        ([b" " * 10**6] * 3, (413, "too_large")),
    ],
    ids=["deep", "deeper", "surrogate", "nan", "infinite", "misspelt", "chunked"],
)
def test_a_bad_body_is_refused(service, content, expected):
    headers = {"Content-Type": "application/json"}
    reply = service.http.post("/api/runs/submit", content=content, headers=headers)
    assert refusal(reply) == expected


@pytest.mark.parametrize("path", ["/api/runs/submit", "/api/uploads"])
def test_a_large_body_is_refused_before_it_is_sent(service, path):
    url = service.http.base_url
    with socket.create_connection((url.host, url.port), timeout=120) as connection:
        connection.sendall(
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {10**12}\r\n"
            f"Authorization: Bearer {service.token}\r\n\r\n".encode()
        )
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_uploads_keep_to_their_limit_and_quota(service):
    client, content = service.person("uploader"), b"\r\n--line\r\n" * 120_000
    folder = service.lab / "service/uploads"
    before = set(folder.iterdir())
    raw = client.post("/api/uploads", content=content).json()
    form = client.post("/api/uploads", files={"file": ("Jane Doe.vcf", content)}).json()
    assert raw["sha256"] == form["sha256"] == hashlib.sha256(content).hexdigest()
    assert (folder / form["upload_id"]).read_bytes() == content
    for sent in (content, [content]):
        assert refusal(client.post("/api/uploads", content=sent)) == (413, "over_quota")
    for upload in client.get("/api/uploads").json()["uploads"]:
        assert client.delete(f"/api/uploads/{upload['upload_id']}").status_code == 204
    assert refusal(client.post("/api/uploads", content=[content] * 2)) == (413, "too_large")
    assert refusal(client.post("/api/uploads")) == (400, "empty_upload")
    assert refusal(client.post("/api/uploads", files={"a": b"1", "b": b"2"}))[1] == "invalid_form"
    cut = {"content": b"--x\r\nA: b\r\n\r\nhalf"}
    kind = {"Content-Type": "multipart/form-data; boundary=x"}
    assert refusal(client.post("/api/uploads", headers=kind, **cut)) == (400, "invalid_form")
    assert set(folder.iterdir()) == before


def test_a_rate_allows_a_burst_and_then_refills(monkeypatch):
    now, rate = [0.0], Rate(per_second=2, burst_seconds=2)
    monkeypatch.setattr("seqwarrant.service.api.limits.monotonic", lambda: now[0])
    for _ in range(4):
        rate.spend("ada")
    with pytest.raises(Refused) as refused:
        rate.spend("ada")
    assert (refused.value.status_code, refused.value.headers) == (429, {"Retry-After": "1"})
    rate.spend("bob")
    now[0] = 0.5
    rate.spend("ada")


def test_a_port_in_use_is_a_clear_error(service):
    outcome = service.lab.cli("serve", "--port", service.http.base_url.port)
    assert "Change --host or --port" in outcome.text


def test_generated_requests_get_no_server_error(service):
    schema = schemathesis.openapi.from_dict(service.http.get("/openapi.json").json())
    operations = [found.ok() for found in schema.get_all_operations()]
    assert {"POST /api/runs/submit", "POST /api/workbench/chat"} <= {o.label for o in operations}
    assert service.http.get("/api/workbench/planner").json()["problem"]  # So no chat leaves.
    headers = {"Authorization": f"Bearer {service.add_token('generator')}"}
    quick = settings(max_examples=5, phases=[Phase.generate], suppress_health_check=HealthCheck)
    for operation in operations:

        @quick
        @given(case=operation.as_strategy())
        def ask(case):
            reply = case.call(base_url=service.url, headers=headers, timeout=120)
            assert reply.status_code < 500, service.log.read_text()
            assert reply.status_code != 401

        ask()


def test_odd_values_for_each_real_input_are_judged_and_break_nothing(service):
    odd = [None, "", "\0", "-x", "x" * 5000, -1, 10**400, 1.5, True, [[]], {"a": 1}]
    for tool in service.http.get("/api/tools").json()["tools"]:
        for value in odd:
            inputs = dict.fromkeys(tool["inputs_schema"]["properties"], value)
            body = {"tool_id": tool["tool_id"], "inputs": inputs}
            reply = service.http.post("/api/runs/validate", json=body)
            assert refusal(reply)[0] == 200, service.log.read_text()
