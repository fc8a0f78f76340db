"""Exact predictions for edited sequences, recomputing only what each edit changes.

The edits of one sequence share a pass over it. At each layer an edit has a cone: the rows that it
has reached, and that can still reach a scored position. Every other row is the reference's,
shifted for an indel. This module decides which rows those are; a Layer does the arithmetic.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seqwarrant.models.splicing import CONTEXT, Floats
from seqwarrant.models.splicing.edits import Edit
from seqwarrant.models.splicing.layer import Layer
from seqwarrant.models.splicing.network import Network

_CODES = np.zeros(256, np.uint8)  # Anything else is N.
_CODES[list(b"ACGT")] = 1, 2, 3, 4


def _encode(bases: str) -> NDArray[np.uint8]:
    return _CODES[np.frombuffer(bases.encode(), np.uint8)]


@dataclass(frozen=True)
class _Span:
    """One layer's values at consecutive positions."""

    start: int
    rows: Floats

    @property
    def stop(self) -> int:
        return self.start + len(self.rows)

    def between(self, start: int, stop: int) -> Floats:
        return self.rows[start - self.start : stop - self.start]


@dataclass(frozen=True)
class _Activations:
    """One layer's output: the whole reference, and each edit's cone."""

    reference: _Span
    cones: dict[Edit, _Span]
    context: int  # The reach of the layers still to come.

    def edited(self, edit: Edit, start: int, stop: int) -> list[Floats]:
        """Rows of the edited sequence, in pieces: the cone, with the reference around it."""
        cone = self.cones[edit]
        left, right = min(max(cone.start, start), stop), max(min(cone.stop, stop), start)
        pieces = (
            self.reference.between(start, left),
            cone.between(left, right),
            self.reference.between(right - edit.shift, stop - edit.shift),
        )
        return [piece for piece in pieces if len(piece)]


def _advance(layer: Layer, x: _Activations, residual: _Activations | None = None) -> _Activations:
    """Apply one layer to every edit in turn, while its weights are in the cache."""
    reach, context = layer.reach, x.context - layer.reach
    start, stop = x.reference.start + reach, x.reference.stop - reach
    added = [residual.reference.between(start, stop)] if residual else []
    reference = _Span(start, layer([x.reference.rows], added))
    cones = {}
    for edit, cone in x.cones.items():
        start = max(cone.start - reach, edit.scored.start - context)
        stop = min(cone.stop + reach, edit.scored.stop + context)
        added = residual.edited(edit, start, stop) if residual else []
        cones[edit] = _Span(start, layer(x.edited(edit, start - reach, stop + reach), added))
    return _Activations(reference, cones, context)


def _logits(network: Network, bases: str, edits: Sequence[Edit]) -> list[Floats]:
    """For the reference, and then for each edit."""
    codes = _encode(bases)
    x = _Activations(
        _Span(0, network.embedding[codes]),
        {edit: _Span(edit.start, network.embedding[_encode(edit.inserted)]) for edit in edits},
        CONTEXT,
    )
    logits = [network.base_logits[codes[CONTEXT:-CONTEXT]]]
    for edit in edits:
        scored = edit.applied(bases)[edit.scored.start : edit.scored.stop]
        logits.append(network.base_logits[_encode(scored)])
    for stage in network.stages:
        for first, second in stage.blocks:
            x = _advance(second, _advance(first, x), residual=x)
        logits[0] += x.reference.between(CONTEXT, len(bases) - CONTEXT) @ stage.to_logits
        for total, edit in zip(logits[1:], edits, strict=True):
            rows = np.concatenate(x.edited(edit, edit.scored.start, edit.scored.stop))
            total += rows @ stage.to_logits
    return logits


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    probabilities: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return probabilities


def predict(
    ensemble: Sequence[Network], bases: str, edits: Sequence[Edit]
) -> tuple[Floats, list[Floats]]:
    """The members' mean probabilities, as (positions, (neither, acceptor, donor)).

    They are for bases[CONTEXT:-CONTEXT], and for each edit's scored range. `bases` is in upper
    case, and reads in the transcript's direction.
    """
    for edit in edits:
        start, stop = edit.scored.start, edit.scored.stop
        if not CONTEXT <= start < stop <= len(bases) + edit.shift - CONTEXT:
            raise ValueError(f"{edit} needs {CONTEXT} bases around its scored range")
        if not start - CONTEXT < edit.start < stop + CONTEXT:
            raise ValueError(f"{edit} cannot affect its scored range")
    members = [_logits(network, bases, edits) for network in ensemble]
    reference, *edited = (_softmax(np.array(z)).mean(axis=0) for z in zip(*members, strict=True))
    return reference, edited
