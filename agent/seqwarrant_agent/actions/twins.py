"""A sample's twin. Its subject and dates may come from a manifest, so they stay behind."""

from typing import Any, Literal

from pydantic import Field

from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.twin import Twin
from seqwarrant.views.twins.read import read_twin, twin_runs
from seqwarrant_agent.actions.cards import Context, action
from seqwarrant_agent.privacy.aliases import as_data

# What a database, an author or a signer wrote.
_WRITTEN = {"annotations", "description", "recommendations", "records", "findings", "approver"}
_LEFT_BEHIND = {"results", "purpose", "columns", "missing_positions", "address"}


class Whose(Frozen):
    sample: str = Field(description="Its alias")


class Part(Whose):
    part: Literal["quality", "identity", "variants", "drug_genes", "literature", "basis"] = (
        "variants"
    )


class Record(Frozen):
    statuses: dict[str, str] = Field(description="Of every part")
    part: dict[str, Any]
    notice: str


class Changes(Frozen):
    samples: list[str] = Field(description="The subject's dated samples, the earliest first")
    undated: list[str] = Field(description="These are not compared")
    changes: list[dict[str, Any]]


@action("variants")
def view_twin(context: Context, wanted: Part) -> Record:
    """Read one part of a sample's saved record, with its evidence layer and source."""
    twin = _twin(context, wanted.sample)
    parts = twin.plain()
    return Record(
        statuses={
            k: v["status"] for k, v in parts.items() if isinstance(v, dict) and "status" in v
        },
        part=_marked(parts[wanted.part]),
        notice=twin.notice,
    )


@action("variants")
def compare_over_time(context: Context, whose: Whose) -> Changes:
    """Give what changed between the samples of this sample's subject, in date order."""
    if not (series := _twin(context, whose.sample).series):
        raise UserError(
            "That sample has no subject. The sheet's `subject` and `date` link samples."
        )
    alias = context.aliases.of
    return Changes(
        samples=[visit.sample for visit in series.samples if visit.date],
        undated=[alias(visit.sample) for visit in series.samples if not visit.date],
        changes=[
            _marked(change.plain())
            | {"earlier": alias(change.earlier), "later": alias(change.later)}
            for change in series.changes
        ],
    )


def _twin(context: Context, alias: str) -> Twin:
    """A child run's sample is in no sheet, so the twins say which aliases there are."""
    names = {context.aliases.of(name): name for name in twin_runs(context.project)}
    if alias not in names:
        raise UserError(
            f"No such sample has a twin. These do: {', '.join([*names][:20]) or 'none'}."
        )
    return read_twin(context.project, names[alias])


def _marked(value: Any, written: bool = False) -> Any:
    if isinstance(value, dict):
        return {
            key: _marked(item, (written or key in _WRITTEN) and key != "gene")
            for key, item in value.items()
            if key not in _LEFT_BEHIND
        }
    if isinstance(value, list):
        return [_marked(item, written) for item in value]
    return as_data(value) if written and isinstance(value, str) else value
