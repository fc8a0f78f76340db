import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqwarrant.genome.alleles import ALLELE, UNKNOWN_CONTIG, WRONG_REF, normalise, overlapping
from seqwarrant.genome.reference import Reference
from seqwarrant.spec.regions import Region
from tests.builders.genome import write_fasta

#        123456789012345678901234
BASES = "AAGCACACATTTTGCCGATNNRAC"


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    path = tmp_path_factory.mktemp("alleles") / "r.fa"
    return Reference(write_fasta(path, {"chr1": BASES.lower()}))


def respelled(reference, *allele, chrom="1"):
    frame = pl.DataFrame([(chrom, *allele)], ALLELE[:4], orient="row")
    return normalise(frame, reference).select(*ALLELE[1:], "problem").row(0)


@pytest.mark.parametrize(
    ("spelled", "expected"),
    [
        ((7, "aca", "a"), (3, "GCA", "G", 5)),
        ((13, "T", "TT"), (9, "A", "AT", 9)),
        ((14, "GCC", "GTC"), (15, "C", "T", 15)),
        ((2, "AG", "G"), (1, "AA", "A", 2)),
        ((14, "GCC", "GAT"), (15, "CC", "AT", 16)),
        ((3, "g", "G]chr2:5]"), (3, "G", "G]chr2:5]", 3)),
        ((3, "N", "<DEL>"), (3, "N", "<DEL>", 3)),
        ((22, "A", "T"), (22, "A", "T", 22)),
    ],
)
def test_an_allele_is_trimmed_and_left_aligned(reference, spelled, expected):
    assert respelled(reference, *spelled) == (*expected, None)


def test_with_no_reference_an_allele_is_trimmed_in_place():
    assert respelled(None, 10, "TTTG", "TTG")[:3] == (10, "TT", "T")


@pytest.mark.parametrize("allele", [(3, "T", "A"), (3, "GCT", "G"), (24, "CA", "C"), (0, "A", "T")])
def test_a_ref_that_the_reference_lacks_is_marked(reference, allele):
    assert respelled(reference, *allele)[-1] == WRONG_REF


def test_megabases_of_allele_or_repeat_are_respelled(tmp_path):
    bases = "TG" + "CA" * 10**6 + "T"
    long = Reference(write_fasta(tmp_path / "r.fa", {"1": bases}))
    assert respelled(long, len(bases) - 3, "ACA", "A") == (2, "GCA", "G", 4, None)
    assert respelled(long, 1, bases, "A" + bases[1:]) == (1, "T", "A", 1, None)
    assert respelled(long, 1, bases[:-1] + "G", "T")[-1] == WRONG_REF
    assert respelled(long, 1, bases + "N", "T")[-1] == WRONG_REF


def test_an_unknown_contig_is_marked(reference):
    assert respelled(reference, 3, "G", "A", chrom="decoy")[-1] == UNKNOWN_CONTIG


@given(st.integers(1, 15), st.integers(0, 3), st.text("ACGT", max_size=3), st.data())
def test_any_spelling_gives_one_allele_that_makes_the_same_sequence(
    reference, start, removed, inserted, data
):
    edited = BASES[:start] + inserted + BASES[start + removed :]
    if edited == BASES:
        return
    left, right = data.draw(st.integers(0, start - 1)), data.draw(st.integers(start + removed, 19))
    growth = len(edited) - len(BASES)
    pos, ref, alt, *_ = respelled(
        reference, left + 1, BASES[left:right], edited[left : right + growth]
    )
    assert BASES[: pos - 1] + alt + BASES[pos - 1 + len(ref) :] == edited
    assert respelled(reference, 1, BASES[:19], edited[: 19 + growth])[:3] == (pos, ref, alt)


def test_a_span_overlaps_a_region_by_any_base():
    spans = [("a", 21, 21), ("a", 8, 11), ("a", 10, 10), ("b", 15, 15), ("a", 20, 20)]
    schema = {"chrom": pl.String, "pos": pl.Int32, "end": pl.Int32}
    frame = pl.DataFrame(spans, schema, orient="row")
    regions = [Region("a", 10, 20), Region("a", 30, 40)]
    assert overlapping(frame, regions).to_list() == [False, True, False, False, True]
