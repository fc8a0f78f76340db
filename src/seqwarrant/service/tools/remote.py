"""The `http` adapter: another seqwarrant service runs the tool, through a gate of its own."""

import time
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import httpx

from seqwarrant.governance.plans.tools.open_fields import schema_faults
from seqwarrant.governance.privacy.notes import keyed
from seqwarrant.governance.project import WORK, Project
from seqwarrant.service.state.runs import ENDED, Run, RunStore
from seqwarrant.service.tools.project import offer
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.files import read_json
from seqwarrant.storage import digests
from seqwarrant.storage.atomic import write_bytes

_PATIENCE = 600  # Seconds for which the other service may be out of reach.
_SENT = WORK / "sent.json"


def forward(
    service: Project, child: Project, runs: RunStore, run: Run, token: str
) -> dict[str, Any] | None:
    """The results, or None where the run is cancelled first."""
    if runs.is_cancelling(run.run_id) and not (child.root / _SENT).exists():
        return None
    schema = offer(service).cards[run.request.tool_id].outputs_schema
    url, headers = str(run.server.url), {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=f"{url}/api/", headers=headers, timeout=60) as client:
        remote = _Remote(client, runs, run)
        try:
            remote_id = _submitted(service, child, remote, run)
            runs.note(run.run_id, f"{run.server.server_id} took it as {remote_id}.", "forwarded")
            path, pause = f"runs/{quote(remote_id, safe='')}", 0.1
            while (status := remote.ask("GET", path))["state"] not in ENDED:
                if runs.is_cancelling(run.run_id):
                    remote.ask("POST", f"{path}/cancel")
                time.sleep(pause := min(pause * 1.2, 5))
            with suppress(UserError):
                logs = remote.reply("GET", f"{path}/logs").content
                write_bytes(child.root / "logs" / "remote.log", logs)
            if status["state"] == "CANCELLED" and runs.is_cancelling(run.run_id):
                return None
            if status["state"] != "COMPLETED":
                raise remote.fault(f"ended it as {status['state']}: {status.get('error')}")
            results = dict(remote.ask("GET", f"{path}/results")["results"])
        except (LookupError, TypeError, ValueError):
            raise remote.fault("does not answer as a seqwarrant service does") from None
    if faults := schema_faults(schema, results, "results"):
        raise remote.fault(f"gave results that do not fit the tool's schema: {faults[0]}")
    digest = digests.of_value(results)
    service.ledger.append("returned", path=child.name, remote=remote_id, results=digest)
    return results


class _Remote:
    def __init__(self, client: httpx.Client, runs: RunStore, run: Run) -> None:
        self._client, self._runs, self._run = client, runs, run

    def fault(self, text: str) -> UserError:
        return UserError(f"The server {self._run.server.server_id} {text:.1000}".rstrip(".") + ".")

    def ask(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        return dict(self.reply(method, path, **options).json())

    def reply(self, method: str, path: str, **options: Any) -> httpx.Response:
        """It waits out a restart, or a full queue. A redirect could lead anywhere, so it fails."""
        patience = time.monotonic() + _PATIENCE
        while True:
            with suppress(httpx.TransportError):
                reply = self._client.request(method, path, **options)
                if reply.is_success:
                    return reply
                if reply.status_code not in (429, 502, 503, 504):
                    raise self.fault(f"answered {reply.status_code}: {reply.text}")
            if time.monotonic() > patience or self._runs.is_cancelling(self._run.run_id):
                raise self.fault("cannot be reached, or is busy. The run may go on there")
            time.sleep(2)


def _submitted(service: Project, child: Project, remote: _Remote, run: Run) -> str:
    """The request is kept before it is sent, so that sending it again starts no second run."""
    if not (kept := child.root / _SENT).exists():
        request = run.request.model_dump(exclude_unset=True)
        service.ledger.append(
            "forwarded",
            path=child.name,
            server=run.server.server_id,
            url=run.server.url,
            tool=run.request.tool_id,
            request=keyed(service, digests.canonical(request).decode()),
            uploads=sorted(service.digests(path) for path in run.uploads.values()),
        )
        for name, value in run.request.inputs.items():
            if isinstance(value, str) and value in run.uploads:
                with run.uploads[value].open("rb") as file:
                    sent = remote.ask("POST", "uploads", files={"file": ("upload", file)})
                request["inputs"][name] = sent["upload_id"]
        write_bytes(kept, digests.canonical(request))
    headers = {"Idempotency-Key": run.run_id}
    return str(remote.ask("POST", "runs/submit", json=read_json(kept), headers=headers)["run_id"])
