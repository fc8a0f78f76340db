"""Which language model may be spoken to, and what may leave the machine for it."""

import json

from seqwarrant.governance.project import PLAN, Project
from seqwarrant.governance.refusal import Refusal
from seqwarrant.governance.signing.policies import as_written, in_force
from seqwarrant.governance.signing.store import recorded
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import DATA_CLASSES, DataClass, Plan
from seqwarrant.spec.warrant import Warrant
from seqwarrant_agent.privacy.aliases import Aliases
from seqwarrant_agent.privacy.mentions import VARIANT


class Audience(Frozen):
    model: str
    local: bool


def data_class(project: Project) -> DataClass:
    """The most guarded of the plan's and every warrant's: editing the plan frees nothing."""
    approvals = (entry for entry in project.ledger.entries() if entry["event"] == "approved")
    signed = (recorded(project, Warrant, entry["warrant"]) for entry in approvals)
    claimed = Plan.read(project.root / PLAN).data_class
    if any(claimed not in policy.data_classes for policy in as_written(project).values()):
        return DATA_CLASSES[-1]  # The claim is void, so nothing is known of the data.
    classes: list[DataClass] = [claimed, *(each.covers.plan["data_class"] for each in signed)]
    return max(classes, key=DATA_CLASSES.index)


def may_see_variants(project: Project, audience: Audience) -> bool:
    return audience.local or data_class(project) == "public"


def permitted(project: Project, model: str, api_base: str | None) -> Audience:
    guarded, local = data_class(project), True
    for where, policy in in_force(project).items():
        listed = [
            endpoint
            for endpoint in policy.endpoints
            if (endpoint.model, _address(endpoint.api_base)) == (model, _address(api_base))
            and guarded in endpoint.data_classes
        ]
        if not listed:
            entry = {"model": model, "api_base": api_base, "data_classes": [guarded]}
            raise Refusal(
                "the policy does not list the language model",
                f"{where} does not permit {model} for {guarded} data. To permit it, add "
                f"{json.dumps({k: v for k, v in entry.items() if v})} under endpoints. An approver "
                "signs the project's policy with `seqwarrant approve --policy --key KEY`.",
            )
        local &= all(endpoint.local for endpoint in listed)
    return Audience(model=model, local=local)


def endpoint(project: Project, model: str | None, api_base: str | None) -> tuple[str, str | None]:
    """What is left out comes from the policy, where that leaves one choice."""
    listed = {
        (each.model, each.normal.api_base)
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


def _address(api_base: str | None) -> str:
    return (api_base or "").rstrip("/")


def screen(project: Project, audience: Audience, text: str) -> str:
    """A person's own words, ready to send."""
    hidden = Aliases(project).hide(text)
    if (variant := VARIANT.search(hidden)) and not may_see_variants(project, audience):
        raise Refusal(
            "the request holds a variant that may not leave",
            f"Nothing was sent: {variant[0]} looks like a variant, the data is "
            f"{data_class(project)}, and the policy does not mark {audience.model} as local. "
            "Ask without it, or look it up with `seqwarrant results`.",
        )
    return hidden
