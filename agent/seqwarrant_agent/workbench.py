"""What the planner offers the workbench, through the entry point `seqwarrant.planner`."""

import os

from seqwarrant.governance.project import Project
from seqwarrant_agent.actions.cards import Listener
from seqwarrant_agent.budget import BUDGET
from seqwarrant_agent.client import Client
from seqwarrant_agent.planner.conversation import Conversation
from seqwarrant_agent.planner.turn import turn
from seqwarrant_agent.privacy.audience import endpoint, permitted


def _client(project: Project) -> Client:
    chosen = (os.environ.get(f"SEQWARRANT_{name}") or None for name in ("MODEL", "API_BASE"))
    return Client(*endpoint(project, *chosen), BUDGET)


def model(project: Project) -> str:
    client = _client(project)
    return permitted(project, client.model, client.api_base).model


def chat(project: Project, talk: str, request: str, profile: str, listener: Listener) -> None:
    """One turn. The listener hears each action, its result, and then the reply."""
    conversation = Conversation.named(project, talk)
    reply = turn(project, _client(project), conversation, request, profile, listener)
    listener("reply", {key: value for key, value in vars(reply).items() if key != "actions"})
