"""Spans, as a collector on loopback receives them from real processes."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from seqwarrant.governance.record import telemetry
from tests.builders.language_model import Raw, Scripted

TRACE, CALLER = "ab" * 16, "cd" * 8
WRITE = """
import json, sys, pathlib
from seqwarrant.governance.record.ledger import Ledger
Ledger(pathlib.Path("ledger.jsonl")).extend(json.loads(sys.argv[1]))
print(any(name.startswith("opentelemetry.") for name in sys.modules))
"""
# For a process whose last spans must arrive, however busy the machine is.
PATIENT = "from seqwarrant.governance.record import telemetry; telemetry.PATIENCE = 600\n"
REFUSED = {"event": "refused", "action": "run", "reason": "input Zelda changed"}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.answering.wait()
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


class Collector(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.bodies, self.answering = [], threading.Event()
        self.answering.set()
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("OTEL_")} | {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{self.server_port}",
            "OTEL_EXPORTER_OTLP_TIMEOUT": "60000",
            "TRACEPARENT": f"00-{TRACE}-{CALLER}-01",
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def spans(self, prefix):
        return [
            SimpleNamespace(
                name=span.name,
                trace=span.trace_id.hex(),
                id=span.span_id.hex(),
                parent=span.parent_span_id.hex(),
                failed=span.status.code == span.status.STATUS_CODE_ERROR,
                facts={
                    fact.key.removeprefix("seqwarrant."): fact.value.ListFields()[0][1]
                    for fact in span.attributes
                },
            )
            for body in self.bodies
            for resource in ExportTraceServiceRequest.FromString(body).resource_spans
            for scope in resource.scope_spans
            for span in scope.spans
            if span.name.startswith(prefix)
        ]

    def heard(self, *words):
        return [word for word in words if any(word.encode() in body for body in self.bodies)]


@pytest.fixture
def collector():
    with Collector() as server:
        yield server
        server.answering.set()
        server.shutdown()


def python(folder, env, *arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=900)


def write(folder, env, *events, first=""):
    done = python(folder, env, "-c", first + WRITE, json.dumps(events))
    assert done.returncode == 0, done.stderr
    return done


def test_a_run_is_a_span_over_its_jobs_and_names_no_sample(lab, collector):
    (lab / "data/A.vcf").rename(lab / "data/Zelda.vcf")
    lab.sheet("Zelda")
    lab.append("Snakefile", PATIENT)
    lab.approve().ok()
    lab.snakemake("results/calls/Zelda.vcf.gz", env=collector.env).ok()
    (run,), (started,) = collector.spans("run"), lab.ledger("started")
    assert (run.trace, run.parent, run.failed) == (TRACE, CALLER, False)
    assert (run.facts["warrant"], run.facts["outcome"]) == (started["warrant"], "completed")
    jobs = sorted(collector.spans("job"), key=lambda job: job.facts["seq"])
    assert {job.parent for job in jobs} == {run.id}
    assert [job.facts for job in jobs] == [
        {"seq": entry["seq"], "step": entry["step"], "attempt": 1, "outcome": "finished"}
        for entry in lab.ledger("submitted")
    ]
    assert not collector.heard("Zelda", "results/", ".vcf", str(lab.root))


def test_retries_scheduler_ids_and_refusals_show_without_their_reasons(tmp_path, collector):
    write(
        tmp_path,
        collector.env,
        {"event": "failed", "job": 99, "reason": "its head process died"},
        {"event": "started", "warrant": "w", "plan": "p", "executor": "slurm", "jobs": 1},
        {"event": "submitted", "step": "call", "attempt": 1},
        {"event": "queued", "jobs": [3], "id": "4711"},
        {"event": "failed", "job": 3, "reason": "input Zelda changed"},
        {"event": "submitted", "step": "call", "attempt": 2},
        {"event": "ended", "outcome": "refused"},
        REFUSED,
        first=PATIENT,
    )
    run, (first, second) = collector.spans("run")[0], collector.spans("job call")
    assert (first.facts["scheduler_id"], first.facts["outcome"]) == ("4711", "failed")
    assert (second.facts["attempt"], second.facts["outcome"]) == (2, "unfinished")
    (refusal,) = collector.spans("refusal")
    assert (refusal.parent, refusal.facts["seq"]) == (run.id, 8)
    assert all(span.failed for span in collector.spans(""))
    assert not collector.heard("Zelda")


def test_a_turn_is_a_span_over_model_calls_and_actions_and_quotes_nothing(lab, collector):
    model = Scripted()
    model.script[:] = [{"goal": "show_saved"}, {"action": "query_scores"}, {"gene": "DEMO1"}]
    model.script.append(Raw(status=400))
    lab.policy(endpoints=[{"model": "openai/scripted", "api_base": model.url}])
    lab.cli("approve", "--policy", "--key", lab.home / "ada", "--yes").ok()
    program = f"{PATIENT}from seqwarrant.cli.main import main; main()"
    done = python(lab.root, collector.env, "-c", program, "ask", "Show the DEMO1 results")
    model.close()
    assert "scripted 400" in done.stderr
    (turn,), (action,) = collector.spans("invoke_agent"), collector.spans("execute_tool")
    calls = collector.spans("chat openai/scripted")
    assert {span.parent for span in [action, *calls]} == {turn.id}
    assert [call.facts.get("gen_ai.usage.input_tokens") for call in calls] == [100, 100, 100, None]
    assert (turn.facts["error.type"], calls[-1].failed) == ("UserError", True)
    assert turn.facts["request"] == lab.ledger("asked")[0]["request"]
    assert (action.name, action.failed) == ("execute_tool query_scores", True)
    assert action.facts["seq"] == lab.ledger("acted")[0]["seq"]
    assert not collector.heard("DEMO1", "Show the", "scripted 400")


def test_a_collector_that_never_answers_costs_seconds(tmp_path, collector):
    collector.answering.clear()
    # The SDK gives up after 30 s. This one never does, so only our own limit ends the process.
    endless = "from opentelemetry.sdk.trace import TracerProvider as P; P.shutdown = P.force_flush"
    done = write(tmp_path, collector.env, REFUSED, first=endless)
    assert telemetry.PATIENCE <= 2  # As the manual says.
    assert "did not take the last spans" in done.stderr


@pytest.mark.parametrize(
    "off", [{"OTEL_EXPORTER_OTLP_ENDPOINT": ""}, {"OTEL_SDK_DISABLED": "true"}]
)
def test_nothing_is_imported_unless_spans_are_wanted(tmp_path, collector, off):
    done = write(tmp_path, collector.env | off, REFUSED)
    assert (done.stdout, done.stderr, collector.bodies) == ("False\n", "", [])


@pytest.mark.parametrize(
    ("first", "says"),
    [
        ("import sys; sys.modules['opentelemetry'] = None", "'.[telemetry]'"),
        ("import os; os.environ['OTEL_BSP_MAX_QUEUE_SIZE'] = '-1'", "max_queue_size"),
    ],
)
def test_a_missing_extra_or_a_bad_setting_is_one_warning(tmp_path, collector, first, says):
    done = write(tmp_path, collector.env, REFUSED, REFUSED, first=first)
    (warning,) = done.stderr.splitlines()
    assert says in warning
