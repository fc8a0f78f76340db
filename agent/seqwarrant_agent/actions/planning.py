"""Reading the project's plan, and drafting the next one."""

from typing import Annotated, Literal

from pydantic import Field

from seqwarrant.governance.plans.drafting import Drafted, Wish, draft
from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.project import PLAN, RESULTS
from seqwarrant.governance.refusal import Refusal
from seqwarrant.governance.signing import warrants
from seqwarrant.governance.signing.policies import as_written
from seqwarrant.registry import routing
from seqwarrant.registry.routing import Chosen, Need, NoMatch, Question
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.plan import DataClass, Plan
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.sheet import read_sheet
from seqwarrant.views.record.plan import cost
from seqwarrant_agent.actions.cards import Context, Nothing, action
from seqwarrant_agent.privacy.aliases import as_data

# They quote the inputs, and tell whether a sample has a variant in a region of the model's choice.
Notes = Annotated[str, Field(description="A token for what only the person may read")]


class Routed(Frozen):
    outcome: Literal["model", "plan", "question", "refusal"]
    model: str | None = None
    why: str | None = None
    question: str | None = None
    choices: list[str] = Field(default_factory=list)
    reason: str | None = None


class Proposed(Routed):
    diff: str | None = None
    digest: str | None = None
    notes: Notes | None = None


class Checked(Frozen):
    digest: str
    approved: bool
    notes: Notes


class Row(Frozen):
    sample: str
    kind: Literal["reads", "vcf"]
    sex: str | None
    platform: str | None


class Sheet(Frozen):
    total: int
    faulty_rows: int
    rows: list[Row]


class Resources(Frozen):
    purpose: str
    data_class: DataClass
    samples: tuple[str, ...] | None = Field(description="Those that the plan takes; null for all")
    regions: list[str]
    sources: list[str] = Field(description="Annotation columns, as SOURCE_FIELD")
    scores: list[dict[str, object]]
    results: list[str]


def _routed(outcome: Chosen | Question | NoMatch | None) -> dict[str, object]:
    match outcome:
        case Chosen():
            return {"outcome": "model", "model": outcome.card.name, "why": outcome.why}
        case Question():
            return {"outcome": "question", "question": outcome.text, "choices": outcome.choices}
        case NoMatch():
            return {"outcome": "refusal", "reason": outcome.reason}
    return {}


@action("project")
def list_resources(context: Context, _: Nothing) -> Resources:
    """List what the project has: its plan's purpose, sources and scores, and its saved results."""
    plan = Plan.read(context.project.root / PLAN)
    saved = [path for path in context.project.history.made if path.startswith(f"{RESULTS}/")]
    return Resources(
        purpose=as_data(plan.purpose),
        data_class=plan.data_class,
        samples=plan.subset,
        regions=[plan.regions] if isinstance(plan.regions, str) else list(plan.regions or ()),
        sources=plan.source_columns,
        scores=[entry.plain() for entry in plan.score],
        results=sorted(saved, key=lambda path: (path.count("/"), path)),
    )


@action("project")
def inspect_sheet(context: Context, _: Nothing) -> Sheet:
    """List the sheet's samples by alias, with their kind of input, sex and platform."""
    root, problems = context.project.root, list[str]()
    samples = read_sheet(root / typed_path(Plan.read(root / PLAN).samples), problems)
    rows = [
        Row(sample=s.sample, kind="reads" if s.reads else "vcf", sex=s.sex, platform=s.platform)
        for s in samples
    ]
    return Sheet(total=len(rows), faulty_rows=len(problems), rows=rows)


@action("project")
def route(context: Context, need: Need) -> Routed:
    """Find the permitted model for a task, or else the question to ask, or why there is none."""
    return Routed.model_validate(_routed(routing.route(need, as_written(context.project))))


@action("write", risk="medium")
def propose_plan(context: Context, wish: Wish) -> Proposed:
    """Draft the plan for a wish, and write it if it passes every check. Samples go by alias.

    Nothing runs until a person has signed it with `seqwarrant approve`.
    """
    project, aliases = context.project, context.aliases
    # The purpose keeps its aliases: it is signed for good, and it comes back in the diff.
    real = wish.model_copy(update={"samples": tuple(map(aliases.sample, wish.samples))})
    drafted = draft(project, real)
    if not isinstance(drafted, Drafted):
        return Proposed.model_validate(_routed(drafted))
    project.ledger.append(
        "proposed",
        conversation=context.conversation,
        request=context.request,
        plan=drafted.digest,
        models=[drafted.chosen.card.name] if drafted.chosen else [],
    )
    return Proposed.model_validate(
        _routed(drafted.chosen)
        | {
            "outcome": "plan",
            "diff": drafted.diff and as_data(drafted.diff),
            "digest": drafted.digest,
            "notes": aliases.withhold("\n".join(drafted.notes)),
        }
    )


@action("project")
def check_plan(context: Context, _: Nothing) -> Checked:
    """Check the plan, the policy and the inputs, and say whether this very plan is approved."""
    proposal = examine(context.project, to_run=True)
    notes = [*proposal.findings.notes, f"It needs {cost(proposal.estimate)}."]
    try:
        warrants.current(context.project, proposal)
        approved = True
    except Refusal as refusal:
        approved = False
        notes += refusal.problems
    return Checked(
        digest=proposal.covers.digest,
        approved=approved,
        notes=context.aliases.withhold("\n".join(notes)),
    )
