"""A real `seqwarrant serve` on a free loopback port."""

import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from tests.builders.project import Lab, seqwarrant

ENDED = ("COMPLETED", "FAILED", "CANCELLED")


@dataclass
class Service:
    """`token` is the first start's, a submitter's. `http` sends it."""

    lab: Lab
    process: subprocess.Popen
    log: Path
    url: str
    token: str
    _clients: list = field(default_factory=list)

    def __post_init__(self):
        self.http = self.client(self.token)

    @property
    def link(self):
        return f"{self.url}/?token={self.token}"

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        options = {"timeout": 60, "trust_env": False, "verify": False}  # There is no TLS to load.
        self._clients.append(httpx.Client(base_url=self.url, headers=headers, **options))
        return self._clients[-1]

    def add_token(self, name, role="submitter"):
        return self.lab.cli("tokens", "add", name, "--role", role, "--json").ok().json["token"]

    def person(self, name, role="submitter"):
        return self.client(self.add_token(name, role))

    def sign(self):
        key = self.lab.home / "ada"
        seqwarrant(self.lab / "service", "approve", "--standing", "--key", key, "--yes").ok()

    def submit(self, tool_id, inputs, **resources):
        body = {"tool_id": tool_id, "inputs": inputs, "resources": resources}
        reply = self.http.post("/api/runs/submit", json=body)
        assert reply.status_code == 200, reply.text
        return reply.json()["run_id"]

    def wait(self, run_id, states=ENDED, seconds=300):
        """The run's status, once it is in one of these states or has ended."""
        deadline = time.monotonic() + seconds
        while True:
            status = self.http.get(f"/api/runs/{run_id}").json()
            if status["state"] in (*states, *ENDED):
                return status
            assert time.monotonic() < deadline, status
            time.sleep(0.05)

    def results(self, run_id):
        status = self.wait(run_id)
        assert status["state"] == "COMPLETED", (status, self.log.read_text())
        return self.http.get(f"/api/runs/{run_id}/results").json()["results"]


@contextmanager
def serving(lab, *options, signed=True, env=None):
    """`options` are the command's. On a later start, pass `signed=False` to keep the warrant."""
    log, kept = lab.home / "serve.log", lab.home / "serve.token"
    command = [sys.executable, "-m", "seqwarrant", "serve", "--port", "0", *map(str, options)]
    with log.open("w") as out:
        process = subprocess.Popen(command, cwd=lab.root, env=env, stdout=out, stderr=out)
    service = None
    try:
        while "Serving at " not in (text := log.read_text()) or not text.endswith("\n"):
            assert process.poll() is None, log.read_text()
            time.sleep(0.02)
        if "Open http" in text:  # Only the first start prints a token.
            kept.write_text(text.split("?token=")[1].split()[0])
        url = text.split("Serving at ")[1].split()[0]
        service = Service(lab, process, log, url, kept.read_text())
        if signed:
            service.sign()
        yield service
    finally:
        for client in service._clients if service else []:
            client.close()
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()
