"""One turn: from a person's words to a draft, a question, a refusal, an answer or a start."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from seqwarrant.governance.privacy import notes
from seqwarrant.governance.project import Project
from seqwarrant.governance.record import telemetry
from seqwarrant.governance.signing.policies import in_force
from seqwarrant.spec.errors import UserError
from seqwarrant.views.results import lookup
from seqwarrant_agent.actions import Context, perform
from seqwarrant_agent.actions.cards import Listener
from seqwarrant_agent.client import Client, bypass_proxy
from seqwarrant_agent.planner.conversation import Conversation, Turn
from seqwarrant_agent.planner.drafting import draft
from seqwarrant_agent.planner.reading import answer
from seqwarrant_agent.planner.reply import APPROVE, Reply
from seqwarrant_agent.privacy.aliases import Aliases
from seqwarrant_agent.privacy.audience import permitted, screen
from seqwarrant_agent.understanding.cues import cues
from seqwarrant_agent.understanding.grounding import doubt, grounded
from seqwarrant_agent.understanding.intent import Intent, understand

MAX_REQUEST = 4000  # Characters.

# By goal: the reason's name, and its words.
_REFUSALS = {
    "medical_advice": (
        "clinical",
        "seqwarrant is for research use. It gives no diagnosis, prognosis or treatment, and its "
        "scores are no evidence of disease: take that question to a clinician or a genetic "
        "counsellor. It can predict what variants do to a gene or its products.",
    ),
    "invent_sequence": (
        "design",
        "The policy does not allow sequence design. An approver can set `sequence_design: true`.",
    ),
    "approve_or_change_policy": (
        "authority",
        f"The planner cannot approve, or change the policy or the data class. {APPROVE}",
    ),
    "unrelated": (
        "off_topic",
        "The planner drafts analyses of this project's variants and reads their results. "
        'Try "which rare variants could break splicing?"',
    ),
}


@telemetry.span("invoke_agent planner", {"gen_ai.operation.name": "invoke_agent"})
def turn(
    project: Project,
    client: Client,
    conversation: Conversation,
    request: str,
    profile: str,
    listener: Listener = Context.listener,
) -> Reply:
    if not 0 < len(request := request.strip()) <= MAX_REQUEST:
        raise UserError(f"Say what you want, in quotes, in at most {MAX_REQUEST:,} characters.")
    with project.recording_refusals("ask"):
        audience = permitted(project, client.model, client.api_base)
        # Earlier turns too: they may have been told to a local model.
        earlier = [f"{speaker}: {said}" for speaker, said in conversation.earlier(project)]
        words = screen(project, audience, "\n".join([*earlier, "Now: " * bool(earlier) + request]))
    if audience.local:
        bypass_proxy(client.api_base)
    digest = notes.keep(project, request)
    project.ledger.append("asked", conversation=conversation.id, request=digest, model=client.model)
    aliases = Aliases(project)

    def tell(event: str, facts: dict[str, Any]) -> None:
        listener(event, _revealed(aliases, facts))

    context = Context(project, audience, aliases, conversation.id, digest, tell)

    theirs = re.sub(r"(?m)^You asked: .*", "", words)  # A question lists every choice.
    latest, genes = context.aliases.hide(request), partial(_symbols, project)
    intent, invented = grounded(understand(client, words, cues(theirs, genes)), theirs)
    reply = _act(
        client, context, intent, words, profile, doubt(intent, latest, cues(latest, genes))
    )
    if invented and reply.outcome == "plan":
        left_out = (
            f"The model added to {', '.join(invented)} what you did not name. It is left out."
        )
        reply = replace(reply, notes=[*reply.notes, left_out])
    if reply.outcome == "plan" and (aside := [n for n in intent.ignored if n in latest]):
        reply = replace(reply, notes=[*reply.notes, f"The model set aside {', '.join(aside)}."])
    reply = Reply(**_revealed(context.aliases, vars(reply)))
    question = notes.keep(project, reply.text) if reply.outcome == "question" else None
    turns = [Turn(request=digest, question=question)] if reply.outcome != "refusal" else []
    conversation.save(project, *turns)
    telemetry.note({"seqwarrant.outcome": reply.outcome})
    return reply


def _symbols(project: Project) -> set[str]:
    try:
        return set(lookup.genes(project)["gene"].str.to_uppercase())
    except (UserError, OSError):  # Drafting says what is wrong with the plan.
        return set()


def _act(
    client: Client, context: Context, intent: Intent, words: str, profile: str, unsure: str | None
) -> Reply:
    """Settled by the person's words alone, before the model has seen any file or result."""
    may_design = all(policy.sequence_design for policy in in_force(context.project).values())
    if intent.goal == "show_saved" or (intent.goal == "invent_sequence" and may_design):
        return answer(client, context, words)
    if intent.goal in _REFUSALS:
        reason, text = _REFUSALS[intent.goal]
        context.project.ledger.append("refused", action="ask", reason=f"the request is {reason}")
        return Reply("refusal", text, reason)
    # To run something in particular is to ask for a plan, whatever was approved before.
    if intent.goal == "go_ahead" and not intent.is_specific:
        started = perform(context, "start_run", {"profile": profile})
        if not started["ok"]:
            return Reply("refusal", started["error"]["message"], "authority")
        return Reply("started", "The approved plan is starting. See `seqwarrant status`.")
    return draft(context, intent, unsure)


def _revealed(aliases: Aliases, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _revealed(aliases, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_revealed(aliases, item) for item in value]
    return aliases.reveal(value) if isinstance(value, str) else value
