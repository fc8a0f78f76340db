"""A dilated 32-to-32 channel convolution by overlap-save FFT, compiled by Numba.

All compiled code is in this one file, because Numba's cache notices a change to no other.
"""

import operator
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import platformdirs
from llvmlite import ir
from numba import config, njit, types
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from seqwarrant.models.splicing import Floats
from seqwarrant.storage import digests

Ints = NDArray[np.int64]
Complexes = NDArray[np.complex64]
Row = Any  # All channels of one position, in registers. Compiled code only.
Function = TypeVar("Function", bound=Callable[..., Any])

CHANNELS = 32
TILE = 12  # Transforms in flight: they and the layer's spectrum share the L2 cache.

_CPU = cpu_target.target_context.codegen().magic_tuple()  # Platform, model, features.
# Four products at once keep 16 AVX-512 registers busy; narrower CPUs would spill.
HAS_AVX512 = "+avx512f" in _CPU[2]

# --- A 32-float vector type; LLVM splits it into the registers the CPU has. ---

_VECTOR = ir.VectorType(ir.FloatType(), CHANNELS)
_INT32 = ir.IntType(32)
_intrinsic: Callable[[Any], Any] = intrinsic  # It supplies each one's first argument.


class _RowType(types.Type):  # type: ignore[misc]
    pass


_ROW = _RowType("Row")
register_model(_RowType)(lambda dmm, kind: models.PrimitiveModel(dmm, kind, _VECTOR))


def _define(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """Teach Numba a two-argument function on rows."""
    type_callable(function)(lambda _: lambda a, b: _ROW if a == b == _ROW else None)
    lower_builtin(function, _ROW, _ROW)(lambda _, b, __, args: emit(b, *args))


# "contract" allows fused multiply-add without reordering any sum.
_define(operator.add, lambda b, x, y: b.fadd(x, y, flags=["contract"]))
_define(operator.sub, lambda b, x, y: b.fsub(x, y, flags=["contract"]))
_define(operator.mul, lambda b, x, y: b.fmul(x, y, flags=["contract"]))
_define(max, lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Point at row args[1] of the C-contiguous array args[0], with no checks."""
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [args[1]])


@_intrinsic
def _load(_: Any, array: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return _ROW(array, types.intp), emit


@_intrinsic
def _store(_: Any, array: Any, row: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.void(array, types.intp, _ROW), emit


@_intrinsic
def _splat(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[0], _INT32(0))
        zeros = ir.VectorType(_INT32, CHANNELS)(None)
        return builder.shuffle_vector(first, first, zeros)

    return _ROW(types.float32), emit


# --- The kernel. A complex value is two adjacent rows of `work`: real, imaginary. ---


def _jit(**options: bool) -> Callable[[Function], Function]:
    # error_model="numpy" drops the division-by-zero checks.
    return cast(Callable[[Function], Function], njit(error_model="numpy", **options))


def _cached(function: Function) -> Function:
    """Keep the machine code in the user's cache, in a folder for each kind of CPU.

    Numba tells CPUs apart, but unlike nodes that fill one folder at once can mix up its files.
    """
    root = Path(config.CACHE_DIR or platformdirs.user_cache_path("seqwarrant") / "numba")
    shared, config.CACHE_DIR = config.CACHE_DIR, str(root / digests.of_value(_CPU)[:16])
    with suppress(RuntimeError):  # Nowhere is writable: compile in each process.
        cast(Any, function).enable_caching()
    config.CACHE_DIR = shared
    return function


@_jit(forceinline=True)
def _butterfly(work: Floats, a: int, b: int) -> tuple[Row, Row, Row, Row]:
    a_re, a_im = _load(work, a), _load(work, a + 1)
    b_re, b_im = _load(work, b), _load(work, b + 1)
    return a_re + b_re, a_im + b_im, a_re - b_re, a_im - b_im


@_jit(forceinline=True)
def _put(work: Floats, at: int, re: Row, im: Row, twiddle: complex) -> None:
    cos, sin = _splat(twiddle.real), _splat(twiddle.imag)
    _store(work, at, re * cos - im * sin)
    _store(work, at + 1, re * sin + im * cos)


@_jit()
def _fft(work: Floats, base: int, slots: Ints, twiddles: Complexes) -> None:
    """Radix-4 FFT in place. Item i is at base + slots[i]; output is bit-reversed."""
    size = span = len(slots)
    step = 1
    while span >= 4:
        quarter = span // 4
        for k in range(quarter):
            w1, w2 = twiddles[k * step], twiddles[2 * k * step]
            w3 = twiddles[3 * k * step]
            for group in range(step):
                i = k + group * span
                a, b = base + slots[i], base + slots[i + quarter]
                c, d = base + slots[i + 2 * quarter], base + slots[i + 3 * quarter]
                p_re, p_im, q_re, q_im = _butterfly(work, a, c)
                r_re, r_im, s_re, s_im = _butterfly(work, b, d)
                _store(work, a, p_re + r_re)
                _store(work, a + 1, p_im + r_im)
                _put(work, b, p_re - r_re, p_im - r_im, w2)
                _put(work, c, q_re + s_im, q_im - s_re, w1)
                _put(work, d, q_re - s_im, q_im + s_re, w3)
        span, step = quarter, step * 4
    if span == 2:  # 32 and 128 are not powers of four.
        for i in range(0, size, 2):
            a, b = base + slots[i], base + slots[i + 1]
            p_re, p_im, q_re, q_im = _butterfly(work, a, b)
            _store(work, a, p_re)
            _store(work, a + 1, p_im)
            _store(work, b, q_re)
            _store(work, b + 1, q_im)


@_jit(forceinline=True)
def _accumulate(
    total: tuple[Row, Row], x_re: float, x_im: float, w_re: Row, w_im: Row
) -> tuple[Row, Row]:
    re, im = _splat(x_re), _splat(x_im)
    return total[0] + re * w_re - im * w_im, total[1] + re * w_im + im * w_re


@_jit(forceinline=True)
def _mix(
    work: Floats, re: int, im: int, stride: int, count: int, spectrum: Floats, at: int
) -> None:
    """Multiply `count` complex rows by one frequency's 32x32 matrix, in place."""
    zero = (_splat(0.0), _splat(0.0))
    while HAS_AVX512 and count >= 4:
        a = b = c = d = zero
        s1, s2, s3 = stride, 2 * stride, 3 * stride
        for j in range(CHANNELS):
            w_re, w_im = _load(spectrum, at + 2 * j), _load(spectrum, at + 2 * j + 1)
            a = _accumulate(a, work[re, j], work[im, j], w_re, w_im)
            b = _accumulate(b, work[re + s1, j], work[im + s1, j], w_re, w_im)
            c = _accumulate(c, work[re + s2, j], work[im + s2, j], w_re, w_im)
            d = _accumulate(d, work[re + s3, j], work[im + s3, j], w_re, w_im)
        for total in (a, b, c, d):
            _store(work, re, total[0])
            _store(work, im, total[1])
            re, im, count = re + stride, im + stride, count - 1
    for _ in range(count):
        a = zero
        for j in range(CHANNELS):
            w_re, w_im = _load(spectrum, at + 2 * j), _load(spectrum, at + 2 * j + 1)
            a = _accumulate(a, work[re, j], work[im, j], w_re, w_im)
        _store(work, re, a[0])
        _store(work, im, a[1])
        re, im = re + stride, im + stride


@_cached
@_jit(nogil=True)
def convolve(
    x: Floats,
    out: Floats,
    residual: Floats,
    work: Floats,
    spectrum: Floats,
    affine: Floats,
    width: int,
    dilation: int,
    natural: Ints,
    shuffled: Ints,
    twiddles: Complexes,
) -> None:
    """out = conv(relu(x * scale + shift)) + bias + residual, without padding or any check.

    x is (positions, 32); out is shorter by (width - 1) * dilation; residual is like out, or empty;
    affine's rows are scale, shift and bias. A segment is `size` positions of one dilation phase,
    and yields `hop` outputs. The weights are real, so two segments share a transform as its real
    and imaginary parts, and never mix.
    """
    size = len(natural)
    hop = size - width + 1
    segments = -(-len(out) // (hop * dilation)) * dilation
    stride = 2 * size + 1  # Odd, so that transforms fall in different cache sets.
    scale, shift, bias = _load(affine, 0), _load(affine, 1), _load(affine, 2)
    zero = _splat(0.0)

    for first in range(0, segments, 2 * TILE):
        count = min(TILE, (segments - first + 1) // 2)
        # Activate and transform together, while the segment is in the L1 cache.
        for t in range(count):
            for part in range(2):
                block, phase = divmod(first + 2 * t + part, dilation)
                for i in range(size):
                    at = (block * hop + i) * dilation + phase
                    value = zero
                    if at < len(x):
                        value = max(_load(x, at) * scale + shift, zero)
                    _store(work, t * stride + 2 * i + part, value)
            _fft(work, t * stride, natural, twiddles)

        for k in range(size // 2 + 1):
            at = 2 * CHANNELS * k
            # Frequency -k needs the conjugate matrix. Swapping the real and
            # imaginary rows has that effect, so only half the spectrum is stored.
            for mirror in range(2 if 0 < k < size // 2 else 1):
                row = shuffled[size - k if mirror else k]
                _mix(work, row + mirror, row + 1 - mirror, stride, count, spectrum, at)

        for t in range(count):
            # A second forward FFT is the inverse, read backwards.
            _fft(work, t * stride, shuffled, twiddles)
            for part in range(2):
                block, phase = divmod(first + 2 * t + part, dilation)
                for i in range(hop):
                    at = (block * hop + i) * dilation + phase
                    if at >= len(out):
                        break
                    backwards = size - i if i else 0
                    value = _load(work, t * stride + 2 * backwards + part) + bias
                    if len(residual):
                        value = value + _load(residual, at)
                    _store(out, at, value)
