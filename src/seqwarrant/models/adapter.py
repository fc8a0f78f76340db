"""What `seqwarrant score` asks of a model. A card names a module with a class `Adapter`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from seqwarrant.genome.alleles import SCHEMA
from seqwarrant.genome.reference import Reference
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


class Result(NamedTuple):
    metrics: pl.DataFrame  # METRICS, with HEADLINE among them for each allele and gene.
    predictions: pl.DataFrame  # The adapter's own `predictions` schema.


class ModelAdapter(ABC):
    """Making one is cheap and needs no weights, so that work can be planned anywhere."""

    predictions: pl.Schema  # Of the model's raw output. It starts with SUBJECT.
    info_key: str  # Of the VCF field.
    info_format: str  # What follows ALLELE| in each of that field's entries.

    def __init__(self, parameters: Mapping[str, Any], genes: pl.DataFrame) -> None:
        self.parameters, self.genes = parameters, genes

    @abstractmethod
    def targets(self, alleles: pl.DataFrame) -> pl.DataFrame:
        """At least one row for each of one contig's alleles, all of them spelled out in bases.

        The columns are SUBJECT; `status`, which is null for what is to be scored and otherwise the
        reason; `cost`, in CPU seconds; and any that `tasks` needs.
        """

    @abstractmethod
    def load(self, weights: Path, device: str) -> None:
        """Get ready to compute, or raise UserError."""

    @abstractmethod
    def tasks(self, targets: pl.DataFrame, reference: Reference) -> Iterator[Callable[[], Result]]:
        """Cut the targets to be scored into pieces of work, which may run on any threads."""

    @abstractmethod
    def info_entries(self, metrics: pl.DataFrame) -> pl.DataFrame:
        """One of each allele and gene's rows, with `entry` added: the text of `info_format`."""


def adapter_for(
    card: ModelCard, parameters: Mapping[str, Any], genes: pl.DataFrame
) -> ModelAdapter:
    adapter: ModelAdapter = import_module(card.adapter).Adapter(parameters, genes)
    return adapter
