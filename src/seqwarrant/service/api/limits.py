"""How much one person may send, and how often."""

import math
from dataclasses import dataclass, field
from time import monotonic

from pydantic_core import from_json

from seqwarrant.service.api.errors import Refused


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 2 * 10**6
    json_depth: int = 32
    upload_bytes: int = 20 * 10**9
    quota_bytes: int = 100 * 10**9
    reads_per_second: float = 1000
    writes_per_second: float = 50
    burst_seconds: float = 10
    unfinished_runs: int = 1000
    event_streams: int = 100


@dataclass
class Rate:
    """A bucket for each person, which holds `burst_seconds` of requests and refills steadily."""

    per_second: float
    burst_seconds: float
    _full_at: dict[str, float] = field(default_factory=dict)

    def spend(self, name: str) -> None:
        now = monotonic()
        full_at = max(self._full_at.get(name, now), now) + 1 / self.per_second
        if (wait := full_at - now - self.burst_seconds) > 0:
            raise Refused(
                429,
                "too_many_requests",
                f"The limit is {self.per_second:g} such requests a second. Slow down.",
                {"Retry-After": str(math.ceil(wait))},
            )
        self._full_at[name] = full_at


def require_size(size: int, most: int, hint: str = "") -> None:
    if size > most:
        raise Refused(413, "too_large", f"The body is over the limit of {most:,} bytes.{hint}")


def require_plain_json(body: bytes, most_depth: int) -> None:
    """Python's own parser takes NaN and half a surrogate pair, which nothing later can store."""
    try:
        level = [from_json(body, allow_inf_nan=False)]
    except ValueError as error:
        raise Refused(400, "invalid_json", f"The body is not JSON: {error}.") from None
    for _ in range(most_depth + 1):
        if any(isinstance(value, float) and math.isinf(value) for value in level):
            raise Refused(400, "invalid_json", "The body holds a number that is too large.")
        nests = [v.values() if isinstance(v, dict) else v for v in level if type(v) in (dict, list)]
        if not nests:
            return
        level = [value for nest in nests for value in nest]
    raise Refused(400, "too_deep", f"The body nests deeper than {most_depth} levels.")
