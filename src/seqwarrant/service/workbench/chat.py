"""Chat with the planner. A conversation is its user's alone: to others it does not exist."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Callable
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from sse_starlette import EventSourceResponse

from seqwarrant.governance.project import Project
from seqwarrant.service.api.caller import Admission, Submitter
from seqwarrant.service.api.errors import Refused
from seqwarrant.service.workbench import transcripts
from seqwarrant.service.workbench.schemas import ConversationId, Event, Planner, Say, Talk
from seqwarrant.service.workbench.workers import Workers
from seqwarrant.spec.errors import UserError

_PAUSE = 0.05  # Seconds between looks at a transcript.
_STREAM = "text/event-stream"


def chat_routes(project: Project, views: Workers, speaker: Workers) -> APIRouter:
    routes = APIRouter()
    turns: dict[str, asyncio.Task[None]] = {}  # Each user's latest.

    def own(user: str, conversation: str) -> Path:
        if not (transcript := transcripts.folder(project, user) / conversation).exists():
            raise Refused(404, "not_found", f"You have no conversation {conversation}.")
        return transcript

    async def take_turn(transcript: Path, said: Say) -> None:
        """It goes on if the browser leaves, and the transcript then holds its end."""
        opening = {"conversation": transcript.name, "text": said.request}
        await asyncio.to_thread(transcripts.add, project, transcript, "request", opening)
        try:
            await speaker(".planner:turn", project.root, transcript, said)
            return
        except UserError as error:
            text = str(error)
        except Exception:
            logging.getLogger(__name__).exception("The planner failed.")
            text = "The planner failed. The service's log says why."
        await asyncio.to_thread(transcripts.add, project, transcript, "error", {"text": text})

    async def follow(
        transcript: Path, seen: int, turn: asyncio.Task[None], is_admitted: Callable[[], bool]
    ) -> AsyncIterator[str]:
        ended = False
        while not ended:
            ended, _ = map(bool, await asyncio.wait([turn], timeout=_PAUSE))
            if not is_admitted():
                return
            new = transcripts.listed(transcript)[seen:]
            seen += len(new)
            for event in transcripts.events(project, new):
                yield event.model_dump_json()

    @routes.get("/planner")
    async def planner(_: Submitter) -> Planner:
        """The language model that chat uses, or how to set one."""
        found: Planner = await views(".planner:configured", project.root)
        return found

    @routes.get("/conversations")
    def conversations(who: Submitter) -> list[Talk]:
        """The caller's own, the latest first."""
        return transcripts.talks(project, who.name)

    @routes.get("/conversations/{conversation}")
    def read_conversation(who: Submitter, conversation: ConversationId) -> list[Event]:
        return transcripts.events(project, transcripts.listed(own(who.name, conversation)))

    @routes.post(
        "/chat", response_class=StreamingResponse, responses={200: {"content": {_STREAM: {}}}}
    )
    async def chat(who: Submitter, is_admitted: Admission, said: Say) -> EventSourceResponse:
        """One turn, as server-sent events. The data of each is an Event. It approves nothing."""
        fresh = transcripts.folder(project, who.name) / secrets.token_hex(8)
        transcript = own(who.name, said.conversation) if said.conversation else fresh
        if problem := (await planner(who)).problem:
            raise Refused(409, "no_planner", problem)
        if who.name in turns and not turns[who.name].done():
            raise Refused(409, "busy", "The planner is still on your last request. Wait for it.")
        seen = len(transcripts.listed(transcript))
        turns[who.name] = turn = asyncio.create_task(take_turn(transcript, said))
        # Its pings keep a proxy from closing the stream while a slow model thinks.
        return EventSourceResponse(follow(transcript, seen, turn, is_admitted), sep="\n")

    return routes
