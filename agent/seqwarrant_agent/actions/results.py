"""Viewing saved results, which never computes, and noting what they might mean."""

from pathlib import Path
from typing import Any

import polars as pl
from pydantic import Field

from seqwarrant.governance.privacy import notes
from seqwarrant.governance.project import RESULTS
from seqwarrant.governance.record.ledger import now
from seqwarrant.governance.refusal import Refusal
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Text
from seqwarrant.storage import digests
from seqwarrant.storage.atomic import write_bytes
from seqwarrant.views.provenance.trace import trace
from seqwarrant.views.results.query import Query, compare, query
from seqwarrant.views.results.saved import VARIANTS, Saved, vouched
from seqwarrant_agent.actions.cards import Context, Nothing, action
from seqwarrant_agent.actions.performing import MAX_ITEMS
from seqwarrant_agent.actions.running import File
from seqwarrant_agent.privacy.aliases import as_data

_FEWEST = 10  # A smaller count, in a plan of one small region, is close to a genotype.


class Rows(Frozen):
    total: int
    rows: list[dict[str, Any]]
    caution: str | None


class Counts(Frozen):
    rows: int | None = Field(description=f"Null where fewer than {_FEWEST}, and not public")
    flagged: int | None
    caution: str | None


class Pair(Frozen):
    first: str = Field(description="The name of one of the plan's scores")
    second: str
    limit: int = Field(10, ge=0, le=50, description="How many disagreements to list")


class Comparison(Frozen):
    comparison: dict[str, Any]
    caution: str | None


class Job(Frozen):
    step: str
    sample: str | None
    finished: str


class Approval(Frozen):
    plan: str
    purpose: str
    approver: str
    time: str


class Origin(Frozen):
    file: str
    sha256: str
    intact: bool
    written_by: str | None = Field(description="The language model, for a hypothesis")
    jobs: list[Job]
    inputs: list[str]
    warrants: list[Approval]


class Hypothesis(Frozen):
    text: Text
    based_on: tuple[str, ...] = Field((VARIANTS,), min_length=1, max_length=20)


@action("variants")
def query_scores(context: Context, wanted: Query) -> Rows:
    """Give the saved variants that match, in ranked order, with their annotations and scores."""
    sample = wanted.sample and context.aliases.sample(wanted.sample)
    limit = MAX_ITEMS if wanted.limit is None else min(wanted.limit, MAX_ITEMS)
    found = query(context.project, wanted.model_copy(update={"sample": sample, "limit": limit}))
    sources = set(Saved(context.project).plan.source_columns)
    rows = [
        {
            key: as_data(value) if key in sources and isinstance(value, str) else value
            for key, value in row.items()
            if value is not None
        }
        for row in found.rows.to_dicts()
    ]
    return Rows(total=found.total, rows=rows, caution=found.caution)


# It takes no filter: a few counts under chosen filters would single out an allele.
@action("project")
def count_results(context: Context, _: Nothing) -> Counts:
    """Count the rows of the saved table, and the flagged ones. It names no variant."""
    saved = Saved(context.project)
    counts = saved.table.select(rows=pl.len(), flagged=pl.col("flagged").sum()).collect()
    fewest = 0 if context.sees_variants else _FEWEST
    rows, flagged = (count if count >= fewest else None for count in counts.row(0))
    return Counts(rows=rows, flagged=flagged, caution=saved.caution)


@action("variants")
def compare_models(context: Context, pair: Pair) -> Comparison:
    """Compare two models' saved scores: how well they agree, and where they differ most."""
    found = compare(context.project, pair.first, pair.second, pair.limit)
    return Comparison(comparison=found, caution=Saved(context.project).caution)


@action("project")
def trace_file(context: Context, file: File) -> Origin:
    """Lead from a file in results/ back to the jobs, inputs, plan and approver behind it."""
    found = trace(context.project, _result(context, file.path))
    return Origin(
        **found.model_dump(include={"file", "sha256", "intact", "written_by"}),
        jobs=[
            Job(step=job.step, sample=job.wildcards.get("sample"), finished=job.finished)
            for job in found.jobs
        ],
        inputs=[each.name for each in found.inputs],
        warrants=[
            Approval(plan=w.plan, purpose=as_data(w.purpose), approver=w.approver, time=w.time)
            for w in found.warrants
        ],
    )


@action("write")
def record_hypothesis(context: Context, hypothesis: Hypothesis) -> File:
    """Store your interpretation of saved results. It is labelled as a model's words, untested."""
    project, inputs = context.project, {}
    for name in (_result(context, path) for path in hypothesis.based_on):
        vouched(project, name)
        inputs[name] = project.history.digest(name)
    path = RESULTS / "hypotheses" / f"{unreadable_name(context, hypothesis)}.md"
    content = (
        f"# Hypothesis\n\nWritten by a language model ({context.audience.model}) on "
        f"{now():%Y-%m-%d}, from {', '.join(inputs)}. It is an untested interpretation, for "
        "research use only.\n\n"
        # As an indented block, so that a viewer fetches no image and runs no script of a model's.
        + "".join(f"    {line}\n" for line in context.aliases.named(hypothesis.text).splitlines())
    ).encode()
    with project.ledger.locked():
        if project.is_running():
            raise Refusal("a run is under way", "Wait for it: see `seqwarrant status`.")
        write_bytes(project.root / path, content)
        project.ledger.append(
            "hypothesised",
            conversation=context.conversation,
            model=context.audience.model,
            outputs={str(path): digests.of_bytes(content)},
            inputs=inputs,
        )
    return File(path=str(path))


def _result(context: Context, aliased: str) -> str:
    """Only what the ledger lists under results/ can be named, so no path leads elsewhere."""
    path = Path(context.aliases.named(aliased))
    if not (path.is_relative_to(RESULTS) and str(path) in context.project.history.made):
        raise UserError("That is not a saved result. `list_resources` names them.")
    return str(path)


def unreadable_name(context: Context, subject: Frozen) -> str:
    """A file's name reaches listings, backups and the ledger, so it tells nothing."""
    return notes.keyed(context.project, context.audience.model + subject.model_dump_json())[:12]
