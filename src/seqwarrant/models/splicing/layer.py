"""One convolution layer on the CPU: it prepares the kernel's arguments, and checks them."""

import functools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from seqwarrant.models.splicing import Floats
from seqwarrant.models.splicing.kernel import CHANNELS, TILE, Complexes, Ints, convolve

FFT_SIZES = (32, 64, 128)
_CACHE_LINE = 64


def _empty_rows(count: int) -> Floats:
    """Rows that start on a cache line: NumPy's alignment would split the vector loads."""
    raw = np.empty(count * CHANNELS + _CACHE_LINE // 4, np.float32)
    skip = -raw.ctypes.data % _CACHE_LINE // 4
    return raw[skip : skip + count * CHANNELS].reshape(count, CHANNELS)


def _joined(pieces: Sequence[Floats]) -> Floats:
    if len(pieces) == 1:
        return pieces[0]
    return np.concatenate(pieces, out=_empty_rows(sum(map(len, pieces))))


@functools.cache
def _fft_tables(size: int) -> tuple[Ints, Ints, Complexes]:
    """Row offsets in natural and in bit-reversed order, and the roots of unity."""
    index = np.arange(size)
    bits = size.bit_length() - 1
    reverse = np.array([int(f"{i:0{bits}b}"[::-1], 2) for i in range(size)])
    return 2 * index, 2 * reverse, np.exp(-2j * np.pi * index / size).astype(np.complex64)


@functools.lru_cache(4096)
def _best_size(outputs: int, width: int, dilation: int) -> int:
    def cost(size: int) -> float:
        segments = math.ceil(outputs / ((size - width + 1) * dilation)) * dilation
        # The last constant stands for reading the spectrum from memory.
        return size * (math.ceil(segments / 2) * (24 + math.log2(size)) + 100)

    return min((size for size in FFT_SIZES if size > width), key=cost)


class Layer:
    """conv(relu(x * scale + shift)) + bias + residual, without padding. Threads may share one."""

    def __init__(
        self, kernel: NDArray[np.float64], affine: NDArray[np.float64], dilation: int
    ) -> None:
        """`kernel` is (width, 32, 32). `affine` is (3, 32): scale, shift and bias."""
        self._kernel = kernel.reshape(len(kernel), CHANNELS * CHANNELS)
        self._affine = np.ascontiguousarray(affine.reshape(3, CHANNELS), np.float32)
        self._dilation = dilation
        self._spectra: dict[int, Floats] = {}
        self.reach = (len(kernel) - 1) * dilation // 2  # What an output sees on each side.

    def _spectrum(self, size: int) -> Floats:
        """Rows by frequency, then input channel, then real and imaginary part."""
        if size not in self._spectra:
            # The angle is positive because networks correlate, and do not convolve.
            angles = 2 * np.pi / size * np.outer(range(size // 2 + 1), range(len(self._kernel)))
            rows = _empty_rows(2 * CHANNELS * len(angles))
            rows[0::2] = (np.cos(angles) / size @ self._kernel).reshape(-1, CHANNELS)
            rows[1::2] = (np.sin(angles) / size @ self._kernel).reshape(-1, CHANNELS)
            self._spectra[size] = rows
        return self._spectra[size]

    def __call__(self, pieces: Sequence[Floats], residual: Sequence[Floats] = ()) -> Floats:
        """Each argument is one run of (positions, 32) rows, given in consecutive pieces."""
        x = _joined(pieces)
        outputs = len(x) - 2 * self.reach
        added = _joined(residual) if residual else x[:0]
        # The kernel checks nothing, so a wrong shape would corrupt memory.
        for rows, count in ((x, len(x)), (added, outputs if residual else 0)):
            laid_out = rows.dtype == np.float32 and rows.flags.c_contiguous
            if outputs < 1 or rows.shape != (count, CHANNELS) or not laid_out:
                raise ValueError(f"{rows.dtype} {rows.shape} does not fit {outputs} outputs")
        width = len(self._kernel)
        size = _best_size(outputs, width, self._dilation)
        out, work = _empty_rows(outputs), _empty_rows(TILE * (2 * size + 1))
        spectrum, tables = self._spectrum(size), _fft_tables(size)
        convolve(x, out, added, work, spectrum, self._affine, width, self._dilation, *tables)
        return out
