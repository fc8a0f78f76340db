"""Borzoi through borzoi-pytorch: logSED for each gene in view, over a tissue's RNA tracks."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from seqwarrant.models.adapter import HEADLINE
from seqwarrant.models.devices import require_device
from seqwarrant.models.dna import Finding, Output, Window, one_hot
from seqwarrant.models.tracks.binned import BinnedAdapter, mean_change
from seqwarrant.models.tracks.bins import exon_bins, log_sed, with_genes


class Adapter(BinnedAdapter):
    seconds = 70.0

    def targets(self, alleles: pl.DataFrame) -> pl.DataFrame:
        return with_genes(super().targets(alleles), self.genes, self.bins * self.step)

    def load(self, weights: Path, device: str) -> None:
        require_device(device)
        from borzoi_pytorch.pytorch_borzoi_model import DIR, Borzoi

        model = self.pretrained(Borzoi, weights)
        chosen = self.choose(DIR / "precomputed" / "targets.txt", model.human_head.out_channels)
        tracks = chosen["track"].to_list()
        model.set_track_subset(tracks)
        del model.human_head_bak
        self._network, self._device = model.to(device), device
        self._opposite = [tracks.index(pair) for pair in chosen["strand_pair"]]
        self._scale, self._soft = chosen["scale"].to_numpy(), chosen["clip_soft"].to_numpy()
        self._power = np.where(chosen["sum_stat"].str.ends_with("_sqrt"), 4 / 3, 1)
        # A stranded track's identifier ends with its strand. A gene is read on its own.
        self._columns = {
            strand: {
                assay: np.flatnonzero(
                    (chosen["assay"] == assay) & ~chosen["identifier"].str.ends_with(other)
                )
                for assay in self.assays
            }
            for strand, other in ("+-", "-+")
        }

    def predict(self, sequences: Sequence[str]) -> Sequence[Output]:
        import torch

        with torch.inference_mode():
            bases = torch.from_numpy(one_hot(sequences)).to(self._device).transpose(1, 2)
            return self.outputs(self._network(bases).transpose(1, 2).cpu().numpy())

    def merge(self, plus: Output, minus: Output) -> Output:
        """In the maker's order: the strands' mean, and then training's scaling undone."""
        both = super().merge(plus, {"tracks": minus["tracks"][::-1, self._opposite]})
        tracks = both["tracks"] / self._scale
        tracks = np.where(tracks > self._soft, self._soft + (tracks - self._soft) ** 2, tracks)
        return {"tracks": (tracks**self._power).astype(np.float32)}

    def compare(self, target: Mapping[str, Any], seen: Window, ref: Output, alt: Output) -> Finding:
        before, columns = ref["tracks"], self._columns["-" if target["strand"] == "-" else "+"]
        after = self.aligned(target, seen, before, alt["tracks"])
        exons = target["all_exon_starts"], target["all_exon_ends"]
        bins = exon_bins(*exons, seen.start + self.margin, self.step, self.bins)
        gene = np.ix_(np.flatnonzero(bins), columns["rna"])
        metrics = {HEADLINE: log_sed(before[gene], after[gene])} | {
            assay: mean_change(before, after, each)
            for assay, each in columns.items()
            if assay != "rna"
        }
        return Finding(metrics, self.saved(seen, before, after, columns))
