"""A policy in words. Folders and addresses are the site's own, so they are counted or left out."""

from collections.abc import Iterable

from seqwarrant.spec.policy import Policy


def _listed(values: Iterable[object] | None, empty: str = "none") -> str:
    return "any" if values is None else ", ".join(map(str, values)) or empty


def _allowed(permitted: bool) -> str:
    return "allowed" if permitted else "forbidden"


def describe(policy: Policy) -> list[tuple[str, str]]:
    """Labels and their text."""
    budget, folders = policy.budget, policy.input_folders
    classes = _listed(sorted(set(policy.folder_classes.values())))
    planners = (
        f"{each.model} ({'local' if each.local else 'remote'}; {_listed(each.data_classes)} data)"
        for each in policy.endpoints
    )
    return [
        ("Approvers", _listed(policy.approvers)),
        ("Other requesters", _listed(policy.requesters)),
        ("Releasers", _listed(policy.releasers, "the approvers")),
        ("Self-approval", _allowed(policy.self_approval)),
        ("Self-release", _allowed(policy.self_release)),
        ("Signing with --yes", _allowed(policy.allow_yes)),
        ("Days a warrant lasts", f"{policy.warrant_days:g}"),
        ("Data classes", _listed(policy.data_classes)),
        ("Input folders", "any" if folders is None else f"only the {len(folders)} that it lists"),
        ("Classes set by folder", classes),
        ("Models", _listed(policy.models)),
        ("Licences", _listed(policy.licences)),
        ("Network", _allowed(policy.network)),
        ("Data that hosted models may get", _listed(policy.hosted_data_classes)),
        ("Language models", _listed(planners)),
        ("Sequence design", _allowed(policy.sequence_design)),
        (
            "Most for a job",
            f"threads {budget.threads:,}; memory {budget.mem_mb:,} MB; "
            f"minutes {budget.runtime:,}; GPUs {budget.gpu}",
        ),
        ("Most for a plan", f"jobs {budget.jobs:,}; CPU hours {budget.cpu_hours:,g}"),
    ]
