"""CI-SpliceAI's rules for scoring a variant."""

import numpy as np
import polars as pl

from seqwarrant.models.splicing import Floats
from seqwarrant.models.splicing.adapter import MAX_ALLELE, Peak, SplicingAdapter, realign
from seqwarrant.models.splicing.windows import Locus, Variant


class Adapter(SplicingAdapter):
    info_key = "CISpliceAI"
    symbol = pl.col("gene_id").fill_null("intergenic")
    outside = "at the edge of the gene"

    def loci(self) -> pl.DataFrame:
        return self.genes.select(
            first="start",
            last=pl.col("end") - 1,  # CI-SpliceAI leaves a gene's last base out.
            # A gene's own ends are no junctions.
            exon_starts=pl.col("all_exon_starts").list.set_difference(pl.concat_list("start")),
            exon_ends=pl.col("all_exon_ends").list.set_difference(pl.concat_list("end")),
        )

    def scores_intergenic(self) -> bool:
        return bool(self.parameters["intergenic"])

    def longest_ref(self) -> int:
        return MAX_ALLELE

    def width(self, variant: Variant) -> int:
        return 2 * self.distance + len(variant.ref) + len(variant.ref) % 2

    def peaks(self, variant: Variant, locus: Locus, ref: Floats, alt: Floats) -> list[Peak]:
        delta = realign(alt, self.distance, len(alt) - len(ref)) - ref
        if self.mask:
            positions = variant.pos - self.distance + np.arange(len(delta))
            sites = (
                locus.exon_starts,
                locus.exon_ends,
            )  # Acceptors and donors, on the plus strand.
            known = np.array([np.isin(positions, at) for at in sites]).T
            delta = np.where(
                (delta < 0) == (known[:, ::-1] if locus.strands == "-" else known), delta, 0
            )
        return [
            Peak(float(change.max()), int(change.argmax()) - self.distance)
            for site in delta.T
            for change in (site, -site)
        ]
