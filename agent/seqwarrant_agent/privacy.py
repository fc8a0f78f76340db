"""What may leave the machine, and for whom."""

import json

from seqwarrant.governance.policies import as_written, in_force
from seqwarrant.governance.project import PLAN, Project
from seqwarrant.governance.refusal import Refusal
from seqwarrant.governance.signed import opened, stored
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.plan import DATA_CLASSES, DataClass, Plan
from seqwarrant.spec.warrant import Warrant
from seqwarrant_agent.aliases import Aliases
from seqwarrant_agent.mentions import VARIANT

__all__ = ["Aliases", "Audience", "data_class", "may_see_variants", "permitted", "screen"]


class Audience(Frozen):
    model: str
    local: bool


def data_class(project: Project) -> DataClass:
    """The most guarded of the plan's and every warrant's: editing the plan frees nothing."""
    approvals = (entry for entry in project.ledger.entries() if entry["event"] == "approved")
    signed = (opened(stored(project, Warrant, entry["warrant"]), Warrant) for entry in approvals)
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
