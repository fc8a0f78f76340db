"""One sample's drug-gene findings: database annotation, and never advice of ours."""

from typing import Literal

from pydantic import Field

from seqwarrant.spec.documents import Frozen

NO_RESULT = "No Result"  # CPIC's words for a gene with no call.
INDETERMINATE = "Indeterminate"

# `allele list` is for unphased DPYD and RYR1, whose variants cannot be put on strands.
CallStatus = Literal["called", "ambiguous", "allele list", "no call", "no data"]


class GeneCall(Frozen):
    gene: str
    status: CallStatus
    diplotypes: tuple[str, ...] = ()  # Every candidate; in an allele list, the alleles.
    phenotypes: tuple[str, ...] = ()  # Each once. Empty where the gene has no table.
    activity_scores: tuple[str, ...] = ()  # As CPIC writes them: "1.5", "n/a".
    uncertainty: tuple[str, ...] = ()  # A sentence for each reason to doubt the call.
    positions: int = 0  # How many define the gene's alleles.
    missing_positions: tuple[str, ...] = ()  # As "chr10:94781859".
    phenotype_version: str | None = None


class Recommendation(Frozen):
    """A row of CPIC's table. Only a `quoted` one has text."""

    drug: str
    genes: tuple[str, ...]
    status: Literal[
        "quoted", "candidates disagree", "no row for this result", "guideline exists, no table"
    ] = "quoted"
    lookup: dict[str, str] = Field(
        default_factory=dict
    )  # The row's key: a phenotype or an activity score for each gene.
    text: str | None = None
    strength: str | None = None
    population: str | None = None
    implications: dict[str, str] = Field(default_factory=dict)
    comments: str | None = None
    uncertain: bool = False  # It rests on a call with `uncertainty`.
    guideline: str = ""
    source: str  # The guideline's address.
    version: str


class Pharmacogenomics(Frozen):
    sample: str
    definitions_version: str
    absent_is_reference: bool = False
    calls: tuple[GeneCall, ...]
    recommendations: tuple[Recommendation, ...] = ()
