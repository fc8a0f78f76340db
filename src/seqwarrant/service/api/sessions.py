"""Browsers' sessions. A cookie goes to every port of a host, so it must not hold the token."""

import secrets
from time import time

SECONDS = 12 * 3600
_PER_TOKEN = 20


class Sessions:
    """Kept in memory alone, so a restart ends them all."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[str, float]] = {}  # Each one's token, and its end.

    def begin(self, token: str) -> str:
        session = secrets.token_urlsafe(32)
        self._open[session] = token, time() + SECONDS
        for oldest in [s for s, (held, _) in self._open.items() if held == token][:-_PER_TOKEN]:
            del self._open[oldest]
        return session

    def token(self, session: str) -> str:
        """Empty where the session is unknown or has ended."""
        token, end = self._open.get(session, ("", 0))
        return token if time() < end else ""
