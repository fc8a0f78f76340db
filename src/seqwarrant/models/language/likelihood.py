"""What DNA language models share: the score is ALT's log-likelihood less REF's."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from seqwarrant.genome.reference import Reference
from seqwarrant.models.adapter import FLOATS, HEADLINE, SUBJECT
from seqwarrant.models.dna import DnaAdapter, Finding, Output, Window
from seqwarrant.spec.cards import ModelCard


class LikelihoodAdapter(DnaAdapter):
    """`predict` gives each sequence's `likelihood` and, if they are asked for, its `embedding`."""

    def __init__(self, card: ModelCard, parameters: Mapping[str, Any], genes: pl.DataFrame) -> None:
        super().__init__(card, parameters, genes)
        self.seconds = float(card.settings["seconds"])
        if parameters["embeddings"]:
            self.predictions = pl.Schema({**SUBJECT, "embedding": FLOATS})

    def scored_bases(self, allele: Mapping[str, Any], reference: Reference) -> str:
        """Those that must be known for the two likelihoods to mean anything."""
        return f"{allele['ref']}{allele['alt']}"

    def refine(self, targets: pl.DataFrame, reference: Reference) -> pl.DataFrame:
        unknown = [
            not set(self.scored_bases(row, reference)) <= set("ACGT")
            for row in targets.iter_rows(named=True)
        ]
        status = pl.when(pl.Series(unknown, dtype=pl.Boolean)).then(pl.lit("N at the allele"))
        return targets.with_columns(status=pl.coalesce("status", status))

    def compare(self, target: Mapping[str, Any], seen: Window, ref: Output, alt: Output) -> Finding:
        raw = {"embedding": alt["embedding"]} if self.parameters["embeddings"] else {}
        return Finding({HEADLINE: float(alt["likelihood"]) - float(ref["likelihood"])}, raw)
