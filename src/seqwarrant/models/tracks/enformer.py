"""Enformer through enformer-pytorch: ALT minus REF, averaged over bins and a tissue's tracks."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from seqwarrant.models.adapter import HEADLINE
from seqwarrant.models.devices import require_device
from seqwarrant.models.dna import Finding, Output, Window, one_hot
from seqwarrant.models.tracks.binned import BinnedAdapter, mean_change


class Adapter(BinnedAdapter):
    seconds = 50.0

    def load(self, weights: Path, device: str) -> None:
        require_device(device)
        import torch
        from enformer_pytorch import Enformer

        # The library turns on TensorFlow's positional encoding, which the published weights need,
        # only when it loads them by their name on the hub.
        model = self.pretrained(Enformer, weights, use_tf_gamma=True)
        head = model.heads["human"][0]
        chosen = self.choose(weights / "targets_human.txt", head.out_features)
        self._columns = {assay: (chosen["assay"] == assay).to_numpy() for assay in self.assays}
        head.weight, head.bias = (
            torch.nn.Parameter(each[chosen["track"].to_list()]) for each in (head.weight, head.bias)
        )
        self._network = torch.nn.Sequential(model.trunk, model.heads["human"]).to(device)
        self._device = device

    def predict(self, sequences: Sequence[str]) -> Sequence[Output]:
        import torch

        with torch.inference_mode():
            tracks = self._network(torch.from_numpy(one_hot(sequences)).to(self._device))
        return self.outputs(tracks.cpu().numpy())

    def merge(self, plus: Output, minus: Output) -> Output:
        return super().merge(plus, {"tracks": minus["tracks"][::-1]})

    def compare(self, target: Mapping[str, Any], seen: Window, ref: Output, alt: Output) -> Finding:
        before, after = ref["tracks"], alt["tracks"]
        metrics = {
            HEADLINE if assay == "cage" else assay: mean_change(before, after, columns)
            for assay, columns in self._columns.items()
        }
        after = self.aligned(target, seen, before, after)
        return Finding(metrics, self.saved(seen, before, after, self._columns))
