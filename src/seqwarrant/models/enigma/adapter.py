"""The change of a gene's RNA-seq coverage. Enigma's maker gives no score, so this is Borzoi's."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from seqwarrant.models.adapter import FLOATS, HEADLINE, SUBJECT
from seqwarrant.models.dna import DnaAdapter, Finding, Output, Window
from seqwarrant.models.tracks.bins import exon_bins, log_sed, rebinned, with_genes
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.errors import UserError

STEP = 32  # Of saved tracks. Scores come from single bases.


class Adapter(DnaAdapter):
    """An output has `rna` (bases, the tissue's GTEx tracks), less `margin` bases at each end."""

    predictions = pl.Schema(
        {**SUBJECT, "start": pl.Int32(), "step": pl.Int32(), "ref_rna": FLOATS, "alt_rna": FLOATS}
    )
    batch = 1
    seconds = 1.0  # A guess, of one core that waits on the GPU.

    def __init__(self, card: ModelCard, parameters: Mapping[str, Any], genes: pl.DataFrame) -> None:
        super().__init__(card, parameters, genes)
        self._margin = int(card.settings["margin"])
        self._width = card.context - 2 * self._margin

    def targets(self, alleles: pl.DataFrame) -> pl.DataFrame:
        return with_genes(super().targets(alleles), self.genes, self._width)

    def load(self, weights: Path, device: str) -> None:
        title = self.card.title
        if self.card.resources.gpu == "required" and not device.startswith("cuda"):
            raise UserError(f"{title} runs only on a GPU, with FlashAttention. Add --device cuda.")
        try:
            from seqwarrant.models.enigma.checkpoint import load_model

            model = load_model(weights)
        except ImportError as error:
            raise UserError(
                f"{title} needs {error.name}. See docs/reference/model-families.md#enigma."
            ) from None
        mapping = model.tracks_mapping["hg38"]
        tissues = self.card.settings["gtex"][self.parameters["tissue"]]
        if lacking := [name for name in tissues if name not in mapping.gtex_tissues]:
            raise UserError(f"{title} has no track of {lacking[0]}. Choose another tissue.")
        self._columns = [int(i) for name in tissues for i in mapping.indices_by_gtex_rna(name)]
        self._model, self._device = model.to(device), device

    def predict(self, sequences: Sequence[str]) -> list[Output]:
        import torch
        from enigma.data.sequences import Sequence as Encoded

        batch = Encoded.batch([Encoded.from_string(each) for each in sequences]).to(self._device)
        with torch.no_grad(), torch.autocast(torch.device(self._device).type, torch.bfloat16):
            found = self._model.predict(batch, cropped_length=self._margin, reverse_transform=True)
        if (bases := found.tracks.shape[1]) != self._width:
            raise UserError(
                f"{self.card.title} gave {bases:,} values for {self._width:,} bases. "
                "Use the weights that its card names."
            )
        return [{"rna": each} for each in found.tracks[..., self._columns].float().cpu().numpy()]

    def merge(self, plus: Output, minus: Output) -> Output:
        """GTEx's tracks are unstranded, so none changes places."""
        return {"rna": (plus["rna"] + minus["rna"][::-1]) / 2}

    def compare(self, target: Mapping[str, Any], seen: Window, ref: Output, alt: Output) -> Finding:
        start, before = seen.start + self._margin, ref["rna"]
        kept = seen.at - self._margin + min(len(target["ref"]), len(target["alt"]))
        after = rebinned(alt["rna"], before, kept, seen.shift, 1)
        exons = exon_bins(target["all_exon_starts"], target["all_exon_ends"], start, 1, self._width)
        metrics = {HEADLINE: log_sed(before[exons], after[exons])}
        if not self.parameters["tracks"]:
            return Finding(metrics)
        tracks = {"ref_rna": before, "alt_rna": after}
        saved = {k: v.reshape(self._width // STEP, -1).mean(axis=1) for k, v in tracks.items()}
        return Finding(metrics, {"start": start, "step": STEP, **saved})
