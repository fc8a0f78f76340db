"""A run's events, as server-sent events."""

import asyncio
import json
from collections import Counter
from collections.abc import AsyncIterator, Callable

from fastapi import Response
from sse_starlette import EventSourceResponse

from seqwarrant.service.api.caller import Anyone
from seqwarrant.service.api.errors import Refused
from seqwarrant.service.state.runs import ENDED, RunStore

_POLL = 0.1  # Seconds.


def stream_limit(most: int) -> Callable[[Anyone], AsyncIterator[None]]:
    """A dependency that holds one of a person's places until the reply has ended."""
    held: Counter[str] = Counter()

    async def hold(who: Anyone) -> AsyncIterator[None]:
        if held[who.name] >= most:
            message = f"You may have {most:,} event streams open. Close some."
            raise Refused(429, "too_many_streams", message, {"Retry-After": "10"})
        held[who.name] += 1
        try:
            yield
        finally:
            held[who.name] -= 1

    return hold


def event_stream(
    runs: RunStore, run_id: str, after: int, is_admitted: Callable[[], bool]
) -> Response:
    async def follow(seen: int) -> AsyncIterator[dict[str, str]]:
        while is_admitted() and not _has_had_all(runs, run_id, seen):
            for event in runs.events(run_id, seen):
                seen = event.seq
                yield {"id": str(seen), "data": json.dumps(vars(event))}
                if event.state in ENDED:
                    return
            await asyncio.sleep(_POLL)

    # Only a 204 stops a browser from connecting again.
    if _has_had_all(runs, run_id, after):
        return Response(status_code=204)
    return EventSourceResponse(follow(after), sep="\n")


def _has_had_all(runs: RunStore, run_id: str, seen: int) -> bool:
    run = runs.get(run_id)
    return (not run or run.state in ENDED) and not runs.events(run_id, seen)
