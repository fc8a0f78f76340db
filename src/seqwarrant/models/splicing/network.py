"""The network that SpliceAI and its relatives share, with its linear steps folded together.

A 1x1 stem turns one-hot bases into 32 channels. Four stages of four residual blocks follow, each
block being batch norm, ReLU and a dilated convolution, twice. The stem and each stage feed the
head through a 1x1 skip convolution.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from seqwarrant.models.splicing import CHANNELS, WEIGHTS_FILE, Floats
from seqwarrant.spec.errors import UserError

DILATIONS = (1, 4, 10, 25)  # One for each stage.
BLOCKS_PER_STAGE = 4
# Keras's batch norm and a plain ReLU, unless the weights have tensors of these names.
_DEFAULTS = {"epsilon": np.array(1e-3), "leak": np.array(0.0)}


@dataclass(frozen=True, eq=False)
class Layer:
    """conv(leaky_relu(x * scale + shift)) + bias, without padding."""

    kernel: Floats  # (width, 32, 32)
    affine: Floats  # (3, 32): scale, shift and bias.
    dilation: int
    leak: float  # The ReLU's slope below zero.

    @property
    def width(self) -> int:
        return len(self.kernel)

    @property
    def reach(self) -> int:
        """What an output sees on each side."""
        return (self.width - 1) * self.dilation // 2

    @property
    def fft_size(self) -> int:
        """Larger transforms waste less on overlap, but their spectrum overflows the cache."""
        return 64 if self.width < 32 else 128

    def spectrum(self) -> Floats:
        """(fft_size / 2 + 1 frequencies, in, real and imaginary, out), divided by fft_size."""
        size = self.fft_size
        # The angle is positive because networks correlate, and do not convolve.
        angles = 2 * np.pi / size * np.outer(range(size // 2 + 1), range(self.width))
        waves = (np.stack([np.cos(angles), np.sin(angles)], axis=1) / size).astype(np.float32)
        parts: Floats = waves.reshape(-1, self.width) @ self.kernel.reshape(self.width, -1)
        return parts.reshape(-1, 2, CHANNELS, CHANNELS).swapaxes(1, 2)


@dataclass(frozen=True)
class Network:
    embedding: Floats  # (5, 32): the stem applied to N, A, C, G and T.
    base_logits: Floats  # (5, classes): their logits through the first skip, with every bias.
    layers: list[Layer]  # Each two are a residual block.
    # (32, classes): a skip convolution times the head, by how many layers come before it.
    to_logits: dict[int, Floats]


def load_ensemble(weights: Path) -> list[Network]:
    """Read the layout that `convert` writes."""
    try:
        tensors = load_file(weights / WEIGHTS_FILE)
        return [
            _fold(_DEFAULTS | {name: t[member].astype(np.float64) for name, t in tensors.items()})
            for member in range(len(tensors["conv.1.bias"]))
        ]
    except (OSError, KeyError, SafetensorError) as error:
        raise UserError(
            f"{weights} does not hold a splicing model's weights ({error}). Give the folder that "
            "`seqwarrant models fetch` makes; if this is it, delete it and fetch again."
        ) from None


def _fold(tensors: Mapping[str, NDArray[np.float64]]) -> Network:
    convs, norms = count(1), count(1)

    def next_conv() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        number = next(convs)
        return tensors[f"conv.{number}.kernel"], tensors[f"conv.{number}.bias"]

    def next_layer(dilation: int) -> Layer:
        number, (kernel, bias) = next(norms), next_conv()
        gamma, beta, mean, variance = (
            tensors[f"norm.{number}.{part}"] for part in ("gamma", "beta", "mean", "variance")
        )
        scale = gamma / np.sqrt(variance + tensors["epsilon"])
        affine = np.array([scale, beta - mean * scale, bias], np.float32)
        return Layer(kernel.astype(np.float32), affine, dilation, float(tensors["leak"]))

    stem, stem_bias = next_conv()
    layers: list[Layer] = []
    skips = {0: next_conv()}
    for dilation in DILATIONS:
        layers += [next_layer(dilation) for _ in range(2 * BLOCKS_PER_STAGE)]
        skips[len(layers)] = next_conv()
    head, head_bias = next_conv()

    embedding = np.vstack([np.zeros(CHANNELS), stem[0]]) + stem_bias
    to_logits = {level: kernel[0] @ head[0] for level, (kernel, _) in skips.items()}
    logit_bias = np.sum([bias for _, bias in skips.values()], axis=0) @ head[0] + head_bias
    return Network(
        embedding.astype(np.float32),
        (embedding @ to_logits.pop(0) + logit_bias).astype(np.float32),
        layers,
        {level: matrix.astype(np.float32) for level, matrix in to_logits.items()},
    )
