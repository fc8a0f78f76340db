"""With one member of random weights: what is scored, on what sequence, and how it is written."""

import numpy as np
import polars as pl
import pysam
import pytest

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.models.adapter import SCORES
from seqwarrant.models.splicing import CONTEXT
from seqwarrant.models.splicing.edits import reverse_complement
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.errors import UserError
from seqwarrant.steps.scoring import score as step
from tests.builders.splicing import (
    plain_forward,
    random_bases,
    write_genome,
    write_random_weights,
    write_variants,
)

BASES = random_bases(1499) + "CAAAAG" + random_bases(10_495, seed=1)
GENES = {
    # Its second transcript reaches further than the chosen one.
    "PLUS": ("+", [(1000, 1200), (1800, 2000)], [(600, 1200), (1800, 2000)]),
    "MINUS": ("-", [(1900, 3000)]),
}


def snv(pos):
    return "chr1", pos, BASES[pos - 1], "A" if BASES[pos - 1] == "C" else "C"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locus")
    write_genome(folder, BASES, GENES)
    return folder


@pytest.fixture(scope="module")
def tensors(folder):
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


@pytest.mark.parametrize("pos", [2, len(BASES)])
def test_an_intergenic_allele_at_a_contigs_end_gets_its_stronger_strand(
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


def test_neighbours_and_chunks_do_not_change_a_score(score, monkeypatch):
    rows = [snv(2100), ("chr1", 2104, BASES[2103:2108], "N"), snv(2900)]
    together = score(rows)
    monkeypatch.setattr(step, "CHUNK", 1)
    apart = score(rows)
    assert together.select(*ALLELE, "metric").equals(apart.select(*ALLELE, "metric"))
    np.testing.assert_allclose(together["value"], apart["value"], atol=1e-5)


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
