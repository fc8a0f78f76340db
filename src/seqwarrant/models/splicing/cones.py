"""Which rows each layer must compute, for exact predictions of edited sequences.

The edits of one sequence share a pass over it. At each layer an edit has a cone: the rows that it
has reached, and that can still reach a scored position. Every other row is the reference's,
shifted for an indel. A layer's output is one array of runs: each reference, and each cone. This
module plans where every run finds its input. A backend does the arithmetic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from seqwarrant.models.splicing import CONTEXT, Floats, Ints
from seqwarrant.models.splicing.edits import Edit

# Where runs lie in a layer's output: six rows, with a column for each run. Row i of a run's
# `length` is at i + `before` while i < `enter`, at i + `inside` while i < `leave`, and then at
# i + `after`. In order: length, enter, leave, before, inside, after.
Reads = Ints

_CODES = np.zeros(256, np.uint8)  # Anything else is N.
_CODES[list(b"ACGT")] = 1, 2, 3, 4


class Window(NamedTuple):
    bases: str  # In upper case, reading in the transcript's direction.
    edits: Sequence[Edit]


class Pair(NamedTuple):
    """An edit's mean probabilities, each as (positions, classes). Class 0 is no site."""

    ref: Floats
    alt: Floats


class Engine(Protocol):
    batch: int  # How many edits it likes to be given at once.

    def predict(self, windows: Sequence[Window]) -> list[Pair]:
        """One for each edit of each window. Any thread may call it."""


@dataclass(frozen=True)
class Plan:
    """Level 0 is the bases, and level n is the output of the nth layer."""

    codes: NDArray[np.uint8]  # Level 0, with 0 to 4 for N, A, C, G and T.
    sizes: Ints  # How many rows each level has.
    inputs: Reads  # [n]: what the next layer reads from level n.
    residuals: Reads  # [n]: the rows of level n that are added to level n + 2.
    scored: Reads  # [n]: the scored rows of level n. Each edit has two runs, as in a Pair.

    def pairs(self, probabilities: Floats) -> list[Pair]:
        """Share out the scored rows."""
        runs = np.split(probabilities, self.scored[0, 0, :-1].cumsum())
        return list(map(Pair, runs[::2], runs[1::2]))


def row_numbers(reads: Reads) -> Ints:
    """Every run's rows in turn."""
    lengths, offsets = pieces(reads)
    numbers: Ints = np.repeat(offsets, lengths) + np.arange(lengths.sum())
    return numbers


def pieces(reads: Reads) -> tuple[Ints, Ints]:
    """With the runs laid end to end: each piece's length, and what to add to its rows' places."""
    length, enter, leave = reads[:3]
    lengths = np.stack([enter, leave - enter, length - leave], axis=1)
    return lengths.ravel(), (reads[3:] - (length.cumsum() - length)).T.ravel()


def _check(edit: Edit, bases: str) -> None:
    start, stop = edit.scored.start, edit.scored.stop
    if not CONTEXT <= start < min(stop, stop - edit.shift) or (
        stop - edit.shift > len(bases) - CONTEXT
    ):
        raise ValueError(f"{edit} needs {CONTEXT} bases around its scored range")
    if not start - CONTEXT < edit.start < stop + CONTEXT:
        raise ValueError(f"{edit} cannot affect its scored range")


def plan(windows: Sequence[Window], reaches: Sequence[int]) -> Plan:
    """`reaches` holds what each layer's outputs see on each side."""
    runs: list[tuple[Edit, int]] = []  # With the number of the reference's run.
    for bases, edits in windows:
        for edit in edits:
            _check(edit, bases)
        # A reference is an edit that replaces everything, so its cone is the whole pass.
        whole, number = Edit(0, len(bases), bases, range(CONTEXT, len(bases) - CONTEXT)), len(runs)
        runs += [(edit, number) for edit in (whole, *edits)]
    at, inserted, shift, first, last, reference = np.array(
        [(e.start, len(e.inserted), e.shift, e.scored.start, e.scored.stop, n) for e, n in runs]
    ).T

    # These are (levels, runs), in each edited sequence's own positions.
    reach = np.array(reaches)[:, None]
    reached = np.cumsum([0, *reaches])[:, None]
    starts = np.maximum(at - reached, first - (CONTEXT - reached))
    stops = np.minimum(at + inserted + reached, last + (CONTEXT - reached))
    origins = (stops - starts).cumsum(axis=1) - stops  # A position's row, less that position.

    def reads(levels: slice, run: Ints, start: Ints, stop: Ints) -> Reads:
        length, around = stop - start, origins[levels, reference[run]] + start
        enter, leave = ((edge[levels, run] - start).clip(0, length) for edge in (starts, stops))
        rows = length, enter, leave, around, origins[levels, run] + start, around - shift[run]
        return np.ascontiguousarray(np.stack(np.broadcast_arrays(*rows), axis=1))

    every = np.arange(len(runs))
    edited = every[reference != every]
    pairs = np.stack([reference[edited], edited], axis=1).ravel()
    ends = np.stack([(last - shift)[edited], last[edited]], axis=1).ravel()
    text = "".join(
        edit.inserted[start - edit.start : stop - edit.start]
        for (edit, _), start, stop in zip(runs, starts[0], stops[0], strict=True)
    )
    return Plan(
        _CODES[np.frombuffer(text.encode(), np.uint8)],
        (stops - starts).sum(axis=1),
        reads(slice(-1), every, starts[1:] - reach, stops[1:] + reach),
        reads(slice(-2), every, starts[2:], stops[2:]),
        reads(slice(None), pairs, first[edited].repeat(2), ends),
    )
