"""A run's events, as server-sent events."""

import asyncio
import json
from collections.abc import AsyncIterator

from fastapi import Response
from sse_starlette import EventSourceResponse

from seqwarrant.service.state import ENDED, State

_POLL = 0.1  # Seconds.


def event_stream(state: State, run_id: str, after: int) -> Response:
    async def follow(seen: int) -> AsyncIterator[dict[str, str]]:
        while not _has_had_all(state, run_id, seen):
            for event in state.events(run_id, seen):
                seen = event.seq
                yield {"id": str(seen), "data": json.dumps(vars(event))}
                if event.state in ENDED:
                    return
            await asyncio.sleep(_POLL)

    # Only a 204 stops a browser from connecting again.
    if _has_had_all(state, run_id, after):
        return Response(status_code=204)
    return EventSourceResponse(follow(after), sep="\n")


def _has_had_all(state: State, run_id: str, seen: int) -> bool:
    run = state.run(run_id)
    return (not run or run.state in ENDED) and not state.events(run_id, seen)
