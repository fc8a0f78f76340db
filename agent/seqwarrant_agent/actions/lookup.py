"""Reading the project's own reference, genes and sources."""

from typing import Any

from pydantic import Field

from seqwarrant.spec.documents import Frozen
from seqwarrant.views.results import lookup
from seqwarrant_agent.actions.cards import Context, action


class Spelled(Frozen):
    variant: str = Field(description="VCF-style, chr:pos:ref>alt, or an rsID")


class Alleles(Frozen):
    alleles: list[dict[str, Any]]


class GeneName(Frozen):
    gene: str = Field(description="A symbol or an identifier")


class Gene(Frozen):
    found: dict[str, Any]


class Span(Frozen):
    region: str = Field(description="As in chr20:1000-2000, counted from 1")


class Bases(Frozen):
    sequence: str


# An rsID may be found in the saved results, which tells that a sample carries it.
@action("variants")
def parse_variant(context: Context, spelled: Spelled) -> Alleles:
    """Give a variant's normalised alleles, checked against the reference."""
    return Alleles(alleles=lookup.parse_variant(context.project, spelled.variant))


@action("project")
def look_up_gene(context: Context, name: GeneName) -> Gene:
    """Give a gene's place, strand and transcript in the project's gene models."""
    return Gene(found=lookup.gene(context.project, name.gene))


@action("project")
def look_up_sequence(context: Context, span: Span) -> Bases:
    """Give the reference's bases in a short region."""
    return Bases(sequence=lookup.sequence(context.project, span.region))
