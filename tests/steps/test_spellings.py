"""Neither an allele's spelling nor the size of a step's parts changes what is said of it."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqwarrant.genome import large_text
from seqwarrant.genome.alleles import ALLELE
from seqwarrant.spec.plan import Source
from seqwarrant.steps.annotation import store
from seqwarrant.steps.annotation.annotate import annotate
from tests.builders.cohort import sample_genotypes
from tests.builders.genome import transcript_lines, write_fasta, write_gtf, write_vcf
from tests.builders.spellings import edits, spelling, spellings

BASES = "AAAC" + "ATGGCAGCAGCAAAAAAG" + "GTGTGTAAGTTTTTTCAGCAG" + "GAGAGATTTTAA" + "CACACAGG"
EXONS = [(5, 22), (44, 55)]


@st.composite
def records(draw, chosen):
    """Each ALT of interest is called, and has its own place in `chosen` as its AC."""
    lines = []
    for index, edited in draw(st.permutations(list(enumerate(chosen)))):
        pos, ref, alt, number = draw(spellings(BASES, edited))
        chrom, counts = draw(st.sampled_from(["1", "chr1"])), "99," * (number - 1) + str(index)
        lines.append(f"{chrom} {pos} . {ref} {alt} . . AC={counts} GT 0/{number}")
    return lines


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spellings")
    write_fasta(folder / "r.fa", {"chr1": BASES})
    write_gtf(folder / "g.gtf", transcript_lines("G", "1", "+", EXONS, EXONS))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEQWARRANT_HOME", str(folder))
        yield folder


def carried(folder, sample, source):
    """The sample's alleles as the workflow keys them, each with what `annotate` says by hand."""
    files = [
        write_vcf(folder / name, lines, samples=["s"], info=["AC A Integer"])
        for name, lines in (("sample.vcf", sample), ("source.vcf", source))
    ]
    annotate(
        variants=files[0],
        out=folder / "out.parquet",
        sources=[Source(name="k", vcf=str(files[1]), fields=["AC"])],
        reference=folder / "r.fa",
        genes=folder / "g.gtf",
    )
    keys = sample_genotypes(folder, files[0], folder / "r.fa")[0].select(ALLELE)
    return keys.join(pl.read_parquet(folder / "out.parquet"), ALLELE).sort("k_AC")


@settings(max_examples=6)
@given(
    st.lists(edits(BASES, st.integers(0, len(BASES) - 1)), min_size=8, max_size=8, unique=True),
    st.data(),
)
def test_any_spelling_in_a_sample_or_a_source_gives_one_key_value_and_consequence(
    folder, chosen, data
):
    plain = [
        "chr1 {} . {} {} . . AC={} GT 0/1".format(*spelling(BASES, edited), index)
        for index, edited in enumerate(chosen)
    ]
    expected = carried(folder, plain, plain)
    assert expected["k_AC"].to_list() == list(range(len(chosen)))
    rows = expected.select("pos", "ref", "alt").rows()
    assert [BASES[: p - 1] + alt + BASES[p - 1 + len(ref) :] for p, ref, alt in rows] == chosen
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(large_text, "BLOCK_BYTES", data.draw(st.integers(200, 900)))
        patch.setattr(store, "_PART_ROWS", data.draw(st.integers(1, 9)))
        found = carried(folder, data.draw(records(chosen)), data.draw(records(chosen)))
    assert found.equals(expected)
