"""Carries out a plan of cones on the CPU, a window and a member at a time."""

import functools
from collections.abc import Sequence

import numpy as np

from seqwarrant.models.splicing import CHANNELS, Floats, Ints
from seqwarrant.models.splicing.cones import Pair, Plan, Reads, Window, plan, row_numbers
from seqwarrant.models.splicing.kernel import TILE, Complexes, convolve
from seqwarrant.models.splicing.network import Layer, Network

_CACHE_LINE = 64


def _empty_rows(count: int) -> Floats:
    """Rows that start on a cache line: NumPy's alignment would split the vector loads."""
    raw = np.empty(count * CHANNELS + _CACHE_LINE // 4, np.float32)
    skip = -raw.ctypes.data % _CACHE_LINE // 4
    return raw[skip : skip + count * CHANNELS].reshape(count, CHANNELS)


@functools.cache
def _fft_tables(size: int) -> tuple[Ints, Ints, Complexes]:
    """Row offsets in natural and in bit-reversed order, and the roots of unity."""
    index = np.arange(size)
    bits = size.bit_length() - 1
    reverse = np.array([int(f"{i:0{bits}b}"[::-1], 2) for i in range(size)])
    return 2 * index, 2 * reverse, np.exp(-2j * np.pi * index / size).astype(np.complex64)


def _spectrum(layer: Layer) -> Floats:
    spectrum = layer.spectrum()
    rows = _empty_rows(spectrum.size // CHANNELS)
    rows.reshape(spectrum.shape)[:] = spectrum
    return rows


class CpuEngine:
    batch = 4  # Enough to spread the cost of a task, and few enough to keep threads level.

    def __init__(self, ensemble: Sequence[Network]) -> None:
        self._ensemble = ensemble
        self._spectra = {layer: _spectrum(layer) for net in ensemble for layer in net.layers}

    def predict(self, windows: Sequence[Window]) -> list[Pair]:
        reaches = [layer.reach for layer in self._ensemble[0].layers]
        return [pair for window in windows for pair in self._run(plan([window], reaches))]

    def _run(self, plan: Plan) -> list[Pair]:
        first = self._ensemble[0]
        scored = {level: row_numbers(plan.scored[level]) for level in (0, *first.to_logits)}
        x, hidden, out = (_empty_rows(plan.sizes.max()) for _ in range(3))
        work = _empty_rows(TILE * (2 * max(layer.fft_size for layer in first.layers) + 2))
        nothing = np.empty((6, 0), np.int64)

        def apply(layer: Layer, level: int, source: Floats, target: Floats, added: Reads) -> None:
            weights = self._spectra[layer], layer.affine, layer.leak, layer.width, layer.dilation
            tables = _fft_tables(layer.fft_size)
            convolve(source, plan.inputs[level], x, added, target, work, *weights, *tables)

        total = np.zeros((first.base_logits.shape[1], len(scored[0])), np.float32)
        for network in self._ensemble:
            network.embedding.take(plan.codes, axis=0, out=x[: len(plan.codes)], mode="clip")
            logits = network.base_logits.take(plan.codes[scored[0]], axis=0)
            for level in range(0, len(network.layers), 2):
                apply(network.layers[level], level, x, hidden, nothing)
                apply(network.layers[level + 1], level + 1, hidden, out, plan.residuals[level])
                x, out = out, x
                if level + 2 in network.to_logits:
                    logits += x.take(scored[level + 2], axis=0) @ network.to_logits[level + 2]
            total += _softmax(logits.T.copy())
        return plan.pairs(total.T / np.float32(len(self._ensemble)))


def _softmax(logits: Floats) -> Floats:
    """Over the first axis: NumPy is slow along a short last one."""
    odds = np.exp(logits - logits.max(axis=0))
    probabilities: Floats = odds / odds.sum(axis=0)
    return probabilities
