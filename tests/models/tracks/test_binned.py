import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from seqwarrant.genome.genes import SCHEMA
from seqwarrant.models.adapter import adapter_for
from seqwarrant.models.tracks.bins import exon_bins, rebinned
from seqwarrant.registry import downloads, weights
from seqwarrant.registry.cards import model_card
from seqwarrant.registry.routing import Need, route
from tests.builders.tracks import variables


@pytest.mark.parametrize("model", ["enformer", "borzoi"])
def test_a_shrunk_model_scores_as_its_library_does(model, tmp_path):
    command = [sys.executable, Path(__file__).with_name("in_library.py"), model, tmp_path]
    done = subprocess.run(command, env=variables(model), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


def test_an_exon_takes_every_bin_that_it_touches():
    touched = exon_bins([1, 95, 120, 141, 500], [50, 101, 121, 150, 600], 101, 10, 6)
    assert touched.tolist() == [True, True, True, False, True, False]


@pytest.mark.parametrize(
    ("shift", "wanted"),
    [(0, [4, 8, 12, 16]), (-4, [4, 4, 4, 12]), (-8, [4, 4, 0, 4]), (2, [4, 14, 14, 58])],
)
def test_an_indels_coverage_moves_back_to_the_references_bins(shift, wanted):
    alt = np.array([[4], [8], [12], [16]], np.float32)
    found = rebinned(alt, np.full_like(alt, 100), kept=6, shift=shift, step=4)
    assert found[:, 0].tolist() == wanted


def test_borzoi_plans_each_gene_in_view_and_pays_for_an_allele_once():
    exons = [
        ("chr1", "A", 101_696),
        ("chr1", "B", 298_303),
        ("chr1", "C", 298_304),
        ("chr2", "D", 200_000),
    ]
    genes = pl.DataFrame(
        [
            {"chrom": chrom, "gene_id": name, "all_exon_starts": [at], "all_exon_ends": [at]}
            for chrom, name, at in exons
        ],
        SCHEMA,
    )
    alleles = pl.DataFrame({"chrom": "chr1", "pos": [200_000, 900_000], "ref": "A", "alt": "C"})
    plan = adapter_for(model_card("borzoi"), {"tissue": "liver"}, genes).plan(alleles)
    assert plan.select("gene_id", "status", pl.col("cost") > 0).rows() == [
        ("A", None, True),
        ("B", None, False),
        (None, "no gene", False),
    ]


@pytest.mark.parametrize(("model", "name"), [(None, "borzoi"), ("Enformer", "enformer")])
def test_expression_is_routed_by_tissue(model, name):
    chosen = route(Need(task="expression", tissue="cardiac", model=model), {})
    assert (chosen.card.name, chosen.parameters) == (name, {"tissue": "heart"})


def test_enformers_table_is_fetched_with_its_weights(tmp_path, monkeypatch):
    def from_hub(repository, name, revision, cache_dir):
        (snapshot := cache_dir / ("a" * 40)).mkdir(parents=True, exist_ok=True)
        (snapshot / name).write_text(repository)
        return snapshot / name

    monkeypatch.setenv("SEQWARRANT_HOME", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", from_hub)
    monkeypatch.setattr(downloads, "download", lambda url, path, sha256: path.write_text(url))
    folder = weights.fetch(model_card("enformer"))
    assert (folder / "pytorch_model.bin").read_text() == "EleutherAI/enformer-official-rough"
    assert "/calico/basenji/" in (folder / "targets_human.txt").read_text()
