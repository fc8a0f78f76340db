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

from seqwarrant.models.splicing import WEIGHTS_FILE, Floats
from seqwarrant.models.splicing.kernel import CHANNELS
from seqwarrant.models.splicing.layer import Layer
from seqwarrant.spec.errors import UserError

DILATIONS = (1, 4, 10, 25)  # One for each stage.
BLOCKS_PER_STAGE = 4
BATCH_NORM_EPSILON = 1e-3


@dataclass(frozen=True)
class Stage:
    blocks: list[tuple[Layer, Layer]]
    to_logits: Floats  # (32, classes): the skip convolution times the head.


@dataclass(frozen=True)
class Network:
    embedding: Floats  # (5, 32): the stem applied to N, A, C, G and T.
    base_logits: Floats  # (5, classes): their logits through the first skip, with every bias.
    stages: list[Stage]


def load_ensemble(weights: Path) -> list[Network]:
    """Read the layout that `convert` writes."""
    try:
        tensors = load_file(weights / WEIGHTS_FILE)
        return [
            _fold({name: tensor[member].astype(np.float64) for name, tensor in tensors.items()})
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
        scale = gamma / np.sqrt(variance + BATCH_NORM_EPSILON)
        return Layer(kernel, np.array([scale, beta - mean * scale, bias]), dilation)

    stem, stem_bias = next_conv()
    skips, blocks = [next_conv()], []
    for d in DILATIONS:
        blocks.append([(next_layer(d), next_layer(d)) for _ in range(BLOCKS_PER_STAGE)])
        skips.append(next_conv())
    head, head_bias = next_conv()

    embedding = np.vstack([np.zeros(CHANNELS), stem[0]]) + stem_bias
    first, *later = (kernel[0] @ head[0] for kernel, _ in skips)
    logit_bias = np.sum([bias for _, bias in skips], axis=0) @ head[0] + head_bias
    return Network(
        embedding.astype(np.float32),
        (embedding @ first + logit_bias).astype(np.float32),
        [Stage(b, matrix.astype(np.float32)) for b, matrix in zip(blocks, later, strict=True)],
    )
