"""A dilated 32-to-32 channel convolution by overlap-save FFT, compiled by Numba.

All compiled code is in this one file, because Numba's cache notices a change to no other.
"""

import operator
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import config, njit, types
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from seqwarrant.models.splicing import CHANNELS, Floats, Ints
from seqwarrant.storage import digests
from seqwarrant.storage.locations import cache

Complexes = NDArray[np.complex64]
Row = Any  # All channels of one position, in registers. Compiled code only.
Three = tuple[Row, Row, Row]
Run = tuple[int, int, int, int, int, int]  # One column of a plan's Reads.
Function = TypeVar("Function", bound=Callable[..., Any])

TILE = 8  # Transforms in flight: they and the layer's spectrum share the L2 cache.

_CPU = cpu_target.target_context.codegen().magic_tuple()  # Platform, model, features.
# Four products at once keep 24 AVX-512 registers busy; narrower CPUs would spill.
HAS_AVX512 = "+avx512f" in _CPU[2]

# --- A 32-float vector type; LLVM splits it into the registers the CPU has. ---

_VECTOR = ir.VectorType(ir.FloatType(), CHANNELS)
_INT32 = ir.IntType(32)
_BYTES = ir.IntType(8).as_pointer()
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
def _channel(_: Any, array: Any, row: Any, channel: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = _address(context, builder, signature, args)
        first = builder.bitcast(start, ir.FloatType().as_pointer())
        return builder.load(builder.gep(first, [args[2]]))

    return types.float32(array, types.intp, types.intp), emit


@_intrinsic
def _prefetch(_: Any, array: Any, row: Any) -> Any:
    """Ask for both cache lines of a row. It need not exist."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = builder.bitcast(_address(context, builder, signature, args), _BYTES)
        kind = ir.FunctionType(ir.VoidType(), [_BYTES, _INT32, _INT32, _INT32])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        for offset in (0, 64):
            line = builder.gep(start, [_INT32(offset)])
            builder.call(prefetch, [line, _INT32(0), _INT32(2), _INT32(1)])  # To read, into L2.

    return types.void(array, types.intp), emit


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
    root = Path(config.CACHE_DIR or cache() / "numba")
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
def _set(work: Floats, at: int, re: Row, im: Row) -> None:
    _store(work, at, re)
    _store(work, at + 1, im)


@_jit(forceinline=True)
def _put(work: Floats, at: int, re: Row, im: Row, twiddle: complex) -> None:
    cos, sin = _splat(twiddle.real), _splat(twiddle.imag)
    _set(work, at, re * cos - im * sin, re * sin + im * cos)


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
                _set(work, a, p_re + r_re, p_im + r_im)
                if k == 0:  # Nearly half of all butterflies, whose twiddles are 1.
                    _set(work, b, p_re - r_re, p_im - r_im)
                    _set(work, c, q_re + s_im, q_im - s_re)
                    _set(work, d, q_re - s_im, q_im + s_re)
                    continue
                _put(work, b, p_re - r_re, p_im - r_im, w2)
                _put(work, c, q_re + s_im, q_im - s_re, w1)
                _put(work, d, q_re - s_im, q_im + s_re, w3)
        span, step = quarter, step * 4
    if span == 2:  # 128 is not a power of four.
        for i in range(0, size, 2):
            a, b = base + slots[i], base + slots[i + 1]
            p_re, p_im, q_re, q_im = _butterfly(work, a, b)
            _set(work, a, p_re, p_im)
            _set(work, b, q_re, q_im)


@_jit(forceinline=True)
def _accumulate(total: Three, work: Floats, re: int, im: int, both: int, j: int, w: Three) -> Three:
    return (
        total[0] + _splat(_channel(work, re, j)) * w[0],
        total[1] + _splat(_channel(work, im, j)) * w[1],
        total[2] + _splat(_channel(work, both, j)) * w[2],
    )


@_jit(forceinline=True)
def _weights(spectrum: Floats, at: int) -> Three:
    re, im = _load(spectrum, at), _load(spectrum, at + 1)
    return re, im, re + im


@_jit(forceinline=True)
def _finish(work: Floats, re: int, im: int, total: Three) -> None:
    _store(work, re, total[0] - total[1])
    _store(work, im, total[2] - total[0] - total[1])


@_jit(forceinline=True)
def _mix(
    work: Floats, re: int, im: int, stride: int, count: int, spectrum: Floats, at: int
) -> None:
    """Multiply `count` complex rows by one frequency's 32x32 matrix, in place.

    Three real products make a complex one: of the real parts, the imaginary parts, and their sums.
    """
    both = len(work) - TILE
    for t in range(count):
        _store(work, both + t, _load(work, re + t * stride) + _load(work, im + t * stride))
    zero = (_splat(0.0), _splat(0.0), _splat(0.0))
    # A frequency and its mirror image each fetch half of the next matrix.
    ahead = at + (2 if re < im else 3) * CHANNELS
    while HAS_AVX512 and count >= 4:
        a = b = c = d = zero
        for j in range(CHANNELS):
            w = _weights(spectrum, at + 2 * j)
            _prefetch(spectrum, ahead + j)
            a = _accumulate(a, work, re, im, both, j, w)
            b = _accumulate(b, work, re + stride, im + stride, both + 1, j, w)
            c = _accumulate(c, work, re + 2 * stride, im + 2 * stride, both + 2, j, w)
            d = _accumulate(d, work, re + 3 * stride, im + 3 * stride, both + 3, j, w)
        _finish(work, re, im, a)
        _finish(work, re + stride, im + stride, b)
        _finish(work, re + 2 * stride, im + 2 * stride, c)
        _finish(work, re + 3 * stride, im + 3 * stride, d)
        re, im, both, count = re + 4 * stride, im + 4 * stride, both + 4, count - 4
    for t in range(count):
        a = zero
        for j in range(CHANNELS):
            a = _accumulate(a, work, re, im, both + t, j, _weights(spectrum, at + 2 * j))
        _finish(work, re, im, a)
        re, im = re + stride, im + stride


@_jit(forceinline=True)
def _run(reads: Ints, run: int) -> Run:
    return reads[0, run], reads[1, run], reads[2, run], reads[3, run], reads[4, run], reads[5, run]


@_jit(forceinline=True)
def _row(run: Run, at: int) -> int:
    _, enter, leave, before, inside, after = run
    return at + (before if at < enter else inside if at < leave else after)


@_jit()
def _segments(inputs: Ints, halo: int, hop: int, dilation: int) -> list[tuple[int, int, int]]:
    """Each one's run, its start in that run, and where the run's outputs go."""
    found, target = [], 0
    for run in range(inputs.shape[1]):
        outputs = inputs[0, run] - halo
        for block in range(0, outputs, hop * dilation):
            for start in range(block, min(block + dilation, outputs)):
                found.append((run, start, target))
        target += outputs
    if len(found) % 2:  # A transform takes two, so the last is done twice.
        found.append(found[-1])
    return found


@_cached
@_jit(nogil=True)
def convolve(
    x: Floats,
    inputs: Ints,
    residual: Floats,
    added: Ints,
    out: Floats,
    work: Floats,
    spectrum: Floats,
    affine: Floats,
    leak: float,
    width: int,
    dilation: int,
    natural: Ints,
    shuffled: Ints,
    twiddles: Complexes,
) -> None:
    """out = conv(leaky_relu(x * scale + shift)) + bias + residual, for every run, with no check.

    `inputs` and `added` are a plan's Reads of x and of residual; `added` may have no runs. A
    segment is `size` rows of one dilation phase of a run, and yields `hop` outputs. The weights
    are real, so two segments share a transform as its real and imaginary parts, and never mix.
    """
    size, halo = len(natural), (width - 1) * dilation
    hop = size - width + 1
    segments = _segments(inputs, halo, hop, dilation)
    stride = 2 * size + 1  # Odd, so that transforms fall in different cache sets.
    scale, shift, bias = _load(affine, 0), _load(affine, 1), _load(affine, 2)
    zero, slope = _splat(0.0), _splat(leak)
    ahead = 2 if dilation > 1 else 2 * hop  # To the rows of the next transform.

    for first in range(0, len(segments), 2 * TILE):
        count = min(TILE, (len(segments) - first) // 2)
        # Activate and transform together, while the segment is in the L1 cache.
        for t in range(count):
            for part in range(2):
                run, start, _ = segments[first + 2 * t + part]
                source = _run(inputs, run)
                for i in range(size):
                    at, value = start + i * dilation, zero
                    if at < source[0]:
                        row = _row(source, at)
                        _prefetch(x, row + ahead)
                        value = _load(x, row) * scale + shift
                        value = max(value, value * slope)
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
                run, start, target = segments[first + 2 * t + part]
                source = _run(added if added.size else inputs, run)
                for i in range(min(hop, -((start + halo - inputs[0, run]) // dilation))):
                    at, backwards = start + i * dilation, -i & (size - 1)
                    value = _load(work, t * stride + 2 * backwards + part) + bias
                    if added.size:
                        row = _row(source, at)
                        _prefetch(residual, row + ahead)
                        value = value + _load(residual, row)
                    _prefetch(out, target + at + ahead)
                    _store(out, target + at, value)
