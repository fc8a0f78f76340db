"""Each model's scoring rules, on predictions written by hand."""

import numpy as np
import pytest

from seqwarrant.genome.genes import read_genes
from seqwarrant.genome.reference import Reference
from seqwarrant.models.adapter import adapter_for
from seqwarrant.models.splicing.windows import MAX_ALLELES, Locus, Variant, windows
from seqwarrant.registry.cards import model_card
from tests.builders.splicing import write_genome

POS, DISTANCE = 100, 5


@pytest.fixture(scope="module")
def peaks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("genome")
    write_genome(folder, "A" * 200, {"G": ("+", [(1, 200)])})
    genes = read_genes(folder / "genes.gtf", Reference(folder / "ref.fa"))

    def donor_peaks(model, allele, before, after, mask=False, strand="+", starts=(), ends=()):
        """Gain and loss. `before` and `after` map offsets along each sequence to donors."""
        card = model_card(model)
        adapter = adapter_for(card, card.resolve({"distance": DISTANCE, "mask": mask}, ""), genes)
        ref, alt = allele.split(">")
        variant = Variant("chr1", POS, ref, alt, POS + len(ref) - 1)
        tracks = []
        for donors, shift in ((before, 0), (after, len(alt) - len(ref))):
            tracks.append(np.zeros((adapter.width(variant) + shift, 2), np.float32))
            for offset, value in donors.items():
                tracks[-1][DISTANCE + offset, 1] = value
        sites = [[POS + offset for offset in side] for side in (starts, ends)]
        found = adapter.peaks(variant, Locus("G", "G", strand, 1, 200, *sites), *tracks)[2:]
        return [(peak.value, peak.offset) if peak.value else 0 for peak in found]

    return donor_peaks


@pytest.mark.parametrize("model", ["spliceai", "ci-spliceai"])
@pytest.mark.parametrize(
    ("allele", "after"), [("ACG>TTT", 4), ("ACG>A", 2), ("A>ACC", 6), ("ACG>TT", 3), ("AC>TTG", 5)]
)
def test_a_site_that_only_moves_along_is_neither_gained_nor_lost(peaks, model, allele, after):
    assert peaks(model, allele, {4: 1, -3: 0.5}, {after: 1, -3: 0.5}) == [0, 0]


def test_an_mnv_keeps_a_site_inside_it(peaks):
    assert peaks("spliceai", "ACG>TTT", {1: 1}, {1: 0.75}) == [0, (0.25, 1)]


def test_the_models_put_a_deletion_on_either_side_of_its_anchor(peaks):
    assert peaks("spliceai", "ACG>A", {0: 1}, {0: 1}) == [0, 0]
    assert peaks("ci-spliceai", "ACG>A", {0: 1}, {0: 1}) == [(1, 2), (1, 0)]


@pytest.mark.parametrize("model", ["spliceai", "ci-spliceai"])
def test_a_site_inside_an_insertion_is_reported_at_its_anchor(peaks, model):
    assert peaks(model, "A>ACCG", {}, {2: 0.5, 3: 0.25}) == [(0.5, 0), 0]


def test_spliceai_masks_after_the_maximum_and_ci_spliceai_before(peaks):
    case = ("A>C", {-2: 0.75, 3: 0.25}, {1: 0.5})
    assert peaks("spliceai", *case, mask=True, ends=[3]) == [(0.5, 1), 0]
    assert peaks("ci-spliceai", *case, mask=True, ends=[3]) == [(0.5, 1), (0.25, 3)]


def test_ci_spliceai_masks_by_the_kind_of_site_on_the_genes_strand(peaks):
    case = ("ci-spliceai", "A>C", {3: 0.5}, {}, True)
    assert peaks(*case, "+", starts=[3]) == [0, 0]
    assert peaks(*case, "-", starts=[3]) == [0, (0.5, 3)]


def test_neighbours_share_a_window_up_to_a_bound():
    def sizes(positions):
        return [len(w) for w in windows([Variant("1", p, "A", "C", p) for p in positions], 50)]

    assert sizes([1, 3000, 6000, 20_000]) == [3, 1]
    assert sizes(range(MAX_ALLELES + 2)) == [MAX_ALLELES, 2]
    assert sizes(range(0, 80_000, 5000)) == [13, 3]
