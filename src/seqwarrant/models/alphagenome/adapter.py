"""One request an allele, with the scorers that the maker recommends for the card's task."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.genome.contigs import BUILDS, plain_name
from seqwarrant.genome.reference import Reference
from seqwarrant.models.adapter import FLOATS, HEADLINE, SUBJECT, ModelAdapter, Result
from seqwarrant.models.dna import Finding, Floats, on_reference, result
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.errors import UserError

Row = Mapping[str, Any]

# Each scorer's weight in the headline. Those for splicing make the maker's merged score. The first
# scorer must answer for a gene, and its output is the one whose tracks are saved.
SCORERS = {
    "expression": {"RNA_SEQ": 1.0},
    "accessibility": {"DNASE": 1.0},
    "splicing": {"SPLICE_SITE_USAGE": 1.0, "SPLICE_SITES": 1.0, "SPLICE_JUNCTIONS": 0.2},
}
LONGEST = 10_000
FLANK, BINS = 1000, 4096  # Of saved tracks: the bases beyond the allele and gene, and most values.
SECONDS = 0.05  # Of this machine's CPU, for a request.
_LENGTHS = BUILDS["GRCh38"]


class Adapter(ModelAdapter):
    def __init__(self, card: ModelCard, parameters: Mapping[str, Any], genes: pl.DataFrame) -> None:
        super().__init__(card, parameters, genes)
        self._task = card.tasks[0]
        self._scorers = SCORERS[self._task]
        self._first = next(iter(self._scorers))
        self._terms: list[str] = card.settings["terms"][parameters["tissue"]]
        self._tracks = [f"{side}_{self._first.lower()}" for side in ("ref", "alt")]
        if parameters["tracks"]:
            place = {"start": pl.Int32(), "step": pl.Int32()}
            self.predictions = pl.Schema(SUBJECT | place | dict.fromkeys(self._tracks, FLOATS))

    def require_reference(self, reference: Reference) -> None:
        """Only positions are sent, so on another genome they would mean other bases."""
        ours = {name: size for name, size in reference.lengths.items() if _known(name)}
        wrong = [name for name, size in ours.items() if size != _LENGTHS[plain_name(name)]]
        if wrong or not ours:
            why = f"{wrong[0]} has {ours[wrong[0]]:,} bases" if wrong else "it has no chromosome"
            raise UserError(
                f"{self.card.title} scores on its own GRCh38, and the reference is another: {why}. "
                "Use whole chromosomes of GRCh38, or a local model."
            )

    def targets(self, alleles: pl.DataFrame) -> pl.DataFrame:
        none = pl.lit(None, pl.String)
        status = (
            pl.when(~pl.col("chrom").is_in([c for c in alleles["chrom"].unique() if _known(c)]))
            .then(pl.lit("contig not in the service's genome"))
            .when(pl.max_horizontal(pl.col("ref", "alt").str.len_bytes()) > LONGEST)
            .then(pl.lit("too long"))
        )
        alleles = alleles.with_columns(status=status)
        if self._task == "accessibility":
            found = alleles.with_columns(gene_id=none, gene=none)
        else:
            paired = self._with_genes(alleles.filter(pl.col("status").is_null()))
            lacking = "intergenic" if self._task == "splicing" else "no gene in reach"
            rest = alleles.join(paired, ALLELE, how="anti", nulls_equal=True)
            rest = rest.with_columns(pl.col("status").fill_null(lacking))
            found = pl.concat([paired, rest], how="diagonal")
        asks = pl.struct(ALLELE).is_first_distinct() & pl.col("status").is_null()
        return found.with_columns(cost=asks * SECONDS)

    def _with_genes(self, alleles: pl.DataFrame) -> pl.DataFrame:
        """Those that the allele overlaps and, for expression, those wholly in its window."""
        reach = self.card.context // 2 if self._task == "expression" else 0
        genes = self.genes.filter(pl.col("chrom").is_in(alleles["chrom"].unique().to_list()))
        genes = genes.select("gene_id", "gene", "strand", first="start", last="end")
        pos, end, first, last = map(pl.col, ("pos", "end", "first", "last"))
        near = alleles.join_where(genes, end + reach >= first, pos - reach <= last)
        inside = (pos - reach <= first) & (last <= pos + reach)
        return near.filter(inside | (end >= first) & (pos <= last)).sort(*ALLELE, "gene_id")

    def load(self, weights: Path, device: str) -> None:
        try:
            from seqwarrant.models.alphagenome.service import Service
        except ImportError as error:
            raise UserError(
                f"{self.card.title} needs {error.name}. "
                "In seqwarrant's clone: pip install '.[alphagenome]'."
            ) from None
        self._service = Service(self.card)

    def tasks(self, targets: pl.DataFrame, reference: Reference) -> Iterator[Callable[[], Result]]:
        for _, genes in targets.group_by(ALLELE, maintain_order=True):
            yield partial(self._score, genes)

    def _score(self, targets: pl.DataFrame) -> Result:
        rows = targets.to_dicts()
        chrom, pos, ref, alt = (rows[0][key] for key in ("chrom", "pos", "ref", "alt"))
        site, width = (f"chr{plain_name(chrom)}", pos, ref, alt), self.card.context
        # Near a chromosome's end the window stays inside it.
        start = max(0, min(pos - 1 - width // 2, _LENGTHS[plain_name(chrom)] - width))
        answers = self._service.scores(site, start, list(self._scorers))
        metrics = [self._metrics(row, answers) for row in rows]
        scored = [row for row, found in zip(rows, metrics, strict=True) if found]
        raw: list[Row] = [{}] * len(scored)
        if scored and self.parameters["tracks"]:
            both = self._service.tracks(site, start, self._first, self._terms)
            raw = [self._saved(row, start, *both) for row in scored]
        declined = targets.filter(pl.Series([not found for found in metrics]))
        return result(self, scored, list(map(Finding, filter(None, metrics), raw)))._replace(
            declined=declined.select(*SUBJECT, status=pl.lit("gene not scored by the service"))
        )

    def _metrics(self, target: Row, answers: list[Any]) -> dict[str, float]:
        """None at all, where the service did not score the gene."""
        parts = {}
        for scorer, answer in zip(self._scorers, answers, strict=True):
            if len(values := answer.X[_rows(answer.obs, target)]):
                values = values[:, self._columns(answer.var, target, scorer)]
                parts[scorer] = float(values.max() if self._task == "splicing" else values.mean())
        if self._first not in parts:
            return {}
        headline = {HEADLINE: sum(self._scorers[name] * value for name, value in parts.items())}
        return headline | {name.lower(): v for name, v in parts.items() if len(self._scorers) > 1}

    def _columns(self, tracks: Any, target: Row, output: str) -> Any:
        """The tissue's tracks, less those of the gene's other strand."""
        chosen = tracks["strand"] != {"+": "-", "-": "+"}.get(target.get("strand", ""))
        if output != "SPLICE_SITES":  # These are the same in every tissue.
            chosen &= tracks.reindex(columns=["ontology_curie"]).isin(self._terms).any(axis=1)
        if not chosen.any():
            raise UserError(
                f"{self.card.title} has no {output} track for {self.parameters['tissue']} "
                f"({', '.join(self._terms)}). Choose another tissue."
            )
        return chosen.to_numpy()

    def _saved(self, target: Row, start: int, *both: Any) -> dict[str, Any]:
        """Over the allele and the gene, averaged into bins where that is long."""
        if any(data is None or len(data.values) != self.card.context for data in both):
            raise UserError(f"{self.card.title} returned no track of single bases. Run again.")
        ref, alt = (
            data.values[:, self._columns(data.metadata, target, self._first)].mean(axis=1)
            for data in both
        )
        shift = len(target["alt"]) - len(target["ref"])
        alt = on_reference(alt, target["pos"] - 1 - start, shift)
        ends = [target[key] - 1 - start for key in ("pos", "end", "first", "last") if key in target]
        low, high = max(0, min(ends) - FLANK), min(len(ref), max(ends) + 1 + FLANK)
        step = -((low - high) // BINS)
        tracks = (_binned(track[low:high], step) for track in (ref, alt))
        return {"start": start + low + 1, "step": step} | dict(
            zip(self._tracks, tracks, strict=True)
        )


def _known(contig: str) -> bool:
    return plain_name(contig) in _LENGTHS


def _rows(genes: Any, target: Row) -> Any:
    """The service has its own gene models. They are matched by stable ID, or else by name."""
    if target["gene_id"] is None:
        return slice(None)
    ids, names = (genes.reindex(columns=[c])[c].astype(str) for c in ("gene_id", "gene_name"))
    same = np.array([each.split(".")[0] == target["gene_id"].split(".")[0] for each in ids], bool)
    return same if same.any() else (names == target["gene"]).to_numpy(bool)


def _binned(track: Floats, step: int) -> Floats:
    """A bin's mean is over the bases that the allele has. With none it is NaN."""
    edges, there = np.arange(0, len(track), step), ~np.isnan(track)
    with np.errstate(invalid="ignore"):
        means = np.add.reduceat(np.where(there, track, 0), edges) / np.add.reduceat(there, edges)
    return np.asarray(means, np.float32)
