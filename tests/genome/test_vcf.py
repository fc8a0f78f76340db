import gzip

import pysam.bcftools
import pytest

from seqwarrant.genome import large_text
from seqwarrant.genome.alleles import WRONG_REF
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import Vcf, read_alleles
from seqwarrant.spec.errors import UserError
from tests.builders.genome import write_fasta, write_vcf

RECORDS = ["1 9 . G T,C . . DP=3 GT 1/2", "1 5 . A . . . . GT 0/0", "1 3 rs1 CAA CA . . . GT 0/1"]
ALLELES = [(0, 1, "1", 9, "G", "T"), (0, 2, "1", 9, "G", "C"), (2, 1, "1", 3, "CA", "C")]


@pytest.fixture
def clean(tmp_path):
    options = {"samples": ["007"], "info": ["DP 1 Integer"], "contigs": {"1": 99}}
    return write_vcf(tmp_path / "clean.vcf", RECORDS, **options)


def alleles(path):
    return read_alleles(path, None).drop("end", "problem").rows()


def through_a_spreadsheet(content):
    rows = [line.split("\t") for line in content.decode().splitlines()]
    quoted = (
        ['"' + cell.replace('"', '""') + '"' if "," in cell else cell for cell in row]
        for row in rows
    )
    return "".join("\t".join(row + [""] * (11 - len(row))) + "\r\n" for row in quoted).encode()


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress,
        through_a_spreadsheet,
        lambda content: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"),
        lambda content: content.replace(b"\n", b"\n\n"),
        lambda content: content.rstrip(),
        lambda content: content.replace(b"\n", b"\t\t\n"),
        lambda content: content.replace(b"\n", b" \t \n"),
        lambda content: content.replace(b"\tG\t", b"\t G \t"),
        lambda content: content.replace(b"\t", b"  "),
        lambda content: content.replace(b"\t9\t", b"\t9.0\t"),
        lambda content: content + content[: content.index(b"\n1\t") + 1],
        lambda content: content.replace(b"About", b"Caf\xe9"),
        lambda content: content[content.index(b"#CHROM") :],
        lambda content: content.decode().replace("\n", "\r\n").encode("utf-16"),
    ],
)
@pytest.mark.parametrize("block_bytes", [10, 10_000])
def test_a_file_as_people_save_it_reads_the_same(clean, saved, block_bytes, monkeypatch):
    monkeypatch.setattr(large_text, "BLOCK_BYTES", block_bytes)
    clean.write_bytes(saved(clean.read_bytes()))
    assert alleles(clean) == ALLELES
    assert Vcf(clean).samples == ["007"]


@pytest.mark.parametrize("kind", "bu")
def test_bcf_is_told_by_its_content(clean, tmp_path, kind):
    pysam.bcftools.view("-O", kind, "-o", str(tmp_path / "x"), str(clean), catch_stdout=False)
    assert alleles(tmp_path / "x") == ALLELES


def test_records_are_numbered_across_blocks(clean, monkeypatch):
    monkeypatch.setattr(large_text, "BLOCK_BYTES", 10)
    assert alleles(clean) == ALLELES


def test_only_a_structural_variant_may_lie_on_a_telomere(tmp_path):
    reference = Reference(write_fasta(tmp_path / "r.fa", {"1": "ACGT"}))
    records = ["1 0 . N <DEL>", "1 5 . N N[1:2[", "1 5 . N A", "1 6 . N <DEL>"]
    found = read_alleles(write_vcf(tmp_path / "v.vcf", records), reference)
    assert found["problem"].to_list() == [None, None, WRONG_REF, WRONG_REF]


def test_a_symbolic_allele_ends_where_info_says_even_undeclared(tmp_path):
    records = [
        "1 5 . A <DEL> . . CIEND=1;END=50",
        "1 5 . A <DEL>,<INS> . . SVLEN=-9,70",
        "1 5 . A *",
    ]
    found = read_alleles(write_vcf(tmp_path / "v.vcf", records), None)
    assert found["end"].to_list() == [50, 14, 5, 5]


@pytest.mark.parametrize(
    ("damaged", "message"),
    [
        (lambda content: content[:-12], "truncated"),
        (lambda content: gzip.compress(content)[:-10], "truncated"),
        (lambda content: gzip.compress(content)[:10] + b"\xff" * 99, "damaged"),
        (lambda content: gzip.compress(content)[:-8] + bytes(8), "damaged"),
        (lambda content: gzip.compress(content) + b"more", "damaged"),
        (lambda content: content.replace(b"\t9\t", b"\t9.5\t"), "no whole number"),
        (lambda content: content.replace(b"1/2\n", b"1/2"), "more than the 10 columns"),
        (lambda content: content[:-3], "inside its last line"),
        (lambda content: content.replace(b"GT\t0/1\n", b"GT:DP\t0/1"), "inside its last line"),
        (lambda content: content.replace(b"\t", b","), "separated by tabs"),
        (lambda content: content[content.index(b"\n1\t") :], "not a VCF"),
        (lambda content: b"1\t8\t9\tG\tT\n", "not a VCF"),
        (lambda content: b"1\t8\tG\tT\tATM\n", "not a VCF"),
        (lambda content: b"1 8 . G -\n", "base before it"),
        (lambda content: b"1 8 . - T\n", "base before it"),
        (lambda content: b"1 8 . G del\n", "base before it"),
        (lambda content: b"1 8 . G T/C\n", "commas between ALTs"),
        (lambda content: content.replace(b"T,C", b"T," * 10_000 + b"C"), "over 10,000 ALTs"),
        (
            lambda content: content.replace(b"G\tT,C", b"G" * 10**5 + b"\t" + b"T," * 500 + b"C"),
            "over 50,000,000 bases",
        ),
        (lambda content: b"", "not a VCF"),
    ],
)
def test_a_damaged_file_is_refused_by_name(clean, damaged, message):
    clean.write_bytes(damaged(clean.read_bytes()))
    with pytest.raises(UserError, match=rf"clean\.vcf.*{message}"):
        alleles(clean)


@pytest.mark.parametrize("heading", ["", "#CHROM\tPOS\tID\tREF\tALT\n", "chrom pos id ref alt\n"])
def test_a_typed_list_needs_only_five_columns(tmp_path, heading):
    (tmp_path / "v").write_text(f"{heading}1 9 . g t,c\n1\t5\t.\tA\t.\t\t\n1  3  rs1  CAA  CA")
    assert alleles(tmp_path / "v") == ALLELES


def test_padding_or_case_does_not_fail_a_filter_or_a_genotype(clean):
    clean.write_text(clean.read_text().replace(".\tDP=3\tGT\t", " pass \tDP=3\tGT \t "))
    (records,) = Vcf(clean).records()
    assert records.select("filter", "format", "sample_0").row(0) == ("PASS", "GT", "1/2")


@pytest.mark.parametrize("last", ["Y 7 . A T . . . GT 1", "1 7 . A T . . . GT:AD:DP ./."])
def test_a_short_last_genotype_needs_no_newline(tmp_path, last):
    path = write_vcf(tmp_path / "v.vcf", [last], samples=["S"])
    path.write_bytes(path.read_bytes().rstrip())
    assert alleles(path) == [(0, 1, last[0], 7, "A", "T")]


@pytest.mark.parametrize("alt", ["Y", "<INS:ME:ALU>", "T]2:5]", "-", "del", "HGMD_MUTATION", ""])
def test_an_odd_allele_in_a_programs_file_is_kept_as_it_is_spelled(tmp_path, alt):
    path = write_vcf(tmp_path / "v.vcf", ["1 5 . AA CC", "1 6 . A T"])
    path.write_text(path.read_text().replace("AA\tCC", f"TA\t{alt}"))
    assert [row[3:] for row in alleles(path)] == [(5, "TA", alt or "-"), (6, "A", "T")]


@pytest.mark.parametrize(
    ("info", "whole"),
    [("AF=1", True), ("AF=1;DB", True), (".", True), ("DB;A", False), ("AF", False)],
)
def test_a_site_that_stops_at_a_key_is_not_whole(tmp_path, info, whole):
    vcf = Vcf(write_vcf(tmp_path / "v.vcf", [], info=["AF A Float", "DB 0 Flag", "DBS 0 Flag"]))
    assert vcf.is_whole(f"1\t5\t.\tA\tT\t.\t.\t{info}".encode()) is whole


def test_an_endless_line_is_refused(clean, monkeypatch):
    monkeypatch.setattr(large_text, "MAX_LINE_BYTES", 2**20)
    clean.write_bytes(gzip.compress(b"#" * 2**21))
    with pytest.raises(UserError, match="a line of over 1 MiB"):
        Vcf(clean)


def test_bgzip_cut_between_blocks_is_refused(tmp_path):
    path = write_vcf(tmp_path / "v.vcf.gz", ["1 5 . A T"])
    path.write_bytes(path.read_bytes()[:-28])
    with pytest.raises(UserError, match="truncated"):
        Vcf(path)


def test_sites_may_all_lack_their_last_columns_but_not_the_last_site_alone(tmp_path):
    path = write_vcf(tmp_path / "v.vcf", ["1 5 . A T", "1 6 . A TGC"])
    whole = path.read_text()
    path.write_text(whole.replace("\t.\t.\t.", "").replace("INFO", "INFO\tFORMAT"))
    assert read_alleles(path, None)["alt"].to_list() == ["T", "TGC"]
    path.write_text(whole[: whole.index("GC")])
    with pytest.raises(UserError, match="truncated"):
        read_alleles(path, None)
