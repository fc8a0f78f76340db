import random

import numpy as np
import pytest
import torch

from seqwarrant.models.splicing import CONTEXT
from seqwarrant.models.splicing.cones import predict
from seqwarrant.models.splicing.edits import Edit, reverse_complement
from seqwarrant.models.splicing.layer import Layer
from seqwarrant.models.splicing.network import load_ensemble
from tests.builders.splicing import STAGES, plain_forward, random_bases, write_random_weights

BASES = "N" * 4000 + random_bases(2 * CONTEXT - 3000)


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("weights")
    return write_random_weights(folder), load_ensemble(folder)


def random_edit(seed):
    rng = random.Random(seed)
    deleted, inserted = rng.choice([1, 1, 2, 7, 150]), rng.choice([1, 1, 2, 30, 200])
    last = len(BASES) + inserted - deleted - CONTEXT
    scored = range(*sorted(rng.sample(range(CONTEXT, last + 1), 2)))
    start = rng.randrange(CONTEXT - 300, len(BASES) - CONTEXT + 100)
    return Edit(start, deleted, random_bases(inserted, seed), scored)


def test_random_edits_equal_a_plain_pass_over_each_edited_sequence(network):
    tensors, ensemble = network
    edits = [random_edit(seed) for seed in range(12)]
    reference, edited = predict(ensemble, BASES, edits)
    np.testing.assert_allclose(reference, plain_forward(tensors, BASES), atol=1e-5)
    assert reference.std(axis=0).min() > 0.01  # The network is not too flat to tell.
    for edit, found in zip(edits, edited, strict=True):
        seen = edit.applied(BASES)[edit.scored.start - CONTEXT : edit.scored.stop + CONTEXT]
        np.testing.assert_allclose(found, plain_forward(tensors, seen), atol=1e-5)


def test_an_edit_without_its_context_is_refused(network):
    with pytest.raises(ValueError, match="needs 5000 bases"):
        predict(network[1], BASES, [Edit(CONTEXT, 1, "A", range(CONTEXT - 1, CONTEXT + 1))])


@pytest.mark.parametrize("seed", range(5))
def test_an_edit_on_the_other_strand_scores_the_same_bases(seed):
    edit = random_edit(seed)
    other = edit.on_other_strand(len(BASES))
    forward, backward = edit.applied(BASES), other.applied(reverse_complement(BASES))
    assert backward == reverse_complement(forward)
    assert backward[other.scored.start : other.scored.stop] == reverse_complement(
        forward[edit.scored.start : edit.scored.stop]
    )


@pytest.mark.parametrize(("width", "dilation"), STAGES)
@pytest.mark.parametrize("outputs", [1, 23, 777, 8000])
def test_a_layer_equals_a_direct_convolution(width, dilation, outputs):
    rng = np.random.default_rng(0)
    kernel = rng.normal(0, (width * 32) ** -0.5, (width, 32, 32))
    scale, shift, bias = affine = rng.standard_normal((3, 32))
    x = rng.standard_normal((outputs + (width - 1) * dilation, 32), np.float32)
    active = np.maximum(x * scale + shift, 0)
    taps = sum(active[tap * dilation :][:outputs] @ kernel[tap] for tap in range(width))
    found = Layer(kernel, affine, dilation)([x[:5], x[5:]], [x[:outputs]])
    np.testing.assert_allclose(found, taps + bias + x[:outputs], atol=1e-5)


@pytest.mark.parametrize(
    "rows", [np.zeros((10, 32), "f4"), np.zeros((20, 32), "f8"), np.zeros((20, 16), "f4")]
)
def test_a_layer_refuses_rows_that_the_kernel_would_misread(rows):
    with pytest.raises(ValueError, match="does not fit"):
        Layer(np.zeros((11, 32, 32)), np.zeros((3, 32)), 1)([rows])
