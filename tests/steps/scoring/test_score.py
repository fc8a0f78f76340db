"""With one member of random weights: what is scored, on what sequence, and how it is written."""

import numpy as np
import polars as pl
import pysam
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from seqwarrant.genome.alleles import ALLELE, reverse_complement
from seqwarrant.models.adapter import SCORES
from seqwarrant.models.splicing import CONTEXT
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.errors import UserError
from seqwarrant.steps.scoring import score as step
from seqwarrant.steps.scoring.shards import gather
from tests.builders.spellings import edits, spelling, spellings
from tests.builders.splicing import (
    plain_forward,
    random_bases,
    write_genome,
    write_random_weights,
    write_variants,
)

BASES = random_bases(1499) + "CAAAAG" + random_bases(10_435, seed=1) + "NNNN" + random_bases(56)
GENES = {
    # Its second transcript reaches further than the chosen one.
    "PLUS": ("+", [(1000, 1200), (1800, 2000)], [(600, 1200), (1800, 2000)]),
    "MINUS": ("-", [(1900, 3000)]),
    "FIRST": ("+", [(1, 60)]),
    "LAST": ("-", [(11_900, 12_000)]),
}
# Near the ends of genes and of the contig, a repeat and a gap.
EDITS = edits(
    BASES,
    st.sampled_from([1, 52, 1000, 1499, 2990, 11_900, 11_944, 11_992]).flatmap(
        lambda at: st.integers(at, at + 6)
    ),
)
FEW = settings(
    max_examples=3,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


def snv(pos):
    return "chr1", pos, BASES[pos - 1], "A" if BASES[pos - 1] == "C" else "C"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locus")
    write_genome(folder, BASES, GENES)
    return folder


@pytest.fixture(scope="module")
def tensors(folder):
    torch.set_num_threads(1)
    return write_random_weights(folder)[0]


@pytest.fixture
def score(folder, tensors, tmp_path):
    def run(rows, model="spliceai", out="out.parquet", weights=folder, **parameters):
        card = model_card(model)
        step.score(
            card=card,
            parameters=card.resolve({"distance": 10} | parameters, "test"),
            weights=weights,
            variants=write_variants(tmp_path / "in.vcf", rows) if isinstance(rows, list) else rows,
            reference=folder / "ref.fa",
            genes=folder / "genes.gtf",
            out=tmp_path / out,
            predictions=tmp_path / "raw.parquet",
        )
        return pl.read_parquet(tmp_path / out) if out == "out.parquet" else tmp_path / out

    return run


def statuses(scores):
    return scores.filter(metric="score").select("pos", "gene", "status").rows()


def test_a_scored_allele_has_four_deltas_and_their_maximum(score):
    scores = score([snv(1100)])
    assert scores.schema == SCORES
    headline, *deltas = scores.select("value", "offset").rows()
    assert scores["metric"].to_list() == [
        "score",
        *(f"{site}_{way}" for site in ("acceptor", "donor") for way in ("gain", "loss")),
    ]
    assert headline == max(deltas)
    assert headline[0] > 0


def test_every_allele_has_a_score_or_a_reason(score):
    rows = [
        ("chrUn", 5, "A", "C"),
        snv(5000),
        ("chr1", 1500, "G", "T"),
        ("chr1", 1501, "A", "*"),
        ("chr1", 1502, "A", "<DEL>"),
        ("chr1", 1503, "A", "A[chr1:9["),
        ("chr1", 1504, "A", "R"),
        ("chr1", 1505, BASES[1504:1530], "T" if BASES[1529] != "T" else "A"),
        snv(700),
        snv(1950),
    ]
    scores = score(rows)
    assert statuses(scores) == [
        (700, "PLUS", "outside the transcript"),
        (1500, None, "REF differs from the reference"),
        (1501, None, "spanning deletion"),
        (1502, None, "structural variant"),
        (1503, None, "structural variant"),
        (1504, None, "ALT is not plain bases"),
        (1505, None, "too long"),
        (1950, "PLUS", "scored"),
        (1950, "MINUS", "scored"),
        (5000, None, "intergenic"),
        (5, None, "contig not in the reference"),
    ]
    assert (scores["value"].is_null() == (scores["status"] != "scored")).all()


def test_ci_spliceai_scores_a_genes_whole_span_and_between_genes(score):
    rows = [snv(700), snv(3000), snv(5000)]
    edge = (3000, "MINUS", "at the edge of the gene")
    assert statuses(score(rows, "ci-spliceai")) == [
        (700, "PLUS", "scored"),
        (3000, None, "scored"),
        edge,
        (5000, None, "scored"),
    ]
    assert statuses(score(rows, "ci-spliceai", intergenic=False))[1:] == [
        edge,
        (5000, None, "intergenic"),
    ]


@pytest.mark.parametrize("pos", [70, 11_890])
def test_an_intergenic_allele_near_a_contigs_end_gets_its_stronger_strand(
    score, tensors, tmp_path, pos
):
    headline = score([snv(pos)], "ci-spliceai")["value"][0]
    padded = "N" * (CONTEXT + 10) + BASES + "N" * (CONTEXT + 11)
    ref = padded[pos - 1 :][: 2 * CONTEXT + 22]
    alt = ref[: CONTEXT + 10] + snv(pos)[3] + ref[CONTEXT + 11 :]
    changes = [
        plain_forward(tensors, read(alt)) - plain_forward(tensors, read(ref))
        for read in (str, reverse_complement)
    ]
    assert headline == pytest.approx(np.abs(changes)[:, :, 1:].max(), abs=1e-5)
    assert pl.read_parquet(tmp_path / "raw.parquet")["strand"].to_list() == ["+", "-"]


@settings(FEW, max_examples=6)
@given(EDITS)
def test_any_edit_has_the_plain_networks_predictions(score, tensors, tmp_path, edited):
    score([("chr1", *spelling(BASES, edited))])
    for row in pl.read_parquet(tmp_path / "raw.parquet").to_dicts():
        strand, exons, *_ = GENES[row["gene"]]
        seen = "N" * (exons[0][0] - 1) + BASES[exons[0][0] - 1 : exons[-1][1]]
        window = ("N" * (CONTEXT + 10) + seen + "N" * 2 * CONTEXT)[row["pos"] - 1 :]
        for side in ("ref", "alt"):
            found = np.array([row[f"{side}_acceptor"], row[f"{side}_donor"]]).T
            bases = window[: CONTEXT + 10] + row[side] + window[CONTEXT + 10 + len(row["ref"]) :]
            bases = (bases if side == "alt" else window)[: 2 * CONTEXT + len(found)]
            read, order = (str, 1) if strand == "+" else (reverse_complement, -1)
            expected = plain_forward(tensors, read(bases))[::order, 1:]
            np.testing.assert_allclose(found, expected, atol=2e-5)


@FEW
@given(st.lists(EDITS, min_size=4, max_size=4, unique=True), st.integers(1, 3), st.data())
def test_spellings_shards_and_chunks_do_not_change_a_score(
    score, tmp_path, monkeypatch, chosen, chunk, data
):
    whole = score([("chr1", *spelling(BASES, edited)) for edited in chosen])
    whole.select(ALLELE).unique(maintain_order=True).write_parquet(tmp_path / "alleles.parquet")
    rows = [("1", *data.draw(spellings(BASES, edited))[:3]) for edited in chosen]
    with monkeypatch.context() as patch:
        patch.setattr(step, "CHUNK", chunk)
        shards = [score(rows[first::2], out=f"{first}.parquet") for first in (0, 1)]
    gather(alleles=tmp_path / "alleles.parquet", scores=shards, out=tmp_path / "all.parquet")
    parts = pl.read_parquet(tmp_path / "all.parquet")
    assert parts.drop("value", "offset").equals(whole.drop("value", "offset"))
    np.testing.assert_allclose(parts["value"], whole["value"], atol=1e-5)


def test_a_vcf_of_another_build_is_refused_even_with_no_contig_lines(score):
    with pytest.raises(UserError, match=r"in\.vcf seems to be from another build"):
        score([("chr1", pos, "A", "C") for pos in range(1100, 1140)])


def test_two_spellings_get_one_score_with_their_own_alt_and_offsets_from_their_own_pos(score):
    rows = [("chr1", 1500, "CA", "C"), ("1", 1503, "aag", "ag,*"), snv(700)]
    lines = score(rows, out="out.vcf").read_text().splitlines()[-3:]
    first, second, third = (line.split("\t") for line in lines)
    numbers = first[7].removeprefix("SpliceAI=C|PLUS|").split("|")
    assert len(numbers) == 8
    numbers = "|".join([*numbers[:4], *(str(int(offset) - 3) for offset in numbers[4:])])
    assert second[:5] == ["1", "1503", ".", "aag", "ag,*"]
    assert second[7] == f"SpliceAI=ag|PLUS|{numbers};SpliceAI_status=*|.|spanning_deletion"
    assert third[7].endswith("|PLUS|outside_the_transcript")


def test_scoring_a_scored_vcf_replaces_its_scores(score):
    once = score([snv(1100), snv(700)], out="once.vcf")
    assert score(once, out="twice.vcf").read_text() == once.read_text()


def test_a_table_of_alleles_becomes_a_vcf_that_htslib_reads(score, tmp_path):
    rows = [(*snv(1950), 1950), ("chr1", 1502, "A", "<DEL>", 1700)]
    pl.DataFrame(rows, ALLELE, orient="row").write_parquet(tmp_path / "in.parquet")
    deletion, both = pysam.VariantFile(score(tmp_path / "in.parquet", out="out.vcf.gz"))
    assert deletion.stop == 1700
    assert deletion.info["SpliceAI_status"] == ("<DEL>|.|structural_variant",)
    assert [entry.split("|")[1] for entry in both.info["SpliceAI"]] == ["PLUS", "MINUS"]


def test_no_alleles_give_valid_empty_outputs(score, tmp_path):
    assert score([]).equals(pl.DataFrame(schema=SCORES))
    assert pl.read_parquet(tmp_path / "raw.parquet").is_empty()
    assert score([], out="out.tsv").read_text() == "\t".join(SCORES) + "\n"
    assert list(pysam.VariantFile(score([], out="out.vcf"))) == []


@pytest.mark.parametrize(
    ("out", "message"),
    [("in.vcf", "is an input"), ("raw.parquet", "another output"), ("out.xlsx", r"\.vcf\.gz")],
)
def test_an_unfit_output_is_refused(score, out, message):
    with pytest.raises(UserError, match=message):
        score([snv(1100)], out=out)


def test_damaged_weights_are_named(score, tmp_path):
    (tmp_path / "weights.safetensors").write_text("cut short")
    with pytest.raises(UserError, match="does not hold a splicing model's weights"):
        score([snv(1100)], weights=tmp_path)
