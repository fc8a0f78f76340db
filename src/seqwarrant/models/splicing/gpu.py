"""Carries out a plan of cones in torch, for many windows and every member at once.

A convolution is three matrix products in full float32: a Fourier transform of short segments, a
mix of the channels at each frequency, and the transform back. TF32 would move a score's fourth
digit.
"""

from collections.abc import Sequence
from threading import Lock

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from seqwarrant.models.splicing import CHANNELS, Floats, Ints
from seqwarrant.models.splicing.cones import Pair, Plan, Reads, Window, pieces, plan
from seqwarrant.models.splicing.network import Layer, Network
from seqwarrant.spec.errors import UserError


def _floats(values: ArrayLike, device: torch.device) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(values, np.float32)).to(device)


def _spread(lengths: Ints, offsets: Ints, device: torch.device) -> Tensor:
    """Count from 0, adding each piece's offset for its length. Only the pieces are sent over."""
    total = int(lengths.sum())
    repeats, added = torch.from_numpy(np.stack([lengths, offsets])).to(device, non_blocking=True)
    each: Tensor = added.repeat_interleave(repeats, output_size=total)
    return each + torch.arange(total, device=device)


def _rows(x: Tensor, reads: Reads) -> Tensor:
    return x[..., _spread(*pieces(reads), x.device)]


class _Convolution:
    """One layer of every member. Activations are (members, channels, rows)."""

    def __init__(self, members: Sequence[Layer], device: torch.device) -> None:
        layer = members[0]
        self.reach, self.dilation, self.leak = layer.reach, layer.dilation, layer.leak
        self.size = size = layer.fft_size
        self.hop = size - layer.width + 1
        affine = _floats([member.affine for member in members], device)
        self.scale, self.shift, self.bias = affine[..., None].unbind(1)

        angles = 2 * np.pi / size * np.outer(range(size // 2 + 1), range(size))
        waves = np.stack([np.cos(angles), -np.sin(angles)], axis=1)
        self.forward = _floats(waves.reshape(-1, size), device)
        waves[1:-1] *= 2  # Each of these stands for its negative frequency too.
        self.inverse = _floats(waves.reshape(-1, size).T[: self.hop], device)
        spectra = _floats([member.spectrum() for member in members], device)
        re, im = spectra.permute(3, 0, 1, 4, 2)
        self.mix = torch.cat([torch.cat([re, -im], -1), torch.cat([im, re], -1)], -2)

    def __call__(self, x: Tensor, inputs: Reads) -> Tensor:
        """The runs are convolved end to end, and the outputs that straddle two are dropped."""
        members, device, block = len(x), x.device, self.hop * self.dilation
        rows = _spread(*pieces(inputs), device)
        rows = torch.nn.functional.pad(rows, (0, -(len(rows) - 2 * self.reach) % block))
        segments = rows.unfold(0, self.size * self.dilation, block)
        segments = segments.unfold(1, self.dilation, self.dilation).transpose(0, 1)
        segments = segments.reshape(self.size, 1, -1)
        channels = torch.arange(CHANNELS, device=device)[:, None]

        y = torch.addcmul(self.shift, x, self.scale)
        y = torch.nn.functional.leaky_relu_(y, self.leak)[:, channels, segments]
        y = self.forward.expand(members, -1, -1) @ y.flatten(2)
        y = self.mix @ y.view(*self.mix.shape[:3], -1)
        y = self.inverse.expand(members, -1, -1) @ y.view(members, len(self.forward), -1)

        outputs = inputs[0] - 2 * self.reach
        kept = _spread(outputs, 2 * self.reach * np.arange(len(outputs)), device)
        step, segment = kept % block // self.dilation, kept // block * self.dilation
        y = y.view(members, self.hop, CHANNELS, -1).transpose(1, 2)
        return y[:, :, step, segment + kept % self.dilation].add_(self.bias)


class TorchEngine:
    batch = 128

    def __init__(self, ensemble: Sequence[Network], device: str) -> None:
        torch.set_float32_matmul_precision("highest")
        self._device = on = torch.device(device)
        self._embedding = _floats([network.embedding.T for network in ensemble], on)
        self._base_logits = _floats([network.base_logits.T for network in ensemble], on)
        self._to_logits = {
            level: _floats([network.to_logits[level].T for network in ensemble], on)
            for level in ensemble[0].to_logits
        }
        layers = zip(*(network.layers for network in ensemble), strict=True)
        self._layers = [_Convolution(members, on) for members in layers]
        self._turn = Lock()  # One batch is on the device, while other threads read off peaks.

    def predict(self, windows: Sequence[Window]) -> list[Pair]:
        planned = plan(windows, [layer.reach for layer in self._layers])
        try:
            with self._turn:
                return planned.pairs(self._run(planned))
        except torch.OutOfMemoryError:
            if sum(len(window.edits) for window in windows) == 1:
                raise UserError(
                    "The GPU has too little free memory for one allele. Use another, or the CPU."
                ) from None
        # Outside the handler, whose traceback holds on to the failed batch's memory.
        return [pair for half in _halves(windows) for pair in self.predict(half)]

    def _run(self, plan: Plan) -> Floats:
        codes = torch.from_numpy(plan.codes).to(self._device).long()
        x = self._embedding[..., codes]
        logits = self._base_logits[..., _rows(codes, plan.scored[0])]
        for level in range(0, len(self._layers), 2):
            hidden = self._layers[level](x, plan.inputs[level])
            hidden = self._layers[level + 1](hidden, plan.inputs[level + 1])
            x = hidden.add_(_rows(x, plan.residuals[level]))
            if level + 2 in self._to_logits:
                logits += self._to_logits[level + 2] @ _rows(x, plan.scored[level + 2])
        return logits.softmax(1).mean(0).T.cpu().numpy()


def _halves(windows: Sequence[Window]) -> tuple[Sequence[Window], Sequence[Window]]:
    if middle := len(windows) // 2:
        return windows[:middle], windows[middle:]
    bases, edits = windows[0]
    return [Window(bases, edits[: len(edits) // 2])], [Window(bases, edits[len(edits) // 2 :])]
