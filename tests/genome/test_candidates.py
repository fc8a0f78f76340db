import openpyxl
import polars as pl
import pytest

from seqwarrant.genome.vcf import Vcf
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
        "#CHROM POS REF ALT\nchr1 5 A T\nchr1 9 GA G\n",
    ],
)
def test_a_table_is_a_list_of_candidates(tmp_path, text):
    (tmp_path / "list").write_bytes(text.encode())
    assert sites(tmp_path / "list") == SITES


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
