"""VCFs as callers write them, and what is quoted for them."""

import json

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from seqwarrant.cli.pgx import pgx as command
from seqwarrant.genome.vcf import Vcf
from seqwarrant.spec.errors import UserError
from seqwarrant.steps.pgx import report
from tests.builders.genome import random_bases
from tests.builders.spellings import spellings

GRCH38 = "##contig=<ID=chr1,length=248956422>\n"
STAR_2 = ["10 94775367 A G 1/1", "10 94781859 G A 1/1", "10 94842866 A G 1/1"]


def write(path, rows, meta=GRCH38):
    """Each row is `CHROM POS REF ALT CELL`, then perhaps FILTER, INFO and FORMAT."""
    lines = []
    for row in rows:
        chrom, pos, ref, alt, cell, *rest = row.split()
        rest += ["PASS", ".", "GT"][len(rest) :]
        lines.append("\t".join([chrom, pos, ".", ref, alt, ".", *rest, cell]) + "\n")
    columns = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS\n"
    path.write_text("##fileformat=VCFv4.2\n" + meta + columns + "".join(lines))
    return path


@pytest.fixture
def find(pgx, tmp_path):
    def find(genes, *rows, covered=True, meta=GRCH38, cpic=None):
        vcf = Vcf(write(tmp_path / "in.vcf", rows, meta))
        names = tuple(genes.split())
        return next(report.findings(vcf, [0], pgx / "definitions", cpic, names, covered))

    return find


@pytest.mark.parametrize(
    ("gene", "rows", "expected"),
    [
        ("UGT1A1", ["2 233760233 C CAT 0/1"], "*1/*28"),
        ("UGT1A1", ["2 233760248 A ATA 0/1"], "*1/*28"),
        ("UGT1A1", ["2 233760246 ATAA ATATAA 1/1"], "*28/*28"),
        ("UGT1A1", ["2 233760233 C CAT 0/1", "2 233760233 CAT C 0/1"], "*28/*36"),
        ("UGT1A1", ["2 233760233 C CAT 1/.", "2 233760233 C CATAT ./1"], "*28/*37"),
        ("UGT1A1", ["2 233760233 C CATATAT 0/1"], ""),
        ("CYP2C9", ["10 94949282 AA A 0/1"], "*1/*6"),
        ("CYP3A4", ["7 99758188 T TT 0/1"], "*1/*20"),
        ("CYP2C9", ["10 94942289 CC TT 0/1"], "*1/*2"),
        ("CYP2C9", ["10 94942290 C A,T,<NON_REF> 0/2"], "*1/*2"),
        ("CYP2C9", ["10 94942290 C T,* 1/2"], ""),
        ("CYP2C9", ["10 94942288 ACCG A 0/1"], ""),
        ("CYP2C9", ["10 94942290 C T ./1"], ""),
        ("TPMT", ["6 18130687 T C 0|1", "6 18138997 C T 1|0"], "*3B/*3C"),
        ("TPMT", ["6 18130687 T C 0|1:1 . . GT:PS", "6 18138997 C T 1|0:2 . . GT:PS"], "*1/*3A"),
        (
            "G6PD",
            ["X 154534419 G A 1"],
            "Mediterranean, Dallas, Panama, Sassari, Cagliari, Birmingham",
        ),
        (
            "RYR1",
            ["19 38572266 T C 0/1", "19 38572267 C T 0/1"],
            "Reference/c.13994_13995delTCinsCT",
        ),
    ],
)
def test_any_spelling_gives_the_same_call(find, gene, rows, expected):
    assert "|".join(find(gene, *rows).calls[0].diplotypes) == expected


def surroundings(site, sites, margin=40):
    """Random bases, but for the gene's sites and the repeats that their indels slide in."""
    first = site.pos - margin
    bases = dict(enumerate(random_bases(3 * margin), first))
    for each in (each for each in sites if each.is_indel):
        unit = each.ref[1:] or min(each.alts, key=len)[1:]
        *repeat, following = (unit * margin)[: each.reach - each.pos + 1]
        bases |= enumerate([*repeat, "ACGT".replace(following, "")[0]], each.pos + 1)
    bases |= {at: base for each in sites for at, base in enumerate(each.ref, each.pos)}
    return first, "".join(bases[at] for at in range(first, first + 3 * margin))


@settings(
    max_examples=25,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(st.sampled_from(["UGT1A1", "CYP2C9", "NUDT15", "CYP3A5"]), st.booleans(), st.data())
def test_a_random_spelling_gives_the_definitions_own_call(pgx, find, gene, indel, data):
    sites = report.read_genes(pgx / "definitions", (gene,))[0].sites
    site = data.draw(st.sampled_from([site for site in sites if site.is_indel == indel]))
    alt = data.draw(st.sampled_from(site.alts))
    first, bases = surroundings(site, sites)
    edited = bases[: site.pos - first] + alt + bases[site.pos - first + len(site.ref) :]
    pos, ref, alts, number = data.draw(spellings(bases, edited))
    found = find(gene, f"{site.chrom[3:]} {first + pos - 1} {ref} {alts} 0/{number}")
    assert found.calls == find(gene, f"{site.chrom} {site.pos} {site.ref} {alt} 0/1").calls


@pytest.mark.parametrize(
    ("rows", "missing"),
    [
        ([], 4),
        (["2 233759000 N <*> 0/0 . END=233770000"], 0),
        (["2 233759000 N <NON_REF> 0/0:0 . END=233770000 GT:DP"], 4),
        (["2 233759000 N <DEL> 0/0 . END=233770000"], 4),
        (["2 233759000 N <*> 0/0 . END=233760240"], 3),
        (["2 233759000 N <*> 0/0 . END=233760240", "2 233760241 T <*> 0/0 . END=233770000"], 0),
        (["2 233759924 C T 0/0 RefCall"], 3),
    ],
)
def test_a_position_is_missing_until_a_record_covers_it(find, rows, missing):
    assert len(find("UGT1A1", *rows, covered=False).calls[0].missing_positions) == missing


@pytest.mark.parametrize("cell", ["./.", "0/1 LowQual", "0/."])
def test_a_failed_call_is_missing_even_in_a_vcf_that_covers_the_rest(find, cell):
    (call,) = find("UGT1A1", f"2 233760498 G A {cell}").calls
    assert call.missing_positions == ("chr2:233760498",)


def test_an_indel_from_bcftools_is_uncertain(find):
    meta = GRCH38 + "##bcftools_callCommand=call -mv\n"
    indel, snv = "2 233760233 C CAT 0/1", "2 233760498 G A 0/1"
    assert "bcftools" in find("UGT1A1", indel, meta=meta).calls[0].uncertainty[0]
    assert find("UGT1A1", snv, meta=meta).calls[0].uncertainty == ()
    assert find("UGT1A1", indel).calls[0].uncertainty == ()


@pytest.mark.parametrize("meta", ["##contig=<ID=7,length=159138663>\n", ""])
def test_grch37_is_refused(find, meta):
    with pytest.raises(UserError, match="GRCh37"):
        find("CYP3A5", "7 99672916 C T 0/1", meta=meta)


def test_an_allele_that_the_table_lacks_is_not_normal(find):
    assert find("RYR1", "19 38473635 A G 0/1").calls[0].phenotypes == ("Indeterminate",)


def test_two_gene_rows_and_guidelines_with_no_table(find, pgx):
    found = find("CYP2C19 CYP2C9", *STAR_2, cpic=pgx / "cpic")
    drugs = {each.drug: each for each in found.recommendations}
    assert drugs["amitriptyline"].lookup == {"CYP2C19": "Poor Metabolizer", "CYP2D6": "No Result"}
    assert drugs["amitriptyline"].text
    assert (drugs["warfarin"].status, drugs["warfarin"].text) == (
        "guideline exists, no table",
        None,
    )
    assert "codeine" not in drugs


def test_one_gene_can_decide_beside_an_indeterminate_one(find, pgx):
    def halothane(*rows):
        found = find("CACNA1S RYR1", "19 38473635 A G 0/1", *rows, cpic=pgx / "cpic")
        return next(each for each in found.recommendations if each.drug == "halothane")

    assert halothane().status == "no row for this result"
    assert "contraindicated" in halothane("1 201091993 G A 0/1").text


def test_candidates_that_disagree_get_no_text(find, pgx):
    rows = ["2 233759924 C T 0/1", "2 233760233 C CAT ./."]
    (row,) = find("UGT1A1", *rows, cpic=pgx / "cpic").recommendations
    assert (row.drug, row.status, row.text) == ("atazanavir", "candidates disagree", None)


def test_the_command_writes_calls_and_quotes_cpic_word_for_word(pgx, tmp_path):
    out, quoted = tmp_path / "out.tsv", tmp_path / "cpic.tsv"
    given = {"gene": ["cyp2c19"], "cpic": pgx / "cpic", "absent_is_reference": True}
    vcf, folder = write(tmp_path / "in.vcf", STAR_2), pgx / "definitions/alleles"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("seqwarrant.cli.pgx.limit_threads", lambda _: None)
        patch.setattr(report, "read_genes", report.read_genes.__wrapped__)
        command(vcf, out, folder, recommendations=quoted, **given)
        command(vcf, tmp_path / "out.json", folder, **given)
    assert pl.read_csv(out, separator="\t").row(0)[:4] == (
        "S",
        "CYP2C19",
        "*2/*2",
        "Poor Metabolizer",
    )
    assert json.loads((tmp_path / "out.json").read_text())[0]["calls"][0]["diplotypes"] == ["*2/*2"]
    rows = pl.read_csv(quoted, separator="\t").filter(drug="clopidogrel", population="CVI ACS PCI")
    texts = [
        r["drugrecommendation"] for r in json.loads((pgx / "cpic/recommendation.json").read_text())
    ]
    assert rows["text"].item() in texts
    assert rows["text"].item().startswith("Avoid clopidogrel")
    assert rows["strength"].item() == "Strong"
