"""The service's own project, whose plan says which tools are offered."""

from pathlib import Path

import yaml

from seqwarrant.governance.plans.tools.offer import Offer
from seqwarrant.governance.project import PLAN, POLICY, Project
from seqwarrant.governance.signing import decisions, policies
from seqwarrant.registry import routing, tools, weights
from seqwarrant.registry.cards import model_cards
from seqwarrant.runner.projects import children
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Plan
from seqwarrant.spec.reading.paths import named_resource, typed_path
from seqwarrant.spec.tool_plan import Serving, ToolPlan
from seqwarrant.storage.atomic import write_bytes

SERVICE = "service"
_SEARCHED_BYTES = 100 * 10**6  # A larger reference is a BLAST database only if a person says so.


def service_project(project: Project, tools_file: Path | None = None) -> Project:
    """Written if absent. After that the plan is a person's, but for which file has the cards."""
    root = project.root.absolute() / SERVICE
    cards = _from(root, str(tools_file.absolute())) if tools_file else None
    if tools_file:
        _require_schemas(tools_file)
    if not (root / PLAN).exists():
        in_force = policies.in_force(project)
        (root / POLICY).parent.mkdir(parents=True, exist_ok=True)
        if not (root / POLICY).is_symlink():
            (root / POLICY).symlink_to(Path("../..") / POLICY)
        children.copy_workflow(project.root, root)
        _write(root, _first_plan(root, in_force, cards))
    elif cards and (plan := ToolPlan.read(root / PLAN)).cards != cards:
        _write(root, plan.model_copy(update={"cards": cards}))
    policies.founded(service := Project(root), policies.as_written(service)[str(POLICY)])
    return service


def _require_schemas(file: Path) -> None:
    from jsonschema import Draft202012Validator, SchemaError

    for card in tools.tools_file(file).tools:
        for key in ("inputs_schema", "outputs_schema"):
            try:
                Draft202012Validator.check_schema(getattr(card, key))
            except SchemaError as error:
                fault = f"{key} of {card.tool_id} is no JSON Schema: {error.message}"
                raise UserError(f"{file}: {fault}. Correct it.") from None


def _write(root: Path, plan: ToolPlan) -> None:
    write_bytes(root / PLAN, yaml.safe_dump(plan.plain(), sort_keys=False).encode())


def _from(root: Path, text: str) -> str:
    """A path of the project above, as the service's plan gives it."""
    if named_resource(text):
        return text
    path = root.parent / typed_path(text)
    return str(".." / path.relative_to(root.parent) if path.is_relative_to(root.parent) else path)


def _first_plan(root: Path, in_force: decisions.Policies, cards: str | None) -> ToolPlan:
    """The project's own references and sources, and every tool and model that can run here."""
    own = Plan.read(root.parent / PLAN)
    fasta = root.parent / typed_path(own.reference.fasta)
    small = fasta.is_file() and fasta.stat().st_size <= _SEARCHED_BYTES
    fixed = {
        "reference": {"reference": own.reference.fasta},
        "database": {"reference": own.reference.fasta} if small else {},
        "genes": {"genes": own.reference.genes},
        "source": {source.name: source.vcf for source in own.annotate},
    }
    for key in ("definitions", "recommendations"):
        fixed[key] = {key: text} if (text := getattr(own.pgx, key, None)) else {}
    chosen = {entry.model for entry in own.score}
    models = [
        card.name
        for card in model_cards()
        if (card.name in chosen or not card.hosted)
        and weights.is_installed(card)
        and not any(any(routing.denials(p, card, own.data_class)) for p in in_force.values())
        and (card.resources.gpu != "required" or decisions.budget(in_force).gpu)
    ]
    folders = in_force[str(POLICY)].input_folders or ()
    plan = ToolPlan(
        purpose="Run tools for the service's users",
        data_class=own.data_class,
        tools=tuple(tools.tool_cards()),
        cards=cards,
        fixed={k: {n: _from(root, t) for n, t in named.items()} for k, named in fixed.items()},
        models=tuple(models),
        standing=Serving(
            cpu_hours=min(Serving().cpu_hours, decisions.budget(in_force).cpu_hours),
            folders=tuple(_from(root, folder) for folder in folders),
        ),
    )
    offer = Offer(root, plan, in_force)
    able = [
        name
        for name in plan.tools
        if not offer.lacks(card := offer.cards[name])
        and not any(any(decisions.tool_denials(p, card, own.data_class)) for p in in_force.values())
    ]
    return plan.model_copy(update={"tools": tuple(able)})


def offer(service: Project) -> Offer:
    """Its `cards` are the tools that can be asked for, and its `fixed` the names to choose from."""
    root = service.root.absolute()
    return Offer(root, ToolPlan.read(root / PLAN), policies.as_written(service))
