"""Processes for work that is heavy or changes folder, so that the server's own stays quick."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from typing import Any

from seqwarrant.governance.project import Project
from seqwarrant.spec.errors import UserError
from seqwarrant.storage.garbage import collect_seldom


class Workers:
    """None starts until it is needed."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._pool: ProcessPoolExecutor | None = None

    async def __call__(self, work: str, root: Path, *arguments: object) -> Any:
        """`work` is `module:function`. It goes by name, so that the server need not import it."""
        if self._pool is None:
            spawn = multiprocessing.get_context("spawn")  # A fork would copy other threads' locks.
            self._pool = ProcessPoolExecutor(self._count, spawn, _follow_the_server)
        pool = self._pool
        try:
            return await asyncio.wrap_future(pool.submit(_perform, work, root, *arguments))
        except BrokenProcessPool:
            if self._pool is pool:
                self.close()
            raise UserError("The worker was stopped, perhaps for memory. Try again.") from None

    def close(self) -> None:
        if pool := self._pool:
            self._pool = None
            # Waiting for a language model could take minutes.
            for process in pool._processes.values():
                process.terminate()
            pool.shutdown(cancel_futures=True)


def _follow_the_server() -> None:
    """However the server ends, no worker stays behind."""

    def wait(server: multiprocessing.process.BaseProcess) -> None:
        server.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, args=[multiprocessing.parent_process()], daemon=True).start()


def _perform(work: str, root: Path, *arguments: object) -> object:
    collect_seldom()
    module, name = work.split(":")
    function: Callable[..., object] = getattr(import_module(module, __package__), name)
    try:
        with chdir(root):
            return function(Project(root), *arguments)
    except UserError as error:  # Its subclasses do not survive pickling.
        raise UserError(*error.problems) from None
    except Exception:
        from seqwarrant.governance.auditing.verify import verify

        # A rewritten ledger can hold anything. With a sound one, the fault is this program's.
        if faults := verify(Project(root), inputs=False).faults:
            raise UserError("The project does not verify.", *faults) from None
        raise
