"""With the real weights, against Pangolin's own program."""

import numpy as np
import polars as pl
import pytest

from seqwarrant.models.splicing.cpu import CpuEngine
from tests.builders.splicing import info_values, score_in_reference, write_variants

TISSUES = ("heart", "liver", "brain", "testis")
DONOR_LOST = ("chr19", 1220506, "T", "G")


@pytest.fixture(scope="module")
def score(data, pangolin, tmp_path_factory):
    def run(rows, out="out.vcf", **parameters):
        folder = tmp_path_factory.mktemp("pangolin")
        variants = write_variants(folder / "in.vcf", rows)
        score_in_reference(data, "pangolin", pangolin, variants, folder / out, **parameters)
        return folder / out, pl.read_parquet(folder / "raw.parquet")

    return run


@pytest.fixture(scope="module")
def cases(data):
    return pl.read_csv(data / "splicing" / "pangolin.in.csv").drop("CASE").rows()


@pytest.fixture(scope="module")
def masked(score, cases):
    return score(cases)


def peaks(value):
    """By gene: the gain and the loss, each as its value and, unless that is zero, its offset."""
    found = {}
    for entry in value.split(","):
        gene, *fields, warnings = entry.split("|")
        assert warnings == "Warnings:"
        pairs = [field.split(":") for field in fields]
        found[gene] = [(x := round(float(change), 2), x and int(at)) for at, change in pairs]
    return found


@pytest.mark.parametrize("name", ["out", "nomask.out"])
def test_scores_equal_pangolins(data, score, cases, masked, name):
    vcf, _ = masked if name == "out" else score(cases, mask=False)
    lines = (data / "splicing" / f"pangolin.{name}.csv").read_text().splitlines()[1:]
    theirs = {int(f[2]): f[5] for line in lines if (f := line.split(",", 5))[5]}
    ours = info_values(vcf, "Pangolin")
    assert len(theirs) == 15
    assert {pos: peaks(ours[pos]) for pos in theirs} == {p: peaks(v) for p, v in theirs.items()}
    assert set(ours) - set(theirs) == {851014, 1220714}  # A gene's first base, and a delins.
    assert info_values(vcf, "Pangolin_status") == {1206462: "A|.|intergenic"}


def test_probabilities_equal_pangolins(data, masked):
    saved = {"{pos}|{ref}|{alt}|{strand}".format(**r): r for r in masked[1].iter_rows(named=True)}
    arrays = np.load(data / "splicing" / "pangolin.raw.npz")
    keys = [key for key in arrays if key.endswith(("ref", "alt"))]
    assert len(keys) == 32
    for key in keys:
        subject, _, side = key.rpartition("|")
        found = np.array([saved[subject][f"{side}_{tissue}"] for tissue in TISSUES])
        np.testing.assert_allclose(found[:, :: int(subject[-1] + "1")], arrays[key], 0, 1e-5)


def test_the_score_is_the_larger_of_gain_and_loss_with_its_sign(data, score):
    rows = [DONOR_LOST, ("chr19", 1399588, "T", "C")]
    scores = pl.read_parquet(score(rows, "out.parquet", mask=False)[0])
    arrays = np.load(data / "splicing" / "pangolin.raw.npz")
    lost, gained = (
        [arrays[f"{key}|gain"].max(), arrays[f"{key}|loss"].min()]
        for key in ("1220506|T|G|+", "1399588|T|C|-")
    )
    assert scores["metric"].to_list() == ["score", "gain", "loss"] * 2
    expected = [lost[1], *lost, gained[0], *gained]
    assert scores["value"].to_list() == pytest.approx(expected, abs=1e-5)


def test_one_tissue_runs_only_its_own_three_networks(data, score, monkeypatch):
    loaded, load = [], CpuEngine.__init__
    monkeypatch.setattr(CpuEngine, "__init__", lambda e, nets: loaded.extend(nets) or load(e, nets))
    out, raw = score([DONOR_LOST], "out.parquet", tissue="brain")
    arrays = np.load(data / "splicing" / "pangolin.raw.npz")
    change = (arrays["1220506|T|G|+|alt"] - arrays["1220506|T|G|+|ref"])[TISSUES.index("brain")]
    headline = pl.read_parquet(out).filter(metric="score").select("tissue", "value", "offset")
    assert headline.rows() == [("brain", pytest.approx(change.min(), abs=1e-5), -2)]
    assert raw.columns[-3:] == ["start", "ref_brain", "alt_brain"]
    assert len(loaded) == 3


def test_every_alt_of_a_record_is_scored_and_named(score):
    vcf, _ = score([("chr19", 1220506, "T", "G,*,A")], tissue="liver")
    entries = info_values(vcf, "Pangolin")[1220506].split(",")
    assert [entry.split("|")[3:] for entry in entries] == [["Warnings:", "G"], ["Warnings:", "A"]]
