"""Which server gets a run, or why none can."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from seqwarrant.governance.project import PLAN, Project
from seqwarrant.governance.signing import policies
from seqwarrant.registry.routing import leaving_denials
from seqwarrant.service.state.runs import Run
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.servers import ServerCard
from seqwarrant.spec.tool_plan import ToolPlan
from seqwarrant.spec.tools import Problem, ToolCard, ToolRun


@dataclass(frozen=True)
class Placement:
    server: ServerCard | None
    problems: list[Problem]  # Where there is no server: each one's reasons.


def place(
    run: ToolRun,
    card: ToolCard,
    servers: Sequence[ServerCard],
    service: Project,
    uploads: Mapping[str, Path],
) -> Placement:
    """The first that fits. `uploads` are all that the caller may use."""
    problems = []
    for server in servers:
        reasons = [*_misfits(run, card, server, uploads), *_denials(server, service)]
        if not reasons:
            return Placement(server, [])
        problems += [
            Problem(code=code, message=f"The server {server.server_id} {text}.")
            for code, text in reasons
        ]
    return Placement(None, problems)


def has_room(run: Run, running: Sequence[Run]) -> bool:
    """A scheduler shares out its own resources. On this machine, nobody else does."""
    server = run.server
    beside = [other for other in running if other.server.server_id == server.server_id]
    fits = server.adapter_type != "local" or all(
        sum(getattr(each.granted, name) for each in (run, *beside))
        <= getattr(server.resources, name)
        for name in ("cpu", "ram_gb", "gpu")
    )
    return fits and len(beside) < server.policies.max_concurrent_runs


def used(run: ToolRun, uploads: Mapping[str, Path]) -> dict[str, Path]:
    return {v: uploads[v] for v in run.inputs.values() if isinstance(v, str) and v in uploads}


def _misfits(
    run: ToolRun, card: ToolCard, server: ServerCard, uploads: Mapping[str, Path]
) -> Iterator[tuple[str, str]]:
    if (features := server.features(card.tool_id)) is None:
        yield "tool_not_offered", f"does not offer {card.tool_id}"
        return
    if missing := sorted(set(card.requirements) - features):
        yield "missing_feature", f"lacks {', '.join(missing)}, which {card.tool_id} requires"
    for name, asked in card.granted(run.resources):
        if (most := getattr(server.resources, name)) is not None and asked > most:
            yield "insufficient_resources", f"has {name} {most:g}, and the run asks for {asked:g}"
    files = used(run, uploads)
    size = sum(path.stat().st_size for path in files.values() if path.exists()) / 1e9
    if (room := server.storage.max_input_gb) and size > room:
        yield "insufficient_storage", f"takes {room:g} GB of uploads, and these are {size:.3g} GB"
    if server.adapter_type == "slurm" and not shutil.which("sbatch"):
        yield "server_unavailable", "needs sbatch, which the service cannot find"
    if server.token_variable and not os.environ.get(server.token_variable):
        yield "server_unavailable", f"needs a token in the variable {server.token_variable}"
    if server.adapter_type == "http":
        for name in card.named("file") + card.named("folder"):
            if name in run.inputs and str(run.inputs[name]) not in files:
                yield "input_not_portable", f"cannot read this site's folders: upload {name}"


def _denials(server: ServerCard, service: Project) -> Iterator[tuple[str, str]]:
    classes, leaves = server.policies.data_classes, server.adapter_type == "http"
    if classes is None and not leaves:
        return
    try:
        data_class = ToolPlan.read(service.root / PLAN).data_class
        rules = policies.in_force(service).values() if leaves else ()
    except UserError:
        yield "policy_denied", "needs a plan and a policy that are in force"
        return
    if classes is not None and data_class not in classes:
        yield "policy_denied", f"does not take {data_class} data"
    for policy in rules:
        for key, text in leaving_denials(policy, "server", server.server_id, data_class):
            yield "policy_denied", f"is barred by the policy's {key}: it {text}"


def require_permitted(server: ServerCard, service: Project) -> None:
    """The policy may have changed while a run waited."""
    if reasons := [text for _, text in _denials(server, service)]:
        raise UserError(*(f"The server {server.server_id} {text}." for text in reasons))
