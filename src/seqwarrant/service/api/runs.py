"""A person's own runs: their state, results, files, logs and events."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Header, Query, Response
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import BaseModel

from seqwarrant.governance.project import RESULTS, RUNS, Project
from seqwarrant.service.api.caller import Admission, Anyone, Caller, Submitter
from seqwarrant.service.api.errors import Refused
from seqwarrant.service.api.events import event_stream, stream_limit
from seqwarrant.service.api.limits import Limits
from seqwarrant.service.state.runs import Run, RunState, RunStore
from seqwarrant.service.tools import child_runs
from seqwarrant.spec.tools import RESULT
from seqwarrant.storage import digests

_BYTES = "application/octet-stream"  # So that no browser shows a tool's file as a page of ours.


class RunStatus(BaseModel):
    run_id: str
    tool_id: str
    server_id: str
    state: RunState
    cancelling: bool
    error: str | None
    submitted: datetime
    started: datetime | None
    ended: datetime | None


class Runs(BaseModel):
    runs: list[RunStatus]


class OutputFile(BaseModel):
    name: str
    sha256: str
    url: str


class Results(BaseModel):
    run_id: str
    results: dict[str, Any]
    files: list[OutputFile]


class Logs(BaseModel):
    run_id: str
    logs: dict[str, str]


def run_routes(service: Project, runs: RunStore, limits: Limits) -> APIRouter:
    """Those that are `async` only read an indexed row, which costs less than a thread."""
    router = APIRouter(prefix="/api/runs", tags=["runs"])

    def own(run_id: str, who: Caller) -> Run:
        if (run := runs.get(run_id)) and run.owner == who.name:
            return run
        raise Refused(404, "not_found", "You have no run with that id.")

    def outputs(run_id: str, who: Caller) -> dict[str, tuple[Path, str]]:
        """By name: where each lies, and its digest in the ledger."""
        if (run := own(run_id, who)).state != "COMPLETED":
            raise Refused(
                409, "not_completed", f"The run is {run.state}. {run.error or ''}".strip()
            )
        child = Project(service.root / RUNS / run_id)
        found, vouched = child_runs.result_files(child), child.history.results
        return {n: (path, vouched[f"{RESULTS}/{n}"]) for n, path in found.items() if n != RESULT}

    @router.get("")
    def list_runs(who: Anyone, limit: Annotated[int, Query(ge=1, le=1000)] = 100) -> Runs:
        """Your own, the newest first."""
        return Runs(runs=list(map(_status, runs.of(who.name, limit))))

    @router.get("/{run_id}")
    async def status(run_id: str, who: Anyone) -> RunStatus:
        return _status(own(run_id, who))

    @router.get("/{run_id}/results")
    def results(run_id: str, who: Anyone) -> Results:
        """They were verified, and checked against the tool's schema, when the run ended."""
        files = [
            OutputFile(name=name, sha256=digest, url=f"/api/runs/{run_id}/files/{quote(name)}")
            for name, (_, digest) in outputs(run_id, who).items()
        ]
        return Results(run_id=run_id, results=runs.results(run_id) or {}, files=files)

    @router.get(
        "/{run_id}/files/{name}",
        response_class=FileResponse,
        responses={200: {"content": {_BYTES: {}}}},
    )
    def file(run_id: str, name: str, who: Anyone) -> Response:
        if not (found := outputs(run_id, who).get(name)):
            raise Refused(404, "not_found", "The run has no such file. Its results list them.")
        path, digest = found
        if not path.is_file() or digests.of_file(path) != digest:
            raise Refused(409, "changed", "The file is no longer the one that the run made.")
        return FileResponse(path, media_type=_BYTES, filename=name)

    @router.get("/{run_id}/logs")
    def run_logs(run_id: str, who: Anyone) -> Logs:
        """The end of each job's log."""
        return Logs(run_id=run_id, logs=child_runs.logs(service, own(run_id, who).run_id))

    @router.get(
        "/{run_id}/events",
        dependencies=[Depends(stream_limit(limits.event_streams))],
        response_class=StreamingResponse,
        responses={200: {"content": {"text/event-stream": {}}}, 204: {"description": "No more"}},
    )
    async def events(
        run_id: str,
        who: Anyone,
        is_admitted: Admission,
        last_event_id: Annotated[int, Header(ge=0, le=10**15)] = 0,
    ) -> Response:
        """Server-sent events until the run ends, each with `time`, `state` and `message`."""
        return event_stream(runs, own(run_id, who).run_id, last_event_id, is_admitted)

    @router.post("/{run_id}/cancel")
    def cancel(run_id: str, who: Submitter) -> RunStatus:
        """A running one is CANCELLED once its jobs have stopped. One that has ended stays so."""
        runs.cancel(own(run_id, who).run_id)
        return _status(own(run_id, who))

    return router


def _status(run: Run) -> RunStatus:
    names = {"tool_id": run.request.tool_id, "server_id": run.server.server_id}
    return RunStatus.model_validate(vars(run) | names)
