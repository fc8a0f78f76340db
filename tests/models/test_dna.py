"""The frame that DNA adapters share, with a model that counts letters."""

import numpy as np
import polars as pl
import pytest

from seqwarrant.genome.reference import Reference
from seqwarrant.models.batches import Batches
from seqwarrant.models.dna import DnaAdapter, Finding, on_reference, one_hot, window
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.errors import UserError

CONTIG = "ACGTacgtNRCCAAGGTTCA"


class Counter(DnaAdapter):
    def load(self, weights, device):
        self.seen = []

    def predict(self, sequences):
        self.seen += sequences
        return [{"a": np.float32(bases.count("A"))} for bases in sequences]

    def compare(self, target, seen, ref, alt):
        return Finding({"score": alt["a"] - ref["a"]})


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    path = tmp_path_factory.mktemp("dna") / "ref.fa"
    path.write_text(f">chr1\n{CONTIG}\n")
    return Reference(path)


def counter(**card):
    card = model_card("ci-spliceai").model_copy(update={"context": 16} | card)
    adapter = Counter(card, {}, pl.DataFrame())
    adapter.load(None, "cpu")
    return adapter


def planned(adapter, *rows):
    alleles = pl.DataFrame(
        rows, {"pos": pl.Int32, "ref": pl.String, "alt": pl.String}, orient="row"
    )
    return adapter.plan(alleles.with_columns(chrom=pl.lit("chr1"), end=pl.lit(None, pl.Int32)))


def scores(adapter, reference, *rows):
    tasks = adapter.tasks(planned(adapter, *rows), reference)
    return [value for task in tasks for value in task().metrics["value"]]


@pytest.mark.parametrize(
    ("allele", "wanted"),
    [
        pytest.param((1, "A", "T"), ("NNNNACGT", "NNNNTCGT", -3, 4, 0), id="first base"),
        pytest.param((20, "A", "T"), ("GTTCANNN", "GTTCTNNN", 16, 4, 0), id="last base"),
        pytest.param((7, "G", "A"), ("GTACGTNN", "GTACATNN", 3, 4, 0), id="lower case, N and R"),
        pytest.param((15, "GGT", "G"), ("CCAAGGTT", "CCAAGTCA", 11, 4, -2), id="deletion"),
        pytest.param((15, "G", "GAA"), ("CCAAGGTT", "CCAAGAAG", 11, 4, 2), id="insertion"),
        pytest.param((18, "TCA", "T"), ("AGGTTCAN", "AGGTTNNN", 14, 4, -2), id="deleted end"),
    ],
)
def test_both_windows_have_the_models_length(reference, allele, wanted):
    row = dict(zip(("pos", "ref", "alt"), allele, strict=True), chrom="chr1")
    assert window(reference, row, 8) == wanted


def test_a_contig_shorter_than_the_window_is_padded_on_both_sides(reference):
    seen = window(reference, {"chrom": "chr1", "pos": 11, "ref": "C", "alt": "T"}, 24)
    assert seen.ref == "NNACGTACGTNNCCAAGGTTCANN"


def test_n_is_all_zero():
    assert one_hot(["TN", "AG"]).tolist() == [[[0, 0, 0, 1], [0] * 4], [[1, 0, 0, 0], [0, 0, 1, 0]]]


@pytest.mark.parametrize(
    ("shift", "wanted"),
    [(0, [0, 1, 2, 3, 4]), (2, [0, 1, 4, np.nan, np.nan]), (-2, [0, 1, np.nan, np.nan, 2])],
)
def test_an_indels_track_moves_onto_the_reference(shift, wanted):
    np.testing.assert_array_equal(on_reference(np.arange(5.0), 1, shift), wanted)


@pytest.mark.parametrize(("both", "wanted"), [(True, [0.5, 0.5]), (False, [1, 0])])
def test_strands_are_averaged(reference, both, wanted):
    adapter = counter()
    adapter.both_strands = both
    assert scores(adapter, reference, (11, "C", "A"), (11, "C", "T")) == wanted


def test_a_positions_alleles_share_the_references_pass_and_the_cost_says_so(reference):
    adapter, rows = counter(), [(pos, "C", alt) for alt in "AGT" for pos in (11, 12)]
    adapter.batch = 2  # Fewer than one position's alleles.
    assert len(scores(adapter, reference, *rows)) == 6
    assert len(adapter.seen) == len(set(adapter.seen)) == 2 * 4 * 2
    assert planned(adapter, *rows)["cost"].sum() == pytest.approx(16 * adapter.seconds)


def test_what_cannot_be_scored_has_a_status_and_no_cost():
    rows = [(11, "C", "A"), (11, "CCA", "GGG"), (11, "CC", "C")]
    plan = planned(counter(variant_classes=("snv", "mnv")), *rows)
    assert plan.select("status", pl.col("cost") > 0).rows() == [
        (None, True),
        ("too long", False),
        ("indel not supported", False),
    ]


@pytest.mark.parametrize(
    "error",
    [MemoryError(), RuntimeError("CUDA out of memory."), RuntimeError("can't allocate memory")],
)
def test_a_batch_is_halved_until_it_fits_and_stays_so(error):
    sizes = []

    def predict(batch):
        sizes.append(len(batch))
        if len(batch) > 2:
            raise error
        return [-each for each in batch]

    batches = Batches(predict, 8)
    assert batches(range(9)) == [-each for each in range(9)]
    batches(range(3))
    assert sizes == [8, 4, 2, 2, 2, 2, 1, 2, 1]


@pytest.mark.parametrize(
    ("error", "kind", "message"),
    [
        (MemoryError(), UserError, "single sequence"),
        (RuntimeError("shapes"), RuntimeError, "shapes"),
    ],
)
def test_what_halving_cannot_mend_is_raised(error, kind, message):
    def predict(batch):
        raise error

    with pytest.raises(kind, match=message):
        Batches(predict, 4)(range(4))


def test_a_model_that_drops_an_input_is_refused():
    with pytest.raises(UserError, match="3 outputs for 4 inputs"):
        Batches(lambda batch: batch[1:], 4)(range(4))
