import openpyxl
import polars as pl
import pytest

from seqwarrant.genome.vcf import Vcf, read_alleles
from seqwarrant.spec.errors import UserError

SITES = [("chr1", 5, "A", "T"), ("chr1", 9, "GA", "G")]


def sites(path):
    vcf = Vcf(path)
    assert vcf.samples == []
    return pl.concat(vcf.records())["chrom", "pos", "ref", "alt"].rows()


@pytest.mark.parametrize(
    "text",
    [
        "chrom\tpos\tref\talt\nchr1\t5\tA\tT\nchr1\t9\tGA\tG\n",
        "\ufeffGene,Chr,Position,Alt,Ref\r\nX,chr1,5,T,A\r\nY,chr1,9,G,GA",
        "#CHROM POS REF ALT GENE\nchr1 5 A T ATM\nchr1 9 GA G CAT\n",
        "#CHROM POS GENE ALT REF\nchr1 5 BRCA1 T A\nchr1 9 TP53 G GA\n",
        "#CHROM POS REF ALT\nchr1 5 A T\nchr1 9 GA G\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_table_is_a_list_of_candidates(tmp_path, text, encoding):
    (tmp_path / "list").write_bytes(text.encode(encoding))
    assert sites(tmp_path / "list") == SITES


def test_a_table_takes_the_alleles_that_a_vcf_does(tmp_path):
    (tmp_path / "list").write_text('chr,pos,end,ref,alt\n1,5,50,A,<DEL>\n1,7,7,A,"*, R"\n')
    found = read_alleles(tmp_path / "list", None)
    assert found["alt", "end"].rows() == [("<DEL>", 50), ("*", 7), ("R", 7)]


def test_a_workbook_is_one_too(tmp_path):
    book = openpyxl.Workbook()
    for row in [("chrom", "pos", "ref", "alt"), *SITES]:
        book.active.append(row)
    book.save(tmp_path / "list")
    assert sites(tmp_path / "list") == SITES


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("chrom,pos,ref,alt\nchr1,9,A,-", "row 2: alt cannot be '-'.*the base before"),
        ("chrom,pos,ref,alt\nchr1,1.2E+07,A,T", "pos cannot be .*plain digits"),
        ("pos,ref,alt\n9,A,T", "chrom is missing"),
        ("chrom,start,end,ref,alt\nchr1,8,9,A,T", "no header with a `pos` column"),
        ("chrom,pos,ref,alt,GT\nchr1,9,A,T,0/0", "has a gt column"),
        ("rs123\nrs456\n", "table with the columns chrom, pos, ref and alt"),
    ],
)
def test_a_table_with_two_readings_is_refused(tmp_path, text, says):
    (tmp_path / "list").write_text(text)
    with pytest.raises(UserError, match=says):
        Vcf(tmp_path / "list")
