"""OpenTelemetry spans, if an OTLP endpoint is set. Otherwise none of the SDK is imported.

Runs, jobs and refusals are read off the ledger's new entries. A collector is outside the policy,
so only the facts in `_TOLD` leave: a reason, like an exception's message, may name a sample.
"""

import atexit
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from seqwarrant import __version__

if TYPE_CHECKING:
    from opentelemetry.trace import Span, Tracer

PATIENCE = 2  # Seconds that an ending process waits for the collector.
_TOLD = {
    "started": ("seq", "warrant", "plan", "executor", "jobs"),
    "submitted": ("seq", "step", "attempt"),
    "refused": ("seq", "action"),
    "asked": ("seq", "conversation", "request"),
    "acted": ("seq", "conversation"),
}
_runs: list["Span"] = []  # Kept once ended, because the refusal that stopped one comes after.
_jobs: dict[int, "Span"] = {}  # Those under way, by their `submitted` entry.


@contextmanager
def span(name: str, attributes: Mapping[str, Any], remote: bool = False) -> Iterator[None]:
    """Around a step of the planner. A `remote` one is a call to a server."""
    if not _tracer():
        yield
        return
    from opentelemetry.trace import use_span

    step = _start(name, attributes, remote=remote)
    with use_span(step, end_on_exit=True, record_exception=False, set_status_on_exception=False):
        try:
            yield
        except BaseException as error:
            note({}, error=type(error).__name__)
            raise


def note(attributes: Mapping[str, Any], error: str | None = None) -> None:
    """Adds to the innermost `span`. An `error` is a kind of failure, and never its message."""
    if _tracer():
        from opentelemetry.trace import get_current_span

        get_current_span().set_attributes(attributes)
        if error:
            _fail(get_current_span(), error)


def follow(entries: Sequence[Mapping[str, Any]]) -> None:
    """Takes the entries that this process has just written. Jobs write none, so send nothing."""
    for entry in entries if _tracer() else ():
        keys = entry.keys() & _TOLD.get(entry["event"], ())
        told = {f"seqwarrant.{key}": entry[key] for key in keys}
        run = _runs[-1] if _runs else None
        match entry["event"]:
            case "started":
                _runs.append(_start("run", told))
            case "submitted":
                _jobs[entry["seq"]] = _start(f"job {entry['step']}", told, run)
            case "queued":
                for job in _jobs.keys() & entry["jobs"]:
                    _jobs[job].set_attribute("seqwarrant.scheduler_id", entry["id"])
            case "finished" | "failed" if entry["job"] in _jobs:  # Not a dead head's job.
                _end(_jobs.pop(entry["job"]), entry["event"])
            case "ended" if run:
                while _jobs:
                    _end(_jobs.popitem()[1], "unfinished")
                _end(run, entry["outcome"])
            case "refused":
                _end(_start("refusal", told, run), "refused")
            case "asked" | "acted":
                note(told)


def _start(
    name: str, attributes: Mapping[str, Any], parent: "Span | None" = None, remote: bool = False
) -> "Span":
    from opentelemetry.trace import SpanKind, get_current_span, set_span_in_context
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    tracer, parent = _tracer(), parent or get_current_span()
    assert tracer
    if parent.get_span_context().is_valid:
        context = set_span_in_context(parent)
    else:
        given = {key: os.environ.get(key.upper(), "") for key in ("traceparent", "tracestate")}
        context = TraceContextTextMapPropagator().extract(given)
    kind = SpanKind.CLIENT if remote else SpanKind.INTERNAL
    return tracer.start_span(name, context, kind, attributes)


def _end(ending: "Span", outcome: str) -> None:
    ending.set_attribute("seqwarrant.outcome", outcome)
    if outcome not in ("finished", "completed"):
        _fail(ending, outcome)
    ending.end()


def _fail(failed: "Span", kind: str) -> None:
    from opentelemetry.trace import StatusCode

    failed.set_attribute("error.type", kind)
    failed.set_status(StatusCode.ERROR)


def _otlp(setting: str) -> str | None:
    names = (f"OTEL_EXPORTER_OTLP_TRACES_{setting}", f"OTEL_EXPORTER_OTLP_{setting}")
    return next(filter(None, map(os.environ.get, names)), None)


@cache
def _tracer() -> "Tracer | None":
    if (
        not _otlp("ENDPOINT")
        or os.environ.get("OTEL_SDK_DISABLED", "").lower() == "true"
        or "otlp" not in (os.environ.get("OTEL_TRACES_EXPORTER") or "otlp")
    ):
        return None
    try:
        return _exporting()
    except ImportError:
        fix = "To send them, in seqwarrant's clone: pip install '.[telemetry]'."
    except Exception as error:  # No setting of a tracer is worth a run.
        fix = f"Check the OTEL_ variables: {error}"
    print(f"Warning: an OTLP endpoint is set, but no spans are sent. {fix}", file=sys.stderr)
    return None


def _exporting() -> "Tracer":
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    if _otlp("PROTOCOL") == "grpc":
        raise ValueError("the protocol is grpc. Use http/protobuf, and the collector's HTTP port.")
    ours = Resource.create({"service.name": "seqwarrant", "service.version": __version__})
    # Never made the global provider: other libraries' spans would quote requests and errors.
    provider = TracerProvider(
        resource=ours.merge(OTELResourceDetector().detect()), shutdown_on_exit=False
    )
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    _briefly_at_exit(provider.shutdown)
    return provider.get_tracer("seqwarrant", __version__)


def _briefly_at_exit(flush: Callable[[], None]) -> None:
    """The SDK would wait 30 s. The thread starts now, since an exiting Python may start none."""
    exiting = threading.Event()

    def flush_when_exiting() -> None:
        exiting.wait()
        flush()

    thread = threading.Thread(target=flush_when_exiting, daemon=True)
    thread.start()

    @atexit.register
    def wait() -> None:
        exiting.set()
        thread.join(PATIENCE)
        if thread.is_alive():
            print("Warning: the OTLP collector did not take the last spans.", file=sys.stderr)
