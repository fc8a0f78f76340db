"""Viewing a sample's saved drug-gene findings."""

from typing import Any

from pydantic import Field

from seqwarrant.runner.frozen.samples import PGX
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.pgx import Pharmacogenomics, Recommendation
from seqwarrant.spec.reading.files import read_json
from seqwarrant.views.results.saved import Saved, vouched
from seqwarrant_agent.actions.cards import Context, action
from seqwarrant_agent.privacy.aliases import as_data

_CANDIDATES = 10


class Asked(Frozen):
    sample: str
    gene: str | None = Field(None, description="Such as CYP2C19")
    drug: str | None = Field(None, description="CPIC's text is given only for a named drug")


class DrugGeneFindings(Frozen):
    layer: str = "database annotation, not advice"
    definitions_version: str
    absent_is_reference: bool
    calls: list[dict[str, Any]]
    drugs: list[str] = Field(description="Those that CPIC has a guideline for, with these genes")
    recommendations: list[dict[str, Any]]


@action("variants")
def view_pharmacogenomics(context: Context, asked: Asked) -> DrugGeneFindings:
    """Give a sample's saved star alleles and phenotypes, and CPIC's text for one drug."""
    if not (saved := Saved(context.project)).plan.pgx:
        raise UserError("The saved results have no star alleles: their plan has no `pgx` section.")
    path = PGX.format(sample=saved.sample(context.aliases.sample(asked.sample)))
    found = Pharmacogenomics.parse(read_json(vouched(context.project, path)), path)
    calls = [c for c in found.calls if not asked.gene or c.gene == asked.gene.upper()]
    if not calls:
        raise UserError(f"That gene was not called. Use: {', '.join(c.gene for c in found.calls)}.")
    genes = {call.gene for call in calls}
    rows = [row for row in found.recommendations if genes.intersection(row.genes)]
    return DrugGeneFindings(
        definitions_version=found.definitions_version,
        absent_is_reference=found.absent_is_reference,
        calls=[
            call.plain()
            | {
                "diplotypes": list(call.diplotypes[:_CANDIDATES]),
                "candidates": len(call.diplotypes),
                "missing_positions": len(call.missing_positions),
            }
            for call in calls
        ],
        drugs=sorted({row.drug for row in rows}),
        recommendations=[_quoted(r) for r in rows if r.drug.lower() == (asked.drug or "").lower()],
    )


def _quoted(row: Recommendation) -> dict[str, Any]:
    """The tables are the user's files, so their prose is marked as data."""
    prose = {key: as_data(text) for key in ("text", "comments") if (text := getattr(row, key))}
    implications = {gene: as_data(text) for gene, text in row.implications.items()}
    return row.plain() | prose | {"implications": implications}
