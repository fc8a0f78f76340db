import gzip
import os

import numpy as np
import openpyxl
import polars as pl
import pysam
import pysam.bcftools
import pytest

from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import UserError
from seqwarrant.steps.analyses.gwas import ABSENT, INVARIANT, proxies
from seqwarrant.steps.analyses.leads import Lead, read_leads
from seqwarrant.steps.analyses.linkage import carriers, r_squared
from seqwarrant.steps.analyses.panel import Panel
from tests.builders.genome import write_fasta
from tests.builders.panel import write_panel

LEAD = "0|1 1|1 0|0 1|0 0|0 0|1"
RECORDS = [
    ("1", 5, "rs5", "A", "G", LEAD),
    ("1", 101, "rs101", "A", "G", LEAD),
    ("1", 105, "rs105;x", "A", "C,T", "0|2 2|2 0|1 2|0 1|0 0|2"),
    ("1", 109, ".", "A", "C", "0/1 1/1 ./. 0/1 0/0 0/1"),
    ("1", 113, "rs113", "A", "C", "0|0 0|0 0|0 0|0 0|0 0|0"),
    ("1", 117, "rs117", "A", "C", "1|0 1|1 0|0 0|1 0|0 1|0"),  # Alike in dosage alone.
    ("1", 121, "rs121", "ACG", "ATG", LEAD),
    ("1", 125, "rs125", "T", "G", LEAD),  # A wrong REF.
]


@pytest.fixture
def genome(tmp_path):
    write_fasta(tmp_path / "genome.fa", {"chr1": "ACGT" * 100, "chrX": "ACGT" * 10})
    return Reference(tmp_path / "genome.fa")


def loci(genome, leads, panel=None):
    folder = genome.path.parent
    (folder / "leads").write_text(leads)
    panel = panel or write_panel(folder / "panel.vcf", RECORDS)
    out = {"loci": folder / "loci.parquet", "alleles": folder / "alleles.parquet"}
    proxies(leads=folder / "leads", panel=panel, reference=genome.path, r2=1, window=50, **out)
    return pl.read_parquet(out["loci"])


@pytest.mark.parametrize("mark", "|/")
@pytest.mark.parametrize("haploids", [0, 40])
def test_r_squared_is_the_squared_correlation_over_those_called(mark, haploids):
    chance = np.random.default_rng(1)
    a = chance.integers(0, 3, (201, 2))
    b = np.where(chance.random(a.shape) < 0.2, chance.integers(0, 3, a.shape), a)
    sites, called = [], np.ones(len(a), bool)
    for site in (a, b):
        site[:haploids, 1] = site[:haploids, 0]
        cells = [f"{x}{mark}{y}:9" for x, y in site]
        cells[:haploids] = map(str, site[:haploids, 0])
        for sample in chance.integers(haploids, len(a), 15):
            cells[sample], called[sample] = "./1", False
        sites.append(carriers("\t".join(cells).encode(), len(a), 2)[1])
    x, y = (
        np.concatenate([has[:, 0], has[haploids:, 1]]) if mark == "|" else has.sum(1)
        for has in (a[called] == 2, b[called] == 2)
    )
    how = "haplotypes" if mark == "|" else "dosages"
    assert r_squared(*sites) == (pytest.approx(np.corrcoef(x, y)[0, 1] ** 2), how)


@pytest.mark.parametrize("form", ["vcf", "tbi", "bcf", "stale"])
@pytest.mark.parametrize("leads", ["rs101\n", "chr,pos,rsid\n1,101,rs101\n"])
def test_every_form_of_panel_gives_the_same_proxies(genome, tmp_path, form, leads):
    panel = write_panel(tmp_path / "panel.vcf", RECORDS)
    if form == "bcf":
        out = tmp_path / "panel.bcf"
        pysam.bcftools.view("-Ob", "-o", str(out), str(panel), catch_stdout=False)
        pysam.bcftools.index(str(panel := out))
    elif form != "vcf":
        panel = tmp_path / pysam.tabix_index(str(panel), preset="vcf")
    if form == "stale":
        os.utime(f"{panel}.tbi", (1, 1))
    (link := tmp_path / "link").symlink_to(panel)
    assert bool(Panel(link, genome).index) == (form in ("tbi", "bcf"))
    assert loci(genome, leads, link).select("pos", "alt", "r2", "is_lead", "ld").rows() == [
        (101, "G", 1, True, "haplotypes"),
        (105, "T", 1, False, "haplotypes"),
        (109, "C", 1, False, "dosages"),
        (122, "T", 1, False, "haplotypes"),
    ]


def test_a_lead_is_found_however_the_panel_pads_it(genome, tmp_path):
    panel = pysam.tabix_index(str(write_panel(tmp_path / "panel.vcf", RECORDS)), preset="vcf")
    lead = loci(genome, "1:122:C:T\n", tmp_path / panel).filter("is_lead")
    assert lead.select("id", "pos", "r2").rows() == [("rs121", 122, 1)]


def test_a_lead_with_no_proxies_says_why(genome):
    rows = ["rs113,,,,", "rs9,,,,", ",1,201,A,T", ",1,205,C,T", ",7,1,,", "rs7,1,101,,"]
    found = loci(genome, "\n".join(["id,chrom,pos,ref,alt", *rows]))
    assert found.select("locus", "alt", "ld").rows() == [
        ("rs113", "C", INVARIANT),
        ("rs9", None, ABSENT),
        ("chr1:201:A>T", "T", ABSENT),
        ("chr1:205", None, "REF differs from the reference"),
        ("7:1", None, "contig not in the reference"),
        ("rs7", None, ABSENT),  # The panel has another variant there.
    ]


@pytest.mark.parametrize(
    "text",
    [
        "chrom\tpos\trsid\tref\talt\nchr1\t101\trs101\tA\tG\n",
        "Hits\n\nCHR;BP;SNP;A1;A2;P\n1;101.0;RS101;a;g;1e-9\n",
        "chromosome,base_pair_location,effect_allele,other_allele,rsid\n1,101,G,A,rs101\n",
        "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
        "1\t101\trs101\tA\tG\t.\t.\t.\n",
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_leads_are_read_as_people_keep_them(genome, tmp_path, text, pack):
    (tmp_path / "leads").write_bytes(pack(text.encode()))
    wanted = Lead("rs101", "rs101", "chr1", 101, ((101, "A", "G"),))
    assert read_leads(tmp_path / "leads", genome) == [wanted]


def test_the_words_for_no_value_are_blank_but_a_contig_called_u_is_not(genome, tmp_path):
    (tmp_path / "leads").write_text("rsid,chrom,pos\nrs1,NR,NR\nrs2,#NA,<NA>\nrs3,U,5\n")
    found = [lead[1:4] for lead in read_leads(tmp_path / "leads", genome)]
    assert found == [("rs1", None, None), ("rs2", None, None), ("rs3", "U", 5)]


def test_a_catalog_row_may_hold_several_variants(genome, tmp_path):
    book = openpyxl.Workbook()
    rows = [("1;23", "5;9", "rs5; rs9"), (None, None, "rs1 x rs2 x rs9"), (1, 5, "rs5")]
    for row in [("CHR_ID", "CHR_POS", "SNPS"), *rows]:
        book.active.append(row)
    book.save(tmp_path / "leads")
    assert [lead[1:4] for lead in read_leads(tmp_path / "leads", genome)] == [
        ("rs5", "chr1", 5),
        ("rs9", "chrX", 9),
        ("rs1", None, None),
        ("rs2", None, None),
    ]


@pytest.mark.parametrize(
    ("leads", "says"),
    [
        ("chrom,pos\n1,1.01E+02\n", "row 2: '1.01E.02' is not a position"),
        ("rs1\nBRCA1\n", "line 2: 'BRCA1' places no variant"),
        ("chrom,pos\n", "lists no variant"),
        ("rs9\n", "No lead of"),
    ],
)
def test_faulty_leads_are_refused(genome, leads, says):
    with pytest.raises(UserError, match=says):
        loci(genome, leads)
