"""What a policy permits. The project's and the site's are each asked, so one can only narrow."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from functools import reduce
from pathlib import Path

from seqwarrant.governance.project import POLICY
from seqwarrant.registry import resources, routing
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.plan import DATA_CLASSES, Plan
from seqwarrant.spec.policy import Budget, Policy
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.tool_plan import ToolPlan
from seqwarrant.spec.tools import ToolCard
from seqwarrant.spec.warrant import Warrant

Policies = Mapping[str, Policy]  # By the file that states each.


def budget(policies: Policies) -> Budget:
    return reduce(Budget.within, (policy.budget for policy in policies.values()))


def lifetime(policies: Policies) -> timedelta:
    return timedelta(days=min(policy.warrant_days for policy in policies.values()))


def _inside(real: Path, folder: str) -> bool:
    return real.is_relative_to(typed_path(folder).resolve())


def denials(
    policy: Policy, plan: Plan | ToolPlan, data: list[Path], cards: list[ModelCard]
) -> Iterator[tuple[str, str]]:
    """The policy's key and a message, for each thing in the plan that the policy denies."""
    if plan.data_class not in policy.data_classes:
        yield "data_classes", f"does not permit {plan.data_class} data"
    if isinstance(plan, Plan) and plan.literature and not policy.network:
        yield "network", "forbids the network, which the plan's literature needs"
    for card in cards:
        yield from routing.denials(policy, card, plan.data_class)
        if card.resources.gpu == "required" and not policy.budget.gpu:
            yield "budget", f"sets budget.gpu to 0, and the model {card.name} needs a GPU"
    for path in data:
        real = path.resolve()  # A link counts as what it points to.
        shown = path if real == path.absolute() else f"{path} (really {real})"
        folders = None if resources.card_at(real) else policy.input_folders  # Those are public.
        if folders is not None and not any(_inside(real, folder) for folder in folders):
            yield "input_folders", f"permits inputs in {', '.join(folders)} only, and not {shown}"
        for folder, lowest in policy.folder_classes.items():
            too_low = DATA_CLASSES.index(plan.data_class) < DATA_CLASSES.index(lowest)
            if too_low and _inside(real, folder):
                yield "folder_classes", f"holds {shown} to be {lowest} data, not {plan.data_class}"


def tool_denials(policy: Policy, card: ToolCard, data_class: str) -> Iterator[tuple[str, str]]:
    if card.licence and policy.licences is not None and card.licence.id not in policy.licences:
        yield "licences", f"does not permit {card.licence.id}, the licence of {card.tool_id}"
    if card.address and data_class not in policy.hosted_data_classes:
        yield "hosted_data_classes", f"does not let {data_class} data go to {card.address}"
    if card.address and not policy.network:
        yield "network", f"forbids the network, which the hosted tool {card.tool_id} needs"


def needs_two_people(policies: Policies, data_class: str) -> str | None:
    """The reason, where requester and approver must differ."""
    if data_class in ("proprietary", "patient"):
        return f"{data_class} data needs two people"
    strict = (where for where, policy in policies.items() if not policy.self_approval)
    return next((f"{where} does not allow self-approval" for where in strict), None)


def signing_faults(policies: Policies, warrant: Warrant) -> Iterator[str]:
    """Why these people may not have signed this warrant in this way."""
    reason = needs_two_people(policies, warrant.covers.plan["data_class"])
    if reason and warrant.self_approved:
        yield (
            f"{warrant.approver.name} is both requester and approver, but {reason}. One person "
            "runs `seqwarrant request --key KEY`, and another `seqwarrant approve --key KEY`."
        )
    for where, policy in policies.items():
        # For the project's own policy, it is the one before it that says who may sign.
        listed = where == str(POLICY) or warrant.approver.among(policy.approvers)
        if policy.approvers and not listed:
            yield f"{where} does not list {warrant.approver} as an approver. Ask one who is."
        if (
            warrant.request
            and policy.requesters
            and not warrant.requester.among(policy.requesters + policy.approvers)
        ):
            yield f"{where} does not list {warrant.requester} as a requester. Ask one who is."
        if warrant.yes and not policy.allow_yes:
            yield f"{where} forbids --yes. Run `seqwarrant approve` at a terminal."
        if warrant.expires - warrant.time > timedelta(days=policy.warrant_days):
            yield f"{where} lets a warrant last {policy.warrant_days:g} days at most. Sign again."
