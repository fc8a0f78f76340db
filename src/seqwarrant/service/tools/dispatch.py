"""The dispatcher: it gives each accepted run a worker, and another if that one is killed.

It runs nothing itself, and all that it knows is in the state. Workers outlive it.
"""

import logging
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from seqwarrant.governance.project import Project
from seqwarrant.runner.projects.children import profile_path
from seqwarrant.service.state.runs import Run, RunStore
from seqwarrant.service.tools.placement import has_room, used
from seqwarrant.service.tools.project import offer
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.servers import ServerCard
from seqwarrant.spec.tools import ToolRun

WORKERS = 5  # A worker that the system kills every time must not be started for ever.
_POLL = 0.2  # Seconds.
_STARTING = 5  # Seconds in which a new spare would take CPU from a run that has just begun.
_log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, service: Project, servers: Sequence[ServerCard]) -> None:
        self.service, self.runs, self.servers = service, RunStore(service), servers
        self._lock = self.runs.lock("dispatcher")
        self._workers: dict[str, subprocess.Popen[bytes]] = {}
        self._spare: subprocess.Popen[bytes] | None = None  # Its imports are done ahead.
        self._handed_over = 0.0
        self._wake, self._stopping = threading.Event(), False
        self._thread = threading.Thread(target=self._loop, name="dispatcher", daemon=True)

    def start(self) -> None:
        """It takes up the runs that an earlier one left."""
        for server in self.servers:
            if server.profile:
                profile_path(Project(self.service.root.parent), server.profile)
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            raise UserError(
                f"Another `seqwarrant serve` is at work in {self.service.root.parent}. "
                "Use that one, or stop it first."
            ) from None
        self._spare = self._new_worker()
        self._thread.start()

    def stop(self) -> None:
        """Runs that have begun go on to their end. The others wait for the next start."""
        self._stopping = True
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join()
        if self._spare:
            self._spare.kill()
            self._spare.communicate()
            self._spare = None
        self._lock.release()

    def submit(
        self,
        owner: str,
        run: ToolRun,
        server: ServerCard,
        uploads: Mapping[str, Path],
        key: str | None = None,
    ) -> str:
        """The run's id, once it is on disk. A key that this owner has used gives the same id."""
        granted = offer(self.service).cards[run.tool_id].granted(run.resources)
        run_id = self.runs.accept(owner, run, used(run, uploads), granted, server, key)
        self._wake.set()
        return run_id

    def _loop(self) -> None:
        while not self._stopping:
            self._wake.clear()
            try:
                self._advance()
            except Exception:  # A full disk must not end the dispatching for good.
                _log.exception("The dispatcher failed, and will try again.")
                self._wake.wait(5)
            self._wake.wait(_POLL)

    def _advance(self) -> None:
        self._workers = {name: w for name, w in self._workers.items() if w.poll() is None}
        running = self.runs.running()
        for run in running:
            if run.run_id not in self._workers and not self._has_worker(run):
                self._revive(run)
        for run in self.runs.next_in_line():
            if has_room(run, running):
                self._hand_over(run)
                self._wake.set()
        is_calm = not self._workers or time.monotonic() > self._handed_over + _STARTING
        if not self._spare and is_calm:
            self._spare = self._new_worker()

    def _has_worker(self, run: Run) -> bool:
        """One that an earlier dispatcher started."""
        with suppress(Timeout), self.runs.lock(run.run_id).acquire(timeout=0):
            return False
        return True

    def _revive(self, run: Run) -> None:
        if run.workers <= WORKERS:  # The one after the last only stops the run's jobs.
            self._hand_over(run)
        else:
            self.runs.end(run.run_id, "FAILED", "Its workers could not go on. Submit it again.")

    def _hand_over(self, run: Run) -> None:
        if not self.runs.begin(run.run_id):
            return
        worker, self._spare = self._spare or self._new_worker(), None
        self._workers[run.run_id], self._handed_over = worker, time.monotonic()
        assert worker.stdin
        with suppress(BrokenPipeError), worker.stdin:  # The next pass sees that it has ended.
            worker.stdin.write(run.run_id.encode())

    def _new_worker(self) -> subprocess.Popen[bytes]:
        secrets = [server.token_variable for server in self.servers if server.token_variable]
        module = "seqwarrant.service.tools.worker"
        with (self.runs.folder / "workers.log").open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", module, self.service.root, *secrets],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
