"""SpliceAI's rules for scoring a variant, extended to MNVs and delins."""

import polars as pl

from seqwarrant.models.splicing import Floats
from seqwarrant.models.splicing.adapter import Peak, SplicingAdapter, paired_off
from seqwarrant.models.splicing.windows import Locus, Variant


class Adapter(SplicingAdapter):
    info_key = "SpliceAI"
    symbol = pl.col("gene")
    outside = "outside the transcript"

    def loci(self) -> pl.DataFrame:
        starts, ends = pl.col("exon_starts"), pl.col("exon_ends")
        return self.genes.select(starts, ends, first=starts.list.min(), last=ends.list.max())

    def longest_ref(self) -> int:
        return 2 * self.distance

    def width(self, variant: Variant) -> int:
        # SpliceAI has no rule for two long alleles. Ours reaches D past the end of REF.
        return 2 * self.distance + (len(variant.ref) if len(variant.alt) > 1 else 1)

    def peaks(self, variant: Variant, locus: Locus, ref: Floats, alt: Floats) -> list[Peak]:
        delta = paired_off(variant, alt, self.distance) - ref
        boundaries = sorted(at - variant.pos for at in (*locus.exon_starts, *locus.exon_ends))
        nearest = min(boundaries, key=abs, default=None)
        peaks = []
        for change in delta.T:
            for sign in (1, -1):
                index = int((sign * change).argmax())
                offset = index - self.distance
                # The mask comes after the maximum, so a masked peak hides any lower one.
                masked = self.mask and (offset == nearest) == (sign == 1)
                peaks.append(Peak(0.0 if masked else sign * float(change[index]), offset))
        return peaks
