"""What every model that reads a fixed window of DNA shares: windows, strands, indels, batches."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from seqwarrant.genome.alleles import reverse_complement
from seqwarrant.genome.reference import Reference
from seqwarrant.models.adapter import METRICS, SUBJECT, ModelAdapter, Result
from seqwarrant.models.batches import Batches
from seqwarrant.spec.cards import ModelCard

Floats = NDArray[np.float32]
Output = Mapping[str, Floats]  # One sequence's, by whatever names the adapter chooses.

_ONE_HOT = np.zeros((256, 4), np.float32)
_ONE_HOT[list(b"ACGT"), range(4)] = 1


class Window(NamedTuple):
    """Two sequences of one length, in ACGTN on the plus strand. They differ from index `at` on.

    An indel moves ALT's right flank by `shift`, and the flank is cut or extended to fit.
    """

    ref: str
    alt: str
    start: int  # The position of their first base, from 1. It can lie before the contig.
    at: int
    shift: int


class Finding(NamedTuple):
    metrics: Mapping[str, float]  # With HEADLINE among them.
    raw: Mapping[str, Any] = {}  # The adapter's `predictions` columns, less SUBJECT; or none.


def one_hot(sequences: Sequence[str]) -> Floats:
    """(sequences, bases, ACGT), with N all zero."""
    codes = np.frombuffer("".join(sequences).encode(), np.uint8)
    return _ONE_HOT[codes].reshape(len(sequences), -1, 4)


def window(reference: Reference, allele: Mapping[str, Any], length: int) -> Window:
    """With POS at index `length // 2`, and N past the contig's ends."""
    ref, alt, at = allele["ref"], allele["alt"], length // 2
    first = allele["pos"] - 1 - at
    bases = "N" * -first + reference.fetch(allele["chrom"], first, first + length + len(ref))
    bases = re.sub("[^ACGT]", "N", bases).ljust(length + len(ref), "N")
    changed = bases[:at] + alt + bases[at + len(ref) :]
    return Window(bases[:length], changed[:length], first + 1, at, len(alt) - len(ref))


def on_reference(track: Floats, at: int, shift: int) -> Floats:
    """An ALT track of single bases, moved onto the reference's positions.

    `at` is POS's index in it. Inserted bases are dropped, and a position that ALT lacks is NaN.
    """
    gap = np.full(abs(shift), np.nan, track.dtype)
    left, right = track[: at + 1], track[at + 1 :]
    parts = [left, gap, right] if shift < 0 else [left, right[shift:], gap]
    return np.concatenate(parts)[: len(track)]


class DnaAdapter(ModelAdapter):
    """A subclass gives `load`, `predict` and `compare`. The card's `context` is its window."""

    batch = 16  # Sequences, to begin with.
    seconds = 0.1  # CPU seconds a sequence.
    both_strands = True

    def __init__(self, card: ModelCard, parameters: Mapping[str, Any], genes: pl.DataFrame) -> None:
        super().__init__(card, parameters, genes)
        self._batches = Batches(self.predict, self.batch)

    @abstractmethod
    def predict(self, sequences: Sequence[str]) -> Sequence[Output]:
        """Keep only what `compare` needs: a whole task's outputs are in memory at once."""

    def merge(self, plus: Output, minus: Output) -> Output:
        """One output from both strands'. A model with tracks must turn those of `minus` round."""
        return {name: (plus[name] + minus[name]) / 2 for name in plus}

    @abstractmethod
    def compare(self, target: Mapping[str, Any], seen: Window, ref: Output, alt: Output) -> Finding:
        """`target` is a row of `targets`."""

    def targets(self, alleles: pl.DataFrame) -> pl.DataFrame:
        """One for each allele, with no gene. Alleles at one position share the reference's pass."""
        longest = pl.max_horizontal(pl.col("ref", "alt").str.len_bytes())
        status = pl.when(longest > self.longest_allele()).then(pl.lit("too long"))
        passes = (1 + pl.col("pos").is_first_distinct()) * (1 + self.both_strands)
        return alleles.with_columns(
            gene_id=pl.lit(None, pl.String),
            gene=pl.lit(None, pl.String),
            status=status,
            cost=passes * self.seconds * status.is_null(),
        )

    def longest_allele(self) -> int:
        return self.card.context // 8

    def tasks(self, targets: pl.DataFrame, reference: Reference) -> Iterator[Callable[[], Result]]:
        rows: list[dict[str, Any]] = []
        for _, site in targets.sort("pos", maintain_order=True).group_by(
            "pos", maintain_order=True
        ):
            rows += site.to_dicts()
            if len(rows) >= self.batch:
                yield partial(self._score, rows, reference)
                rows = []
        if rows:
            yield partial(self._score, rows, reference)

    def _score(self, rows: list[dict[str, Any]], reference: Reference) -> Result:
        windows = [window(reference, row, self.card.context) for row in rows]
        distinct = list(dict.fromkeys(bases for each in windows for bases in each[:2]))
        found = self._batches(distinct)
        if self.both_strands:
            minus = self._batches([reverse_complement(bases) for bases in distinct])
            found = list(map(self.merge, found, minus))
        outputs = dict(zip(distinct, found, strict=True))
        pairs = zip(rows, windows, strict=True)
        findings = [self.compare(row, w, outputs[w.ref], outputs[w.alt]) for row, w in pairs]
        return result(self, rows, findings)


def result(
    adapter: ModelAdapter, targets: Sequence[Mapping[str, Any]], findings: Sequence[Finding]
) -> Result:
    """From one finding for each target."""
    metrics, raw = [], []
    for target, finding in zip(targets, findings, strict=True):
        subject = {key: target[key] for key in SUBJECT}
        about = subject | {"tissue": adapter.parameters.get("tissue")}
        metrics += [about | {"metric": k, "value": float(v)} for k, v in finding.metrics.items()]
        if finding.raw:
            raw.append(subject | {key: _plain(value) for key, value in finding.raw.items()})
    return Result(pl.DataFrame(metrics, METRICS), pl.DataFrame(raw, adapter.predictions))


def _plain(value: Any) -> Any:
    """A gap in a track is saved as null."""
    return pl.Series(value, nan_to_null=True).to_list() if isinstance(value, np.ndarray) else value
