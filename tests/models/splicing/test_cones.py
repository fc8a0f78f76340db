import random
import sys

import numpy as np
import pytest
import torch

from seqwarrant.genome.alleles import reverse_complement
from seqwarrant.models.splicing import CONTEXT
from seqwarrant.models.splicing.cones import Window, plan, row_numbers
from seqwarrant.models.splicing.cpu import CpuEngine
from seqwarrant.models.splicing.edits import Edit
from seqwarrant.models.splicing.engines import load_engine
from seqwarrant.models.splicing.gpu import TorchEngine
from seqwarrant.models.splicing.network import load_ensemble
from seqwarrant.spec.errors import UserError
from tests.builders.splicing import plain_forward, random_bases, write_random_weights

BASES = "N" * 4000 + random_bases(2 * CONTEXT - 3000)


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("weights")
    return write_random_weights(folder, members=2), load_ensemble(folder)


def random_edit(seed):
    rng = random.Random(seed)
    deleted, inserted = rng.choice([1, 1, 2, 7, 150]), rng.choice([1, 1, 2, 30, 200])
    first, last = sorted(rng.sample(range(CONTEXT, len(BASES) - CONTEXT + 1 - deleted), 2))
    start = rng.randrange(CONTEXT - 300, len(BASES) - CONTEXT + 100)
    return Edit(start, deleted, random_bases(inserted, seed), range(first, last + inserted))


WINDOWS = [
    Window(BASES, [random_edit(seed) for seed in range(3)]),
    Window(BASES[::-1], [random_edit(3)]),
]


def assert_equal_pairs(found, expected):
    assert [len(side) for pair in found for side in pair] == [
        len(side) for pair in expected for side in pair
    ]
    found, expected = (np.vstack([np.vstack(pair) for pair in each]) for each in (found, expected))
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_random_edits_equal_a_plain_pass_over_each_edited_sequence(network):
    members, ensemble = network

    def plain(bases, start, stop):
        seen = bases[start - CONTEXT : stop + CONTEXT]
        return np.mean([plain_forward(tensors, seen) for tensors in members], axis=0)

    edits = [random_edit(seed) for seed in range(12)]
    reference = plain(BASES, CONTEXT, len(BASES) - CONTEXT)
    assert reference.std(axis=0).min() > 0.01  # The network is not too flat to tell.
    expected = [
        (
            reference[edit.scored.start - CONTEXT : edit.scored.stop - edit.shift - CONTEXT],
            plain(edit.applied(BASES), edit.scored.start, edit.scored.stop),
        )
        for edit in edits
    ]
    assert_equal_pairs(CpuEngine(ensemble).predict([Window(BASES, edits)]), expected)


def test_torch_equals_numba(network):
    expected = CpuEngine(network[1]).predict(WINDOWS)
    assert_equal_pairs(TorchEngine(network[1], "cpu").predict(WINDOWS), expected)


def short_of_memory(ensemble, room):
    class Small(TorchEngine):
        def _run(self, planned):
            if planned.scored.shape[-1] // 2 > room:
                raise torch.OutOfMemoryError
            return super()._run(planned)

    return Small(ensemble, "cpu")


def test_a_batch_is_halved_until_it_fits_in_memory(network):
    ensemble = network[1][:1]
    expected = CpuEngine(ensemble).predict(WINDOWS)
    assert_equal_pairs(short_of_memory(ensemble, 1).predict(WINDOWS), expected)
    with pytest.raises(UserError, match="too little free memory"):
        short_of_memory(ensemble, 0).predict(WINDOWS)


def test_a_plan_reads_only_rows_that_exist(network):
    """The kernel checks nothing."""
    far = [Edit(at, 3, "A", range(CONTEXT, CONTEXT + 1)) for at in (1, 2 * CONTEXT)]
    windows = [Window(BASES, [*far, *map(random_edit, range(50))]), *WINDOWS]
    planned = plan(windows, [layer.reach for layer in network[1][0].layers])
    for levels in (planned.inputs, planned.residuals, planned.scored):
        for reads, size in zip(levels, planned.sizes, strict=False):
            rows = row_numbers(reads)
            assert 0 <= rows.min() <= rows.max() < size


def test_an_edit_without_its_context_is_refused():
    edit = Edit(CONTEXT, 1, "A", range(CONTEXT - 1, CONTEXT + 1))
    with pytest.raises(ValueError, match="needs 5000 bases"):
        plan([Window(BASES, [edit])], [CONTEXT])


def test_a_missing_gpu_or_torch_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(UserError, match="finds no GPU"):
        load_engine(tmp_path, "cuda")
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(UserError, match="needs torch"):
        load_engine(tmp_path, "cuda")


@pytest.mark.parametrize("seed", range(5))
def test_an_edit_on_the_other_strand_scores_the_same_bases(seed):
    edit = random_edit(seed)
    other = edit.on_other_strand(len(BASES))
    forward, backward = edit.applied(BASES), other.applied(reverse_complement(BASES))
    assert backward == reverse_complement(forward)
    assert backward[other.scored.start : other.scored.stop] == reverse_complement(
        forward[edit.scored.start : edit.scored.stop]
    )
