"""One sample's record. docs/reference/twin.schema.json publishes it, so a break raises `format`."""

import datetime
from typing import Literal

from pydantic import AwareDatetime, Field

from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.identity import SampleIdentity
from seqwarrant.spec.literature import Topic
from seqwarrant.spec.pgx import Pharmacogenomics
from seqwarrant.spec.plan import DataClass

TWIN, TWIN_PAGE = "results/twins/{sample}.json", "results/twins/{sample}.html"
NOTICE = "For research use only. It draws no clinical conclusion, and is not for diagnosis or care."

Status = Literal["found", "none found", "partly unavailable", "unavailable", "not in the plan"]
Zygosity = Literal["heterozygous", "homozygous", "hemizygous"]
State = Literal[Zygosity, "listed", "reference", "another allele", "no call"]
Kind = Literal["gained", "lost", "changed"]


class Section(Frozen):
    status: Status = Field(description="Only `none found` means that a search came back empty")
    layer: str
    source: str | None = None


class Quality(Section):
    """Of the alleles that the sample carries."""

    counts: dict[str, int]
    left_out: dict[str, int] = Field(description="Records that show no allele, by reason")
    mean_depth: float | None
    mean_quality: float | None


class Checks(Section):
    result: SampleIdentity


class Genotype(Frozen):
    zygosity: Zygosity | None = Field(description="Null in a list of sites")
    depth: int | None
    alt_depth: int | None
    quality: int | None


class Prediction(Frozen):
    score: float | None
    status: str = Field(description="`scored`, or the reason that there is no score")


class Allele(Frozen):
    chrom: str
    pos: int
    ref: str
    alt: str
    end: int
    gene: str | None
    consequence: str | None
    protein_change: str | None
    flagged: bool


class Variant(Allele):
    rank: int = Field(description="In the run's results/variants.tsv")
    transcript: str | None
    impact: str | None
    genotype: Genotype
    annotations: dict[str, bool | int | float | str | None] = Field(
        description="Null where the source has no entry, which is not a frequency of 0"
    )
    scores: dict[str, Prediction]


class Column(Frozen):
    layer: str
    source: str
    description: str | None


class Variants(Section):
    top: tuple[Variant, ...]
    columns: dict[str, Column] = Field(description="The layer and source of each value")


class DrugGenes(Section):
    result: Pharmacogenomics | None = None


class Papers(Section):
    topics: tuple[Topic, ...] = ()


class Tally(Frozen):
    kind: Kind
    before: State
    after: State
    alleles: int


class Difference(Allele):
    kind: Kind
    before: State
    after: State


class FindingChange(Frozen):
    about: Literal["gene", "drug"]
    name: str
    kind: Kind
    before: str
    after: str


class Change(Frozen):
    """From one of a subject's samples to the next."""

    earlier: str
    later: str
    days: int
    cautions: tuple[str, ...]
    genotypes: Status
    unchanged: int = 0
    tallies: tuple[Tally, ...] = ()
    first: tuple[Difference, ...] = Field((), description="Flagged, then called in both, by rank")
    drug_genes: Status
    findings: tuple[FindingChange, ...] = ()


class Visit(Frozen):
    sample: str
    date: datetime.date | None


class Series(Frozen):
    """A subject's samples by date. Those with no date come last, and are not compared."""

    layer: str = "observed calls"
    samples: tuple[Visit, ...]
    changes: tuple[Change, ...] = Field(description="The steps nearest to this sample")


class Approval(Frozen):
    """The ledger's `approved` entry."""

    seq: int
    hash: str


class Basis(Frozen):
    """Digests are SHA-256. Paths and the entry are those of the run that made the twin."""

    purpose: str
    plan: str
    warrant: str
    standing_warrant: str | None = Field(description="For a child run")
    approval: Approval
    approver: str
    signed: AwareDatetime
    self_approved: bool
    yes: bool = Field(description="Signed with --yes, and so perhaps unread")
    reference: str
    results: dict[str, str]


class Twin(Frozen):
    format: Literal[1] = 1
    notice: str = NOTICE
    sample: str
    subject: str | None
    date: datetime.date | None
    dates_shifted: bool = Field(
        default=False, description="Under a pseudonym. Only the days between dates are true"
    )
    data_class: DataClass
    quality: Quality
    identity: Checks
    variants: Variants
    drug_genes: DrugGenes
    literature: Papers
    series: Series | None = Field(default=None, description="Null with no subject")
    basis: Basis
