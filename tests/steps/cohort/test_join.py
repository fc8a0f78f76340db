import polars as pl
import pysam
import pytest

from seqwarrant.genome.alleles import SCHEMA
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.layout import Scorer
from seqwarrant.spec.plan import Rank, Source
from seqwarrant.steps.cohort import join
from tests.builders.cohort import joined
from tests.builders.genome import transcript_lines, write_fasta, write_gtf, write_vcf

#        123456789012345678901234567890
BASES = "ATGGAACTGAAGTGGCAGTAACCCGGGTTT"
SCORER = Scorer(name="ci-ai", model="ci", description='Largest "change"', threshold=0.5)
SAMPLES = {
    "1e5": ["chr1 5 . A T", "chr1 15 . G A", "chr1 25 . G A", "chr2 1 . A <DEL> . . END=9"],
    "007": ["1 4 . GA GT", "1 8 . T A", "1 27 . G C"],
}
SITES = [
    "1 5 . A T . . AF=0.3",
    "1 15 . G A . . AF=0.01",
    "1 25 . G A . . AF=0",
    "1 8 . T A . . AF=0.2",
]
SCORES = [
    ("chr1", 5, "A", "T", 5, "id_A", "score", 0.1, "scored"),
    ("chr1", 5, "A", "T", 5, "id_A", "donor_gain", 0.9, "scored"),
    ("chr1", 8, "T", "A", 8, "id_A", "score", 0.5, "scored"),
    ("chr1", 15, "G", "A", 15, "id_A", "score", 0.0, "scored"),
    ("chr1", 25, "G", "A", 25, None, "score", None, "no gene"),
    ("chr1", 27, "G", "C", 27, None, "score", None, "no gene"),
    ("chr2", 1, "A", "<DEL>", 9, None, "score", None, "symbolic allele"),
]


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SEQWARRANT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def run(tmp_path):
    reference = write_fasta(tmp_path / "r.fa", {"chr2": BASES, "chr1": BASES})
    genes = write_gtf(
        tmp_path / "g.gtf",
        transcript_lines("A", "chr1", "+", [(1, 21)], [(1, 21)]),
        transcript_lines("B", "chr1", "-", [(7, 9)]),
        transcript_lines("C", "chr2", "-", [(7, 20)]),
    )
    sites = write_vcf(tmp_path / "sites.vcf", SITES, info=["AF A Float"])
    schema = {**SCHEMA, "gene_id": pl.String, "metric": pl.String}
    schema |= {"value": pl.Float32, "status": pl.String}

    def run(samples=SAMPLES, scores=SCORES, rank=None, scorer=SCORER):
        vcfs = {name: write_vcf(tmp_path / f"{name}.vcf", rows) for name, rows in samples.items()}
        sources = [Source(name="kg", vcf=str(sites), fields=["AF"])]
        symbol = pl.col("gene_id").str.strip_prefix("id_")
        tables = {scorer: pl.DataFrame(scores, schema, orient="row").with_columns(gene=symbol)}
        return joined(tmp_path, vcfs, reference, genes, sources, tables, rank)

    return run


@pytest.mark.parametrize("page_rows", [2, 100])
def test_flagged_rows_come_first_then_the_rarer(run, tmp_path, monkeypatch, page_rows):
    monkeypatch.setattr(join, "_PAGE_ROWS", page_rows)
    table = run()
    assert table["rank", "pos", "gene", "carriers", "kg_AF", "ci-ai_status", "flagged"].rows() == [
        (1, 15, "A", "1e5", 0.01, "scored", True),
        (2, 8, "A", "007", 0.2, "scored", True),
        (3, 1, "C", "1e5", None, "symbolic allele", False),
        (4, 27, None, "007", None, "no gene", False),
        (5, 25, None, "1e5", 0.0, "no gene", False),
        (6, 8, "B", "007", 0.2, join.OTHER_GENE, False),
        (7, 5, "A", "007,1e5", 0.3, "scored", False),
    ]
    assert table["ci-ai_score"].to_list() == pytest.approx([0, 0.5, None, None, None, None, 0.1])
    assert pl.read_csv(tmp_path / "variants.tsv", separator="\t", schema=table.schema).equals(table)


def test_the_plan_changes_the_rule(run):
    rank = Rank(by=["flagged", "ci-ai_score"], impacts=[], thresholds={"ci-ai": 0.1})
    table = run(rank=rank.plain(), scorer=Scorer.of("ci-ai", model_card("ci-spliceai"), rank))
    assert table["pos", "flagged"].rows()[:4] == [(8, True), (5, True), (15, False), (1, False)]


@pytest.mark.parametrize(
    ("strongest", "threshold", "ranked", "flagged", "rule"),
    [
        ("lowest", -2, [-3, -2, -2, 1, 1], 3, "at most -2"),
        ("largest", 3, [4, -3, -2, -2, 1], 2, "at most -3 or at least 3"),
        ("highest", None, [4, 1, 1, -2, -2], 0, "True if never"),
    ],
)
def test_scores_rank_and_flag_in_their_own_direction(
    run, tmp_path, strongest, threshold, ranked, flagged, rule
):
    values = {5: [4, -3], 8: [-2], 15: [1], 25: [1 if strongest != "largest" else -3]}
    geneless = [
        (*row[:5], None, "score", value, "scored" if value else "too long")
        for row in SCORES
        if row[6] == "score"
        for value in values.get(row[1], [None])
    ]
    scorer = SCORER.model_copy(update={"strongest": strongest, "threshold": threshold})
    table = run(scores=geneless, rank={"by": ["ci-ai_score"], "impacts": []}, scorer=scorer)
    assert table["ci-ai_score"].to_list() == [*ranked, None, None]
    assert table["flagged"].to_list() == [True] * flagged + [False] * (7 - flagged)
    assert rule in (tmp_path / "dictionary.tsv").read_text()


def test_an_allele_in_no_gene_gets_its_strongest_score_for_a_gene_nearby(run):
    afar = [
        ("chr1", 25, "G", "A", 25, g, "score", v, "scored")
        for g, v in (("id_A", 0.25), ("id_B", 0.75))
    ]
    table = run(scores=[row for row in SCORES if row[1] != 25] + afar)
    assert table.filter(pos=25)["gene", "ci-ai_score", "flagged"].rows() == [(None, 0.75, True)]
    assert table.drop_nulls("ci-ai_gene")["pos", "ci-ai_gene"].rows() == [(25, "B")]


def test_the_dictionary_gives_every_column_a_layer(run, tmp_path):
    table = run()
    dictionary = pl.read_csv(tmp_path / "dictionary.tsv", separator="\t")
    assert dictionary["column"].to_list() == table.columns
    assert dictionary.filter(column="kg_AF").row(0)[1:] == ("database annotation", "kg", "About AF")
    assert dictionary.null_count().sum_horizontal().item() == 0


def test_the_vcf_is_indexed_with_a_record_for_each_allele(run, tmp_path, capfd):
    run()
    with pysam.VariantFile(tmp_path / "variants.vcf.gz") as file:
        assert [record.stop for record in file.fetch("chr2")] == [9]
        (info,) = [dict(record.info) for record in file.fetch("chr1", 7, 8)]
    assert (info["RANK"], info["FLAGGED"], info["ci_ai_score"]) == (2, True, (0.5, None))
    assert [entry.split("|")[1] for entry in info["CONSEQUENCE"]] == ["A", "B"]
    assert "[W::" not in capfd.readouterr().err  # How htslib warns of a fault.


def test_no_calls_give_valid_empty_outputs(run, tmp_path):
    table = run({"s": []}, [])
    assert (tmp_path / "variants.tsv").read_text() == "\t".join(table.columns) + "\n"
    with pysam.VariantFile(tmp_path / "variants.vcf.gz") as file:
        assert list(file.fetch("chr1")) == []


def test_an_allele_that_the_scores_lack_stops_the_join(run):
    with pytest.raises(UserError, match="lacks chr2:1"):
        run(scores=SCORES[:-1])


@pytest.mark.parametrize("genes", ["genes.gtf.gz", "genes.gff3.gz"])
def test_a_real_genome_gives_its_known_counts(data, tmp_path, genes):
    folder = data / "hg002-grch38"
    sources = [
        Source(name="kg", vcf=str(folder / "population.vcf.gz"), fields=["AF"]),
        Source(name="cv", vcf=str(folder / "clinvar.vcf.gz"), fields=["CLINICAL_SIGNIFICANCE"]),
    ]
    vcfs = {"HG002": folder / "HG002.vcf.gz"}
    table = joined(tmp_path, vcfs, folder / "ref.fa.gz", folder / genes, sources)
    kinds = [
        pl.lit(True),
        pl.col("consequence").str.contains("missense"),
        pl.col("kg_AF").is_not_null(),
        pl.col("cv_CLINICAL_SIGNIFICANCE").is_not_null(),
    ]
    assert [table.filter(kind).n_unique(list(SCHEMA)) for kind in kinds] == [4664, 33, 3498, 8]


def test_ankef1_l324q_is_found_with_its_name_and_frequency(data, tmp_path):
    folder = data / "na12878-hg19"
    sources = [
        Source(name="rs", vcf=str(folder / "rsids.vcf.gz"), fields=["ID"]),
        Source(name="kg", vcf=str(folder / "population.vcf.gz"), fields=["AF"]),
    ]
    vcfs = {"NA12878": folder / "truth.vcf.gz"}
    table = joined(tmp_path, vcfs, folder / "ref.fa.gz", folder / "genes.gtf.gz", sources)
    row = table.filter(pos=10030188, gene="ANKEF1")[
        "consequence", "protein_change", "rs_ID", "kg_AF"
    ]
    assert row.rows() == [("missense_variant", "L324Q", "rs652633", pytest.approx(0.219, abs=5e-4))]
