"""ESM-2: how much less likely a missense allele's residues are than the reference's."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.genome.consequences import with_consequences
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.transcripts import Transcript
from seqwarrant.models.adapter import FLOATS, HEADLINE, SUBJECT, ModelAdapter, Result
from seqwarrant.models.batches import Batches
from seqwarrant.models.dna import Finding, result
from seqwarrant.models.language.pretrained import load_pretrained
from seqwarrant.spec.cards import ModelCard

NOT_MISSENSE = "not missense"
_STANDARD = frozenset("ACDEFGHIKLMNPQRSTVWY")
_CHANGE = re.compile(r"\D(\d+)(?:_\D\d+delins)?(\D+)")  # L324P, or L324_A325delinsPQ.
_PROTEINS = {"status": pl.String, "ref_protein": pl.String, "alt_protein": pl.String}


class Adapter(ModelAdapter):
    def __init__(self, card: ModelCard, parameters: Mapping[str, Any], genes: pl.DataFrame) -> None:
        super().__init__(card, parameters, genes)
        if parameters["embeddings"]:
            self.predictions = pl.Schema({**SUBJECT, "embedding": FLOATS})
        parts = genes.select("chrom", start="cds_starts", end="cds_ends")
        self._coding = parts.filter(pl.col("start").list.len() > 0).explode("start", "end")

    def targets(self, alleles: pl.DataFrame) -> pl.DataFrame:
        """Without the reference, any allele in a CDS may be missense."""
        parts = self._coding.filter(pl.col("chrom").is_in(alleles["chrom"].head(1).implode()))
        starts, ends = (np.sort(parts[name].to_numpy()) for name in ("start", "end"))
        begun = starts.searchsorted(alleles["end"].to_numpy(), "right")
        coding = pl.lit(pl.Series(begun > ends.searchsorted(alleles["pos"].to_numpy())))
        passes = pl.col("pos").is_first_distinct().cast(pl.Int8) + self.parameters["embeddings"]
        return alleles.with_columns(
            gene_id=pl.lit(None, pl.String),
            gene=pl.lit(None, pl.String),
            status=pl.when(~coding).then(pl.lit(NOT_MISSENSE)),
            cost=coding * passes * float(self.card.settings["seconds"]),
        )

    def refine(self, targets: pl.DataFrame, reference: Reference) -> pl.DataFrame:
        """By the very consequences that the table of variants shows."""
        coding = pl.col("status").is_null()
        found = with_consequences(targets.filter(coding).select(ALLELE), self.genes, reference)
        proteins: dict[tuple[str, str], str] = {}
        rows: list[tuple[str | None, ...]] = []
        for row in found.iter_rows(named=True):
            if "missense_variant" not in row["consequence"]:
                rows.append((NOT_MISSENSE, None, None))
                continue
            if (key := (row["gene_id"], row["transcript"])) not in proteins:
                proteins[key] = self._protein(row, reference)
            rows.append(self._judge(proteins[key], row["protein_change"]))
        judged = found.hstack(pl.DataFrame(rows, _PROTEINS, orient="row"))
        return pl.concat([judged, targets.filter(~coding)], how="diagonal_relaxed")

    def _protein(self, row: Mapping[str, Any], reference: Reference) -> str:
        genes = self.genes.filter(
            *(pl.col(name).eq_missing(row[name]) for name in ("chrom", "gene_id", "transcript")),
            pl.col("start") <= row["end"],
            pl.col("end") >= row["pos"],
        )
        return Transcript(genes.row(0, named=True), reference).protein()

    def _judge(self, protein: str, change: str) -> tuple[str | None, ...]:
        """A status, or else both proteins, cropped round the change."""
        [(number, new)] = _CHANGE.findall(change)
        start, length = int(number) - 1, self.card.context
        end = start + len(new)
        if "*" in protein:
            return "stop codon inside the CDS", None, None
        if not _STANDARD.issuperset(protein[start:end] + new):
            return "not a standard amino acid", None, None
        if len(new) > length // 8:
            return "too long", None, None
        first = max(0, min((start + end - 1) // 2 - length // 2, len(protein) - length))
        changed = protein[:start] + new + protein[end:]
        return None, protein[first : first + length], changed[first : first + length]

    def load(self, weights: Path, device: str) -> None:
        loaded = load_pretrained(self.card, weights, device, "AutoModelForMaskedLM")
        from seqwarrant.models.language.esm_network import Network

        self._network = Network(*loaded)
        # One protein keeps a core busy, and a batch of them would overflow its cache.
        self._batch = 1 if device == "cpu" else 32
        self._masked = Batches(self._network.masked, self._batch)
        self._embeddings = Batches(self._network.embeddings, self._batch)

    def tasks(self, targets: pl.DataFrame, reference: Reference) -> Iterator[Callable[[], Result]]:
        """Alleles that change the same residues share a pass. A task's proteins have one length."""
        lengths: dict[int, dict[str, list[dict[str, Any]]]] = {}
        for row in targets.iter_rows(named=True):
            masked = self._network.mask(row["ref_protein"], row["alt_protein"])
            lengths.setdefault(len(masked), {}).setdefault(masked, []).append(row)
        size = max(self._batch, 4)
        for passes in (list(alike.items()) for alike in lengths.values()):
            for first in range(0, len(passes), size):
                yield partial(self._score, dict(passes[first : first + size]))

    def _score(self, passes: Mapping[str, list[dict[str, Any]]]) -> Result:
        tokens, rows, findings = self._network.tokens, [], []
        for logs, alike in zip(self._masked(list(passes)), passes.values(), strict=True):
            for row in alike:
                pairs = zip(row["ref_protein"], row["alt_protein"], strict=True)
                changes = zip(logs, [pair for pair in pairs if pair[0] != pair[1]], strict=True)
                score = sum(log[tokens[new]] - log[tokens[old]] for log, (old, new) in changes)
                rows.append(row)
                findings.append(Finding({HEADLINE: score}))
        if self.parameters["embeddings"]:
            vectors = self._embeddings([row["alt_protein"] for row in rows])
            findings = [
                Finding(finding.metrics, {"embedding": vector})
                for finding, vector in zip(findings, vectors, strict=True)
            ]
        return result(self, rows, findings)
