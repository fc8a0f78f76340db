"""Runs through a real service: to their end, through kills, and on another service."""

import json
import os
import shutil
import signal
import time
from pathlib import Path

import pytest

from seqwarrant.governance.project import Project
from tests.builders.project import Lab
from tests.builders.service import serving
from tests.builders.submissions import (
    require_right_search_and_scores,
    servers_file,
    tools_file,
)

pytestmark = pytest.mark.skipif(
    not (shutil.which("blastn") or os.environ.get("CI")), reason="no blastn"
)
LOCAL = {"server_id": "here", "adapter_type": "local", "resources": {"cpu": 2}}


def served(lab):
    """The service's own project."""
    return type("Served", (Lab,), {"root": lab / "service"})(lab.home)


def until_waiting(service, run_id):
    while "waiting" not in service.http.get(f"/api/runs/{run_id}/logs").text:
        assert service.wait(run_id, ["RUNNING"])["state"] == "RUNNING"
        time.sleep(0.05)


def test_a_real_search_and_a_real_scoring_run_give_the_right_answers(lab, ci_spliceai):
    lab.plan(score=[{"model": "ci-spliceai"}])
    with serving(lab, "--tools", tools_file(lab)) as service:
        runs = require_right_search_and_scores(service)
    assert {entry["path"] for entry in served(lab).ledger("child")} == {f"runs/{r}" for r in runs}
    served(lab).cli("verify").ok()


def test_accepted_runs_outlast_a_kill_of_the_server_and_of_a_worker(lab, request):
    request.addfinalizer((lab.home / "go").touch)
    options = ["--tools", tools_file(lab), "--servers", servers_file(lab, LOCAL)]
    with serving(lab, *options) as service:
        adopted, cancelled, queued, dropped = (service.submit("wait", {}) for _ in range(4))
        assert "Another `seqwarrant serve`" in lab.cli("serve", "--port", 0, *options).text
        until_waiting(service, adopted)
        until_waiting(service, cancelled)
        assert service.http.get(f"/api/runs/{queued}").json()["state"] == "QUEUED"  # No core left.
        service.http.post(f"/api/runs/{dropped}/cancel").raise_for_status()
        os.kill(service.process.pid, signal.SIGSTOP)  # So that no thread or worker comes or goes.
        os.waitpid(service.process.pid, os.WUNTRACED)
        threads = Path(f"/proc/{service.process.pid}/task")
        workers = " ".join(path.read_text() for path in threads.glob("*/children")).split()
        assert len(workers) >= 2  # There may be a spare.
        for process in (*workers, service.process.pid):
            os.kill(int(process), signal.SIGKILL)
    with serving(lab, *options, signed=False) as service:
        service.http.post(f"/api/runs/{cancelled}/cancel").raise_for_status()
        assert service.wait(cancelled)["state"] == service.wait(dropped)["state"] == "CANCELLED"
        assert not Project(lab / "service/runs" / cancelled).is_running()
        (lab.home / "go").touch()
        assert service.results(adopted)["waited"] is service.results(queued)["waited"] is True
        events = service.http.get(f"/api/runs/{adopted}/events").text
    assert "another took over" in events
    assert events.count("A run of") == 1  # Its head was adopted, and not started again.
    assert not (lab / "service/runs" / dropped).exists()
    served(lab).cli("verify").ok()


def test_a_killed_head_starts_again_and_a_failing_tool_says_why(lab, request):
    request.addfinalizer((lab.home / "go").touch)
    card = {"server_id": "any", "adapter_type": "profile", "profile": "local"}
    with serving(lab, "--tools", tools_file(lab), "--servers", servers_file(lab, card)) as service:
        until_waiting(service, run_id := service.submit("wait", {}))
        group = (lab / "service/runs" / run_id / "work/head.group").read_text().split()[1]
        os.killpg(int(group), signal.SIGKILL)
        (lab.home / "go").write_text("out of reagent\n")
        assert service.wait(run_id)["state"] == "FAILED"
        assert service.http.get(f"/api/runs/{run_id}/events").text.count("A run of") == 2
        assert "out of reagent" in service.http.get(f"/api/runs/{run_id}/logs").text
    served(lab).cli("verify").ok()


def test_another_service_runs_an_upload_and_the_ledger_says_so(lab, tmp_path_factory):
    count = {
        "tool_id": "count",
        "display_name": "Count",
        "inputs_schema": {"properties": {"file": {"type": "string", "format": "file"}}},
        "command": ["sh", "-c", """echo '{"bytes":' $(wc -c < "$1") '}'""", "sh", "{file}"],
    }
    (tools := lab.home / "count.json").write_text(json.dumps(count))
    other = lab.copy(tmp_path_factory.mktemp("other"))
    lab.policy(network=True, hosted_data_classes=["research"])
    lab.cli("approve", "--policy", "--key", lab.home / "ada", "--yes").ok()
    with serving(other, "--tools", tools) as far:
        card = {"server_id": "far", "adapter_type": "http", "url": far.url, "token_variable": "FAR"}
        options = ["--tools", tools, "--servers", servers_file(lab, card)]
        with serving(lab, *options, env=os.environ | {"FAR": far.token}) as near:
            upload = near.http.post("/api/uploads", content=b"seven b").json()
            run_id = near.submit("count", {"file": upload["upload_id"]})
            assert near.results(run_id)["bytes"] == 7
            assert far.token not in near.http.get("/api/servers").text
    (sent,), (back,) = served(lab).ledger("forwarded"), served(lab).ledger("returned")
    assert (sent["url"], sent["uploads"]) == (far.url, [upload["sha256"]])
    assert [entry["path"] for entry in served(other).ledger("child")] == [f"runs/{back['remote']}"]
    assert "left the site for the server far" in served(lab).cli("log").ok().text
    served(lab).cli("verify").ok()
