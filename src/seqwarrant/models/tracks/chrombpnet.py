"""ChromBPNet through bpnet-lite, scored as its maker's variant-scorer does."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from pydantic import Field

from seqwarrant.models.adapter import FLOATS, HEADLINE, SUBJECT
from seqwarrant.models.devices import require_device
from seqwarrant.models.dna import DnaAdapter, Finding, Floats, Output, Window, on_reference, one_hot
from seqwarrant.models.tracks.archives import FOLDS
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError


class Settings(Frozen):
    members: tuple[str, ...] = tuple(FOLDS)
    # BPNet's arguments, for members in safetensors.
    architecture: dict[str, int | bool] = Field(default_factory=dict)
    both_strands: bool = True


class Adapter(DnaAdapter):
    """An output has `counts` (folds) and `logits` (folds, strands, bases)."""

    batch = 4
    seconds = 2.0

    def __init__(self, card: ModelCard, parameters: Mapping[str, Any], genes: pl.DataFrame) -> None:
        # A card has one tissue, whether or not it is asked for.
        super().__init__(card, {**parameters, "tissue": next(iter(card.tissues), None)}, genes)
        self._settings = Settings.parse(card.settings, f"The settings of {card.name}")
        self.both_strands = self._settings.both_strands
        self.predictions = pl.Schema(
            {**SUBJECT, "start": pl.Int32(), "ref_coverage": FLOATS, "alt_coverage": FLOATS}
        )

    def load(self, weights: Path, device: str) -> None:
        require_device(device)
        self._device = device
        members = self._settings.members
        self._folds = [self._read(weights / name).eval().to(device) for name in members]

    def _read(self, path: Path) -> Any:
        from bpnetlite.bpnet import BPNet
        from safetensors import SafetensorError
        from safetensors.torch import load_file

        try:
            if path.suffix == ".h5":
                return BPNet.from_chrombpnet(path)
            model = BPNet(**self._settings.architecture)
            model.load_state_dict(load_file(path))
        except (OSError, KeyError, RuntimeError, SafetensorError) as error:
            raise UserError(
                f"{path} is not a model of {self.card.title} ({error}). "
                f"Run: seqwarrant models fetch {self.card.name}"
            ) from None
        return model

    def predict(self, sequences: Sequence[str]) -> Sequence[Output]:
        import torch

        with torch.inference_mode():
            bases = torch.from_numpy(one_hot(sequences)).to(self._device).transpose(1, 2)
            heads = zip(*(fold(bases) for fold in self._folds), strict=True)
            logits, log_counts = (torch.stack(head, dim=1).cpu().numpy() for head in heads)
        counts = np.exp(log_counts[..., 0].astype(np.float64))
        return [{"logits": a, "counts": b} for a, b in zip(logits, counts, strict=True)]

    def merge(self, plus: Output, minus: Output) -> Output:
        return super().merge(plus, {**minus, "logits": minus["logits"][:, ::-1, ::-1]})

    def compare(self, target: Mapping[str, Any], seen: Window, ref: Output, alt: Output) -> Finding:
        before, after = _profiles(ref["logits"]), _profiles(alt["logits"])
        margin = (self.card.context - before.shape[-1]) // 2
        last_matched = seen.at - margin + min(len(target["ref"]), len(target["alt"])) - 1
        after = np.apply_along_axis(on_reference, -1, after, last_matched, seen.shift)
        metrics = {
            HEADLINE: np.log2(alt["counts"] / ref["counts"]).mean(),
            "jsd": np.mean(list(map(_distance, before, after))),
            "ref_counts": ref["counts"].mean(),
            "alt_counts": alt["counts"].mean(),
        }
        if not self.parameters.get("tracks"):
            return Finding(metrics)
        tracks = {
            "ref_coverage": (before.sum(axis=1) * ref["counts"][:, None]).mean(axis=0),
            "alt_coverage": (after.sum(axis=1) * alt["counts"][:, None]).mean(axis=0),
        }
        return Finding(metrics, {"start": seen.start + margin, **tracks})


def _profiles(logits: Floats) -> Any:
    """One softmax for each fold, over its strands and bases."""
    odds = np.exp(logits.astype(np.float64) - logits.max(axis=(1, 2), keepdims=True))
    return odds / odds.sum(axis=(1, 2), keepdims=True)


def _distance(ref: Floats, alt: Floats) -> float:
    """Jensen-Shannon, in base 2, over the positions that both alleles have."""
    matched = ~np.isnan(alt)
    pair = np.stack([ref[matched], alt[matched]])
    pair /= pair.sum(axis=1, keepdims=True)
    ratio = np.divide(pair, pair.mean(axis=0), out=np.ones_like(pair), where=pair > 0)
    return float(np.sqrt(np.maximum((pair * np.log2(ratio)).sum() / 2, 0)))
