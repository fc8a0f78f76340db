"""Progress lines that read as well in a log as on a terminal."""

import sys
import time
from datetime import timedelta


class Progress:
    def __init__(self, what: str, total: int) -> None:
        self._what, self._total, self._done = what, total, 0
        self._started = self._shown = time.monotonic()

    def advance(self, count: int = 1) -> None:
        self._done += count
        now = time.monotonic()
        elapsed = now - self._started
        # Ever rarer, so that a day's job does not bury its log.
        if self._done and now - self._shown >= min(max(10, elapsed / 10), 600):
            self._shown = now
            left = timedelta(seconds=round(elapsed * (self._total - self._done) / self._done))
            line = f"{self._what}: {self._done:,} of {self._total:,}, about {left} left"
            print(line, file=sys.stderr, flush=True)
