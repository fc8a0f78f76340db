"""With the real weights, against openspliceai 0.0.7."""

import numpy as np
import polars as pl
import pytest
import torch

from seqwarrant.models.splicing import CONTEXT
from seqwarrant.models.splicing.cones import Window
from seqwarrant.models.splicing.cpu import CpuEngine
from seqwarrant.models.splicing.edits import Edit
from seqwarrant.models.splicing.gpu import TorchEngine
from seqwarrant.models.splicing.network import load_ensemble
from tests.builders.splicing import info_values, random_bases, score_in_reference, write_variants


def test_scores_equal_openspliceais(data, openspliceai, tmp_path):
    folder, out = data / "splicing", tmp_path / "out.parquet"
    score_in_reference(data, "openspliceai", openspliceai, folder / "openspliceai.in.vcf", out)
    ours = pl.read_parquet(out).filter(pl.col("metric") != "score")
    entries = [
        (pos, *entry.split("|"))
        for pos, value in info_values(folder / "openspliceai.out.vcf", "OpenSpliceAI").items()
        for entry in value.split(",")
        if "|.|" not in entry  # It gives dots for an MNV.
    ]
    assert len(entries) == 24
    for pos, alt, gene, *numbers in entries:
        found = ours.filter(pos=pos, alt=alt, gene=gene)
        values, offsets = np.array(numbers, float).reshape(2, 4)
        assert found["value"].to_list() == pytest.approx(values, abs=1e-5)
        assert (found["offset"].to_numpy() == offsets)[values > 1e-5].all()


def test_the_info_field_is_openspliceais(data, openspliceai, tmp_path):
    variants = write_variants(tmp_path / "in.vcf", [("chr19", 1399588, "T", "C")])
    score_in_reference(data, "openspliceai", openspliceai, variants, tmp_path / "out.vcf")
    found = info_values(tmp_path / "out.vcf", "OpenSpliceAI")
    assert found == {1399588: "C|GAMT|0.97|0.54|0.00|0.00|-1|-2|-17|-2"}


def test_torch_equals_numba_with_a_leaky_relu_and_with_two_classes(openspliceai, pangolin):
    torch.set_num_threads(1)
    edit = Edit(CONTEXT + 50, 3, "AGGTAAGT", range(CONTEXT, CONTEXT + 105))
    windows = [Window(random_bases(2 * CONTEXT + 100), [edit])]
    for weights in (openspliceai, pangolin / "brain"):
        ensemble = load_ensemble(weights)[:1]
        (expected,) = CpuEngine(ensemble).predict(windows)
        (found,) = TorchEngine(ensemble, "cpu").predict(windows)
        np.testing.assert_allclose(np.vstack(found), np.vstack(expected), 1e-3, 1e-8)
