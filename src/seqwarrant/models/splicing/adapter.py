"""What the splicing models have in common. Each one's own rules are in its module."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from seqwarrant.genome.alleles import ALLELE, reverse_complement
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf_writing import escaped
from seqwarrant.models.adapter import FLOATS, HEADLINE, METRICS, SUBJECT, ModelAdapter, Result
from seqwarrant.models.splicing import CONTEXT, Floats
from seqwarrant.models.splicing.cones import Pair, Window
from seqwarrant.models.splicing.edits import Edit
from seqwarrant.models.splicing.engines import load_engine
from seqwarrant.models.splicing.windows import Locus, Variant, cost, windows
from seqwarrant.spec.cards import ModelCard

_TRACK_KEYS = {**SUBJECT, "strand": pl.String(), "start": pl.Int32()}
MAX_ALLELE = 10_000
# Saved probabilities are multiples of this: within 4e-6, with most of their bits zero to compress.
STEP = np.float32(2**-17)


class Peak(NamedTuple):
    value: float
    offset: int  # From POS, along the plus strand.


class _Neighbours(NamedTuple):
    """Alleles that share a pass over the reference."""

    locus: Locus
    variants: Sequence[Variant]
    bases: str


def realign(alt: Floats, at: int, shift: int) -> Floats:
    """Put an indel's predictions on the reference's positions.

    Deleted bases become zeros, from row `at`. Inserted ones merge with row `at` into their maximum.
    """
    if shift < 0:
        return np.concatenate([alt[:at], np.zeros((-shift, alt.shape[1]), alt.dtype), alt[at:]])
    after = at + shift + 1
    return np.concatenate([alt[:at], alt[at:after].max(axis=0, keepdims=True), alt[after:]])


def paired_off(variant: Variant, alt: Floats, distance: int) -> Floats:
    """Realign with REF and ALT paired from the left. What is left over is deleted or inserted."""
    paired, shift = min(len(variant.ref), len(variant.alt)), len(variant.alt) - len(variant.ref)
    return realign(alt, distance + paired - (shift >= 0), shift)


def _tracks(*ensembles: Pair) -> Pair:
    return Pair(
        *(np.hstack([each[:, 1:] for each in side]) for side in zip(*ensembles, strict=True))
    )


class SplicingAdapter(ModelAdapter):
    """Predictions here are (positions, tracks), along the plus strand from POS - D."""

    deltas: tuple[str, ...] = ("acceptor_gain", "acceptor_loss", "donor_gain", "donor_loss")
    sees_past_locus = False  # Otherwise the sequence there is N.
    info_format = "SYMBOL|DS_AG|DS_AL|DS_DG|DS_DL|DP_AG|DP_AL|DP_DG|DP_DL"
    symbol: pl.Expr  # What that field calls a gene.
    outside: str  # The status for a gene that an allele overlaps, but whose locus lacks its POS.

    def __init__(self, card: ModelCard, parameters: Mapping[str, Any], genes: pl.DataFrame) -> None:
        super().__init__(card, parameters, genes)
        self.distance: int = parameters["distance"]
        self.mask: bool = parameters["mask"]
        self.tissue: str | None = parameters.get("tissue")
        self._columns = [f"{side}_{track}" for side in Pair._fields for track in self.tracks()]
        self.predictions = pl.Schema(_TRACK_KEYS | dict.fromkeys(self._columns, FLOATS))
        self._loci = genes.select("chrom", "gene_id", "gene", "strand", "start", "end")
        self._loci = self._loci.hstack(self.loci()).with_row_index("locus")

    def tracks(self) -> list[str]:
        """The ensembles' classes in turn, without each one's first."""
        return ["acceptor", "donor"]

    def networks(self) -> int:
        return 5

    def ensembles(self, weights: Path) -> list[Path]:
        return [weights]

    @abstractmethod
    def loci(self) -> pl.DataFrame:
        """For each gene, a Locus's `first`, `last`, `exon_starts` and `exon_ends`."""

    def scores_intergenic(self) -> bool:
        return False

    @abstractmethod
    def longest_ref(self) -> int: ...

    @abstractmethod
    def width(self, variant: Variant) -> int:
        """How many of the reference's positions are scored."""

    @abstractmethod
    def peaks(self, variant: Variant, locus: Locus, ref: Floats, alt: Floats) -> list[Peak]:
        """One for each of `deltas`."""

    def targets(self, alleles: pl.DataFrame) -> pl.DataFrame:
        too_long = (pl.col("ref").str.len_bytes() > self.longest_ref()) | (
            pl.col("alt").str.len_bytes() > MAX_ALLELE
        )
        fitting = alleles.filter(~too_long)
        loci = self._loci.join(alleles.head(1), "chrom", "semi").select(
            "locus", "gene_id", "gene", "first", "last", gene_start="start", gene_end="end"
        )
        genic = fitting.join_where(
            loci, pl.col("pos") <= pl.col("gene_end"), pl.col("end") >= pl.col("gene_start")
        ).with_columns(
            status=pl.when(~pl.col("pos").is_between("first", "last")).then(pl.lit(self.outside))
        )
        if self.scores_intergenic():
            rest = fitting.join(genic.filter(pl.col("status").is_null()), ALLELE, how="anti")
        else:
            rest = fitting.join(genic, ALLELE, how="anti").with_columns(status=pl.lit("intergenic"))
        refused = alleles.filter(too_long).with_columns(status=pl.lit("too long"))
        strands = pl.when(pl.col("locus").is_null()).then(2).otherwise(1)
        gap = pl.col("pos").diff().over("locus", "status")
        each = cost(gap, self.distance) * strands * self.networks()
        return (
            pl.concat([genic, rest, refused], how="diagonal")
            .sort("locus", "pos", "ref", "alt")
            .select(*SUBJECT, "status", "locus", cost=each * pl.col("status").is_null())
        )

    def load(self, weights: Path, device: str) -> None:
        self._engines = [load_engine(folder, device) for folder in self.ensembles(weights)]

    def tasks(self, targets: pl.DataFrame, reference: Reference) -> Iterator[Callable[[], Result]]:
        batch: list[_Neighbours] = []
        for neighbours in self._neighbours(targets, reference):
            batch.append(neighbours)
            if sum(len(each.variants) for each in batch) >= self._engines[0].batch:
                yield partial(self._score, batch)
                batch = []
        if batch:
            yield partial(self._score, batch)

    def _neighbours(self, targets: pl.DataFrame, reference: Reference) -> Iterator[_Neighbours]:
        for (row, chrom), group in targets.group_by("locus", "chrom", maintain_order=True):
            if row is None:
                locus = Locus(None, None, "+-", 1, reference.lengths[chrom])
            else:
                columns = ("gene_id", "gene", "strand", "first", "last", "exon_starts", "exon_ends")
                locus = Locus(*self._loci[row].select(columns).row(0))
            if self.sees_past_locus:
                locus = replace(locus, first=1, last=reference.lengths[chrom])
            variants = [Variant(*allele) for allele in group.select(ALLELE).iter_rows()]
            for window in windows(variants, self.distance):
                start = window[0].pos - self.distance - CONTEXT
                stop = max(v.pos + self.width(v) for v in window) - self.distance + CONTEXT
                yield _Neighbours(locus, window, locus.bases(reference, chrom, start, stop))

    def _window(self, variants: Sequence[Variant], bases: str, strand: str) -> Window:
        edits = []
        for v in variants:
            first = CONTEXT + v.pos - variants[0].pos
            scored = range(first, first + self.width(v) + len(v.alt) - len(v.ref))
            edits.append(Edit(first + self.distance, len(v.ref), v.alt, scored))
        if strand == "-":
            return Window(reverse_complement(bases), [e.on_other_strand(len(bases)) for e in edits])
        return Window(bases, edits)

    def _predict(self, batch: Sequence[_Neighbours]) -> Iterator[tuple[Locus, Variant, list[Pair]]]:
        """Each variant's predictions, for each of its locus's strands."""
        stranded = [
            self._window(variants, bases, strand)
            for locus, variants, bases in batch
            for strand in locus.strands
        ]
        found = map(_tracks, *(engine.predict(stranded) for engine in self._engines))
        for locus, variants, _ in batch:
            by_strand = [
                [Pair(ref[::step], alt[::step]) for ref, alt in islice(found, len(variants))]
                for step in (-1 if strand == "-" else 1 for strand in locus.strands)
            ]
            for variant, *pairs in zip(variants, *by_strand, strict=True):
                yield locus, variant, pairs

    def _score(self, batch: Sequence[_Neighbours]) -> Result:
        metrics, rows, tracks = [], [], []
        signed = self.card.strongest == "largest"
        for locus, variant, pairs in self._predict(batch):
            subject = (*variant, locus.gene_id, locus.gene)
            peaks = max((self.peaks(variant, locus, *pair) for pair in pairs), key=max)
            strongest = max(peaks, key=lambda peak: abs(peak.value) if signed else peak.value)
            for metric, (value, offset) in zip(
                (HEADLINE, *self.deltas), (strongest, *peaks), strict=True
            ):
                # Later digits are rounding error. Adding 0.0 clears the sign of a zero.
                metrics.append((*subject, self.tissue, metric, round(value, 6) + 0.0, offset))
            for strand, pair in zip(locus.strands, pairs, strict=True):
                rows.append((*subject, strand, variant.pos - self.distance))
                tracks.append([np.rint(track / STEP) * STEP for side in pair for track in side.T])
        columns = [
            pl.Series(name, [pl.Series(track) for track in column])
            for name, column in zip(self._columns, zip(*tracks, strict=True), strict=True)
        ]
        return Result(
            pl.DataFrame(metrics, METRICS, orient="row"),
            pl.DataFrame(rows, _TRACK_KEYS, orient="row").hstack(columns),
        )

    def info_fields(self, values: Iterable[str], offsets: Iterable[str]) -> list[str]:
        return [*values, *offsets]

    def info_entries(self, metrics: pl.DataFrame) -> pl.DataFrame:
        deltas = metrics.filter(pl.col("metric") != HEADLINE)
        subjects = deltas.gather_every(len(self.deltas))
        rows = zip(
            subjects.select(escaped(self.symbol)).to_series(),
            deltas["value"].to_numpy().reshape(-1, len(self.deltas)),
            deltas["offset"].to_numpy().reshape(-1, len(self.deltas)),
            strict=True,
        )
        entries = [
            "|".join([symbol, *self.info_fields(map("{:z.2f}".format, values), map(str, offsets))])
            for symbol, values, offsets in rows
        ]
        return subjects.with_columns(entry=pl.Series(entries, dtype=pl.String))
