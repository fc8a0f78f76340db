"""What `seqwarrant score` asks of a model. A card names a module with a class `Adapter`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from seqwarrant.genome.alleles import SCHEMA
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf_writing import escaped
from seqwarrant.registry.code import named_by
from seqwarrant.spec.cards import ModelCard

HEADLINE = "score"
SCORED = "scored"

SUBJECT = pl.Schema({**SCHEMA, "gene_id": pl.String(), "gene": pl.String()})
METRICS = pl.Schema(
    {
        **SUBJECT,
        "tissue": pl.String(),
        "metric": pl.String(),
        "value": pl.Float64(),
        "offset": pl.Int32(),
    }
)
SCORES = pl.Schema({**METRICS, "status": pl.String()})

_ALT = pl.col("alt")
# Why no model can score an allele, or null where it is spelled out in bases.
UNSPELLED = (
    pl.when(_ALT == "*")
    .then(pl.lit("spanning deletion"))
    .when(_ALT.str.contains(r"^<|[\[\]]|^\.\w|\w\.$"))
    .then(pl.lit("structural variant"))
    .when(~_ALT.str.contains("^[ACGTN]+$"))
    .then(pl.lit("ALT is not plain bases"))
)
_REF_LENGTH, _ALT_LENGTH = pl.col("ref").str.len_bytes(), _ALT.str.len_bytes()
_CLASS = (
    pl.when(_REF_LENGTH != _ALT_LENGTH)
    .then(pl.lit("indel"))
    .when(_REF_LENGTH > 1)
    .then(pl.lit("mnv"))
    .otherwise(pl.lit("snv"))
)
FLOATS = pl.List(pl.Float32)


class Result(NamedTuple):
    metrics: pl.DataFrame  # METRICS, with HEADLINE among them for each allele and gene.
    predictions: pl.DataFrame  # The adapter's own `predictions` schema.
    # SUBJECT and `status`, of targets that only the model itself could tell have no score.
    declined: pl.DataFrame = pl.DataFrame(schema={**SUBJECT, "status": pl.String()})


class ModelAdapter(ABC):
    """Making one is cheap and needs no weights, so that work can be planned anywhere."""

    # Of the model's raw output. It starts with SUBJECT. Views draw these columns where they exist:
    # `ref_NAME` and `alt_NAME`, tracks of FLOATS along the reference's plus strand, from position
    # `start` in bins of `step` bases (default 1); and `embedding`, of FLOATS.
    predictions = SUBJECT
    info_key = ""  # Of the VCF field. Default: the model's name.
    info_format = "SYMBOL|SCORE"  # What follows ALLELE| in each of that field's entries.
    info_starts_with_allele = True  # Otherwise ALLELE comes last, where a record has several.

    def __init__(self, card: ModelCard, parameters: Mapping[str, Any], genes: pl.DataFrame) -> None:
        self.card, self.parameters, self.genes = card, parameters, genes
        self.info_key = self.info_key or card.name.replace("-", "_")

    def require_reference(self, reference: Reference) -> None:  # noqa: B027
        """Raise UserError where the model cannot score on this genome. Most take any."""

    def plan(self, alleles: pl.DataFrame) -> pl.DataFrame:
        """The `targets`, and a status for each allele of a class that the card does not offer."""
        offered = _CLASS.is_in(self.card.variant_classes)
        others = alleles.filter(~offered).with_columns(status=_CLASS + " not supported", cost=0.0)
        return pl.concat([self.targets(alleles.filter(offered)), others], how="diagonal_relaxed")

    @abstractmethod
    def targets(self, alleles: pl.DataFrame) -> pl.DataFrame:
        """At least one row for each of one contig's alleles, all of them spelled out in bases.

        The columns are SUBJECT; `status`, which is null for what is to be scored and otherwise the
        reason; `cost`, in CPU seconds; and any that `tasks` needs.
        """

    def refine(self, targets: pl.DataFrame, reference: Reference) -> pl.DataFrame:
        """One contig's `plan`, with any genes and statuses that only the sequence can tell."""
        return targets

    @abstractmethod
    def load(self, weights: Path, device: str) -> None:
        """Get ready to compute, or raise UserError. Import heavy libraries here, and no sooner."""

    @abstractmethod
    def tasks(self, targets: pl.DataFrame, reference: Reference) -> Iterator[Callable[[], Result]]:
        """Cut the targets to be scored into pieces of work, which may run on any threads."""

    def info_entries(self, metrics: pl.DataFrame) -> pl.DataFrame:
        """One of each allele and gene's rows, with `entry` added: the text of `info_format`."""
        symbol = escaped(pl.coalesce("gene", "gene_id", pl.lit(".")))
        value = pl.col("value").round_sig_figs(4).cast(pl.String)
        return metrics.filter(metric=HEADLINE).with_columns(entry=symbol + "|" + value)


def adapter_for(
    card: ModelCard, parameters: Mapping[str, Any], genes: pl.DataFrame
) -> ModelAdapter:
    adapter: ModelAdapter = named_by(card, card.adapter, "Adapter")(card, parameters, genes)
    return adapter


def strength(strongest: str, score: pl.Expr) -> pl.Expr:
    """Higher is stronger, whichever way a card's scores run."""
    return {"highest": score, "lowest": -score, "largest": score.abs()}[strongest]


def reaches(strongest: str, score: pl.Expr, threshold: float | None) -> pl.Expr:
    """Whether a score is at least as strong as a threshold, which has the score's own sign."""
    bar = strength(strongest, pl.lit(threshold, pl.Float64))
    return (strength(strongest, score) >= bar).fill_null(False)
