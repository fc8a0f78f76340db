"""From an intent to a drafted plan, or to the question that must be answered first."""

from seqwarrant.spec.errors import UserError
from seqwarrant.views.results import lookup
from seqwarrant_agent.actions import Context, perform
from seqwarrant_agent.planner.reply import APPROVE, Reply
from seqwarrant_agent.understanding.intent import UNSPECIFIED, Intent


def draft(context: Context, intent: Intent, unsure: str | None) -> Reply:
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
        f"The plan passes its checks, and nothing was started. {APPROVE}",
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
