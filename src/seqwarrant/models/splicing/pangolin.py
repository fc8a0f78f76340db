"""Pangolin's rules for scoring a variant, extended to delins."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from seqwarrant.models.splicing import Floats
from seqwarrant.models.splicing.adapter import Peak, SplicingAdapter, paired_off
from seqwarrant.models.splicing.windows import Locus, Variant


class Adapter(SplicingAdapter):
    """Each tissue has an ensemble of its own, which gives one track: a splice site of any kind."""

    info_key = "Pangolin"
    info_format = "GENE|POS:LARGEST_GAIN|POS:LARGEST_LOSS|Warnings:"
    info_starts_with_allele = False
    symbol = pl.col("gene_id")
    outside = "at the edge of the gene"
    deltas = ("gain", "loss")
    sees_past_locus = True

    def tracks(self) -> list[str]:
        return [self.tissue] if self.tissue else list(self.card.tissues)

    def networks(self) -> int:
        return 3 * len(self.tracks())

    def ensembles(self, weights: Path) -> list[Path]:
        return [weights / tissue for tissue in self.tracks()]

    def loci(self) -> pl.DataFrame:
        return self.genes.select("exon_starts", "exon_ends", first="start", last="end")

    def longest_ref(self) -> int:
        return 2 * self.distance

    def width(self, variant: Variant) -> int:
        return 2 * self.distance + len(variant.ref)

    def peaks(self, variant: Variant, locus: Locus, ref: Floats, alt: Floats) -> list[Peak]:
        delta = paired_off(variant, alt, self.distance) - ref
        gain, loss = delta.max(axis=1), delta.min(axis=1)
        if self.mask:
            positions = variant.pos - self.distance + np.arange(len(delta))
            known = np.isin(positions, [*locus.exon_starts, *locus.exon_ends])
            gain[known], loss[~known] = gain[known].clip(max=0), loss[~known].clip(min=0)
        return [
            Peak(float(gain.max()), int(gain.argmax()) - self.distance),
            Peak(float(loss.min()), int(loss.argmin()) - self.distance),
        ]

    def info_fields(self, values: Iterable[str], offsets: Iterable[str]) -> list[str]:
        return [*map(":".join, zip(offsets, values, strict=True)), "Warnings:"]
