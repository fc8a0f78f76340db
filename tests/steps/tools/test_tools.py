"""The programs of the shipped tools, on the simulated genome."""

import gzip
import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from seqwarrant.genome.reference import Reference
from seqwarrant.genome.synthetic import simulate
from seqwarrant.spec.errors import UserError
from seqwarrant.steps import prepare
from seqwarrant.steps.tools import blast
from seqwarrant.steps.tools.annotate import annotate
from seqwarrant.steps.tools.blastn import blastn
from seqwarrant.steps.tools.call import call
from seqwarrant.steps.tools.pgx import pgx
from seqwarrant.steps.tools.queries import read_queries
from seqwarrant.steps.tools.score import score
from tests.builders.pgx import SECTION, add_pgx, write_vcf
from tests.builders.reads import genome, write_fasta

needs_blast = pytest.mark.skipif(not shutil.which("blastn"), reason="no BLAST+")


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with space")
    planted = simulate(folder)
    prepare.reference(fasta=folder / "data/genome.fa", out=folder / "data/plain.fa")
    return folder / "data", planted


@pytest.fixture
def answer(tmp_path, monkeypatch):
    """Runs a tool in a folder of its own, and gives its result."""
    (tmp_path / "job").mkdir()
    monkeypatch.chdir(tmp_path / "job")

    def run(tool, **inputs):
        tool(result=Path("result.json"), **inputs)
        return json.loads(Path("result.json").read_text())

    return run


def written(text, name="text"):
    Path(name).write_text(text)
    return Path(name).absolute()


def listed(*sites):
    return written("\r\n".join(f"{s.chrom}:{s.pos} {s.ref}>{s.alt}" for s in sites))


def picked(row, *keys):
    return tuple(row[key] for key in keys)


@pytest.mark.parametrize(
    ("pasted", "queries"),
    [
        ("acgu\r\nacgn\r\n", [("query_1", "ACGTACGN")]),
        ("ORIGIN\n   1 acgtacgtac gt\n  13 ggcc\n//", [("query_1", "ACGTACGTACGTGGCC")]),
        ("5'-ACG-TRY-ACG-3'", [("query_1", "ACGTRYACG")]),
        ("\ufeff> a b\nAC\n\n>\nGT\r>a\nTT", [("a", "AC"), ("query_2", "GT"), ("a", "TT")]),
    ],
)
def test_sequences_are_read_as_people_paste_them(pasted, queries):
    assert read_queries(pasted) == queries


@pytest.mark.parametrize(
    ("pasted", "says"),
    [
        (">p53\nMEEPQSDPSVEPPLSQETFSDLWKLLPEN*", "record 1 looks like protein"),
        ("MKVHDRSWAYKVM", "looks like protein"),
        (">a\nACGT\n>b\nACGT!ACGT", "record 2 has '!' as letter 5"),
        (">a\n>b\nACGT", "record 1 has no bases"),
        (" \n", "holds 0 records"),
    ],
)
def test_what_is_not_dna_is_refused(pasted, says):
    with pytest.raises(UserError, match=says):
        read_queries(pasted)


@needs_blast
def test_blast_finds_each_query_where_it_was_cut_from(simulated, answer):
    data, _ = simulated
    (data / "packed").write_bytes(gzip.compress((data / "genome.fa").read_bytes()))
    blast.database(fasta=data / "packed", out=data / "db")
    fetch = Reference(data / "plain.fa").fetch
    forward = fetch("chr1", 1000, 1100) + "N" + fetch("chr1", 1101, 1200)
    reverse = fetch("chr2", 500, 620)[::-1].translate(str.maketrans("ACGT", "TGCA"))
    absent = genome(seed=99, x=200)["x"]
    pasted = f">=a\n{forward}\n>primer\n{fetch('chr2', 50, 72)}\n>b\n{reverse}\n>c\n{absent}"
    result = answer(blastn, sequence=written(pasted), database=data / "db", evalue=1e-4, threads=2)
    keys = ("query", "subject", "subject_start", "subject_end", "strand", "identity")
    assert [picked(hit, *keys) for hit in result["hits"]] == [
        ("=a", "chr1", 1001, 1200, "plus", 99.5),
        ("primer", "chr2", 51, 72, "plus", 100),
        ("b", "chr2", 620, 501, "minus", 100),
    ]
    assert [query["hits"] for query in result["queries"]] == [1, 1, 1, 0]
    assert pl.read_csv("hits.tsv", separator="\t")["query"].to_list() == ["'=a", "primer", "b"]

    none = answer(blastn, sequence=written(absent), database=data / "db")
    assert (none["total"], none["hits"]) == (0, [])
    assert Path("hits.tsv").read_text().startswith("query\tsubject\t")


@needs_blast
def test_a_repeats_hits_are_bounded_and_leave_room_for_other_queries(answer, tmp_path):
    parts = genome(repeat=80, single=80)
    copies = {f"copy{n}": parts["repeat"] for n in range(150)} | {"single": parts["single"]}
    write_fasta(tmp_path / "copies.fa", copies)
    blast.database(fasta=tmp_path / "copies.fa", out=tmp_path / "db")
    pasted = written(f">r\n{parts['repeat']}\n>s\n{parts['single']}")
    result = answer(blastn, sequence=pasted, database=tmp_path / "db")
    assert (result["total"], len(result["hits"])) == (151, 100)
    assert result["hits"][-1]["subject"] == "single"
    assert len(pl.read_csv("hits.tsv", separator="\t")) == 151


def test_proteins_make_no_database(tmp_path):
    (tmp_path / "p.fa").write_text(">p53\nMEEPQSDPSVEPPLSQETFSDLWKLLPEN\n")
    with pytest.raises(UserError, match="looks like protein"):
        blast.database(fasta=tmp_path / "p.fa", out=tmp_path / "db")


def test_a_broken_donor_scores_high_and_an_unscored_allele_says_why(simulated, answer, ci_spliceai):
    data, planted = simulated
    donor, between = (
        next(site for site in planted if site.kind == kind)
        for kind in ("splice_donor", "intergenic")
    )
    result = answer(
        score,
        model="ci-spliceai",
        parameters=written('{"distance": 60}', "parameters"),
        variants=listed(donor, between._replace(alt="<DEL>")),
        reference=data / "plain.fa",
        genes=data / "genes.gtf",
    )
    rows = {row["pos"]: row for row in result["scores"]}
    assert rows[donor.pos]["score"] > 0.5
    assert picked(rows[donor.pos], "gene", "status") == ("DEMO1", "scored")
    assert rows[between.pos]["score"] is None
    assert result["alleles"] == {"scored": 1, "structural variant": 1}
    assert result["parameters"]["distance"] == 60
    assert len(pl.read_parquet("predictions.parquet")) == 1


def test_annotations_hold_the_consequence_and_the_sources_frequency(simulated, answer):
    data, planted = simulated
    files = {"reference": data / "plain.fa", "genes": data / "genes.gtf"}
    source = {"source": data / "population.vcf.gz", "name": "pop"}
    result = answer(annotate, variants=listed(*planted), **source, **files)
    rows = {(row["chrom"], row["pos"]): row for row in result["annotations"]}
    assert result["alleles"] == len(planted)
    assert [rows[s[:2]]["pop_AF"] for s in planted] == pytest.approx([s.frequency for s in planted])
    assert [rows[s[:2]]["consequence"] for s in planted if s.kind == "stop"] == ["stop_gained"]

    with pytest.raises(UserError) as refusal:
        answer(annotate, variants=written("chr9:5:A>G\nBRCA1"), **files)
    assert [problem[:22] for problem in refusal.value.problems] == [
        "The reference has no c",
        "'BRCA1' is not a varia",
    ]


def test_calls_are_the_planted_variants_of_the_region(simulated, answer):
    data, planted = simulated
    result = answer(call, reads=data / "A.bam", reference=data / "plain.fa", regions=["1"])
    passed = [row for row in result["calls"] if row["filter"] == "PASS"]
    assert [picked(row, "chrom", "pos", "ref", "alt", "genotype") for row in passed] == [
        (*site[:4], "1/1" if "A" in site.homozygous else "0/1")
        for site in planted
        if site.chrom == "chr1" and "A" in site.carriers
    ]
    assert result["passed"] == len(passed) > 3


def test_star_alleles_come_with_cpics_rows(lab, data, answer):
    add_pgx(lab, data)
    folders = {
        "definitions": lab / SECTION["definitions"],
        "cpic": lab / SECTION["recommendations"],
    }
    result = answer(pgx, vcf=write_vcf(lab, lab / "S.vcf"), **folders)
    assert [picked(row, "gene", "diplotypes", "phenotypes") for row in result["calls"]] == [
        ("CYP2C19", ["*2/*2"], ["Poor Metabolizer"])
    ]
    drugs = pl.read_csv("recommendations.tsv", separator="\t", infer_schema=False)["drug"]
    assert "clopidogrel" in drugs
    assert len(drugs) == result["recommendations"]
