"""One reply from a web service, by a deadline."""

import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
from pydantic_core import from_json
from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    stop_before_delay,
)

from seqwarrant import __version__
from seqwarrant.spec.literature import LOOPBACK

_TRIES, _FIRST_PAUSE_S, _TIMEOUT_S = 6, 1.0, 30
_MAX_BYTES = 16 * 2**20


class Unavailable(Exception):
    """The message is ours, and quotes nothing that a service sent."""


class Outage(Unavailable):
    """It may pass."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


def connect(address: str) -> httpx.Client:
    """It follows no redirect, since the warrant names the address."""
    return httpx.Client(
        headers={"User-Agent": f"seqwarrant/{__version__}", "Accept": "application/json"},
        follow_redirects=False,
        trust_env=httpx.URL(address).host not in LOOPBACK,  # A proxy has its own loopback.
    )


def ask(client: httpx.Client, address: str, parameters: Mapping[str, str], deadline: float) -> Any:
    """`deadline` is by `time.monotonic`."""
    retrying = Retrying(
        retry=retry_if_exception_type(Outage),
        wait=_pause,
        stop=stop_after_attempt(_TRIES) | stop_before_delay(deadline - time.monotonic()),
        reraise=True,
    )
    return retrying(_once, client, address, parameters, deadline)


def _pause(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, Outage)
    return max(error.retry_after, _FIRST_PAUSE_S * (1 << (state.attempt_number - 1)))


def _retry_after(header: str) -> float:
    """It is in seconds, or a date."""
    with suppress(ValueError, OverflowError):
        if header.isdecimal():
            return float(header)
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0


def _left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise Outage("no answer in time")
    return seconds


def _once(
    client: httpx.Client, address: str, parameters: Mapping[str, str], deadline: float
) -> Any:
    body, timeout = bytearray(), min(_left(deadline), _TIMEOUT_S)
    try:
        with client.stream("GET", address, params=parameters, timeout=timeout) as reply:
            reason = f"HTTP {reply.status_code}"
            if reply.is_server_error or reply.status_code == httpx.codes.TOO_MANY_REQUESTS:
                raise Outage(reason, _retry_after(reply.headers.get("Retry-After", "")))
            if reply.status_code != httpx.codes.OK:
                raise Unavailable(reason)
            for piece in reply.iter_bytes():
                _left(deadline)  # The timeout is for each read, and a reply can trickle.
                body += piece
                if len(body) > _MAX_BYTES:
                    raise Unavailable("the reply was too large")
    except httpx.TimeoutException:
        raise Outage("no answer in time") from None
    except httpx.HTTPError:
        raise Outage("the connection failed") from None
    try:
        return from_json(body)
    except ValueError:
        raise Outage("the reply was not JSON") from None
