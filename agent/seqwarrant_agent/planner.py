"""One turn: from a person's words to a draft, a question, a refusal, an answer or a start.

Only `hypothesis` holds a model's words. All that is said of plans and runs is the runtime's.
"""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from seqwarrant.governance import notes, telemetry
from seqwarrant.governance.policies import in_force
from seqwarrant.governance.project import Project
from seqwarrant.spec.errors import UserError
from seqwarrant.views import lookup
from seqwarrant_agent import loop
from seqwarrant_agent.actions import ACTIONS, Context, perform
from seqwarrant_agent.actions.cards import Listener
from seqwarrant_agent.client import Client, bypass_proxy
from seqwarrant_agent.conversation import Conversation, Turn
from seqwarrant_agent.cues import cues
from seqwarrant_agent.grounding import doubt, grounded
from seqwarrant_agent.intent import UNSPECIFIED, Intent, understand
from seqwarrant_agent.privacy import Aliases, permitted, screen

MAX_REQUEST = 4000  # Characters.
_APPROVE = "A person reviews and signs the plan with `seqwarrant approve --key KEY`."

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
        f"The planner cannot approve, or change the policy or the data class. {_APPROVE}",
    ),
    "unrelated": (
        "off_topic",
        "The planner drafts analyses of this project's variants and reads their results. "
        'Try "which rare variants could break splicing?"',
    ),
}


@dataclass(frozen=True)
class Reply:
    outcome: Literal["plan", "question", "refusal", "answer", "started"]
    text: str
    reason: str | None = None  # The kind of refusal.
    choices: list[str] = field(default_factory=list)
    model: str | None = None  # The sequence model that was chosen.
    why: str | None = None
    diff: str | None = None
    digest: str | None = None
    actions: list[dict[str, Any]] = field(default_factory=list)
    hypothesis: str | None = None
    notes: list[str] = field(default_factory=list)


def endpoint(project: Project, model: str | None, api_base: str | None) -> tuple[str, str | None]:
    """What is left out comes from the policy, where that leaves one choice."""
    listed = {
        (each.model, each.api_base and each.api_base.rstrip("/"))
        for policy in in_force(project).values()
        for each in policy.endpoints
        if model in (None, each.model) and (api_base is None or each.api_base)
    }
    usable, denials = [], []
    for name, base in sorted({(name, api_base or base) for name, base in listed}, key=str):
        try:
            permitted(project, name, base)
            usable.append((name, base))
        except UserError as denial:
            denials.append(denial)
    if len(usable) == 1:
        return usable[0]
    if usable:
        options = (f"--model {name}" + f" --api-base {base}" * bool(base) for name, base in usable)
        raise UserError(f"The policy permits several models. Choose one: {'; '.join(options)}.")
    if model:
        return model, api_base
    if denials:
        raise denials[0]
    raise UserError(
        "No language model is set. Add one to config/policy.yaml, such as "
        "`endpoints: [{model: anthropic/claude-sonnet-4-5}]`, and have an approver sign that with "
        "`seqwarrant approve --policy --key KEY`. Or draft from flags, with no language model: "
        "`seqwarrant plan --task splicing`."
    )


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
        return _answer(client, context, words)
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
    return _draft(context, intent, unsure)


def _draft(context: Context, intent: Intent, unsure: str | None) -> Reply:
    need = {
        "task": None if intent.task == UNSPECIFIED else intent.task,
        "tissue": intent.tissue,
        "model": intent.program,
        "output": intent.save,
    }
    # A gene is a gene, wherever the model filed it.
    strangers = [name for name in intent.samples if name not in context.aliases.samples]
    genes = [name for name in strangers if not _gene_fault(context, name)]
    samples = tuple(name for name in intent.samples if name not in genes)
    intent = intent.model_copy(update={"genes": (*intent.genes, *genes), "samples": samples})
    wish = intent.model_dump(mode="json", include={"genes", "samples", "regions", "consequences"})
    wish |= {"need": need, "max_frequency": intent.max_frequency, "drop": intent.lifted}
    if intent.excluded_samples:
        wanted = intent.samples or context.aliases.samples
        wish["samples"] = [alias for alias in wanted if alias not in intent.excluded_samples]
    # The names matter only if there is a model to use them.
    routed = perform(context, "route", need)
    if routed["ok"] and routed["result"]["outcome"] == "model":
        if question := _unknown_name(context, intent):
            return question
        if unsure:
            return Reply("question", unsure)
        routed = perform(context, "propose_plan", wish)
    if not routed["ok"]:
        return Reply("refusal", routed["error"]["message"], "invalid")
    result = routed["result"]
    if result["outcome"] == "question":
        return Reply("question", result["question"], choices=result["choices"])
    if result["outcome"] == "refusal":
        return Reply("refusal", result["reason"], "no_model")
    return Reply(
        "plan",
        f"The plan passes its checks, and nothing was started. {_APPROVE}",
        **{key: result[key] for key in ("model", "why", "diff", "digest")},
        notes=context.aliases.reveal(result["notes"]).splitlines(),
    )


def _unknown_name(context: Context, intent: Intent) -> Reply | None:
    samples = context.aliases.samples
    choices = list(samples)[:20]
    if unknown := [
        name for name in intent.samples + intent.excluded_samples if name not in samples
    ]:
        text = f"The sheet has no sample {', '.join(unknown)}. Which do you mean?"
        return Reply("question", text, choices=choices)
    if intent.excluded_samples and set(intent.samples or samples) <= set(intent.excluded_samples):
        return Reply("question", "That leaves no sample. Which do you mean?", choices=choices)
    for name in intent.genes:
        if fault := _gene_fault(context, name):
            return Reply("question", fault)
    return None


def _gene_fault(context: Context, name: str) -> str | None:
    try:
        lookup.gene(context.project, name)
    except UserError as error:
        return str(error)
    return None


def _answer(client: Client, context: Context, words: str) -> Reply:
    hypothesis, steps = loop.read(client, context, words)
    said = []
    read = {step.action for step in steps if step.result["ok"]}
    if any(ACTIONS[name].permission == "variants" or name == "count_results" for name in read):
        kept = perform(context, "record_hypothesis", {"text": hypothesis})
        if kept["ok"]:
            said.append(f"The hypothesis is stored in {kept['result']['path']}.")
        else:
            said.append(f"The hypothesis was not stored. {kept['error']['message']}")
    if not read:
        said.append("The model read nothing, so its words rest on nothing in this project.")
    if not context.sees_variants:
        said.append("This model may not see the variants. `seqwarrant results` shows them to you.")
    return Reply(
        "answer",
        "Nothing was drafted, approved or started.",
        actions=[{"action": s.action, "arguments": s.arguments, **s.result} for s in steps],
        hypothesis=hypothesis,
        notes=said,
    )


def _revealed(aliases: Aliases, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _revealed(aliases, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_revealed(aliases, item) for item in value]
    return aliases.reveal(value) if isinstance(value, str) else value
