import openpyxl
import pytest

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.sheet import read_sheet

ROWS = [["sample", "reads", "sex"], ["007", "é 1.bam", "female"], ["NA", "b.bam", ""]]
EXPECTED = [("007", "é 1.bam", "female"), ("NA", "b.bam", None)]


def read(path):
    problems = []
    samples = read_sheet(path, problems)
    return [(s.sample, s.reads, s.sex) for s in samples], problems


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ["\t", ",", ";", " ; "])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_every_saved_form_gives_the_same_samples(tmp_path, encoding, separator, newline):
    rows = [["My study", ""], [], ["", "Sample", "READS", "Sex", ""], ["", "", ""]]
    rows += [["", *row, ""] for row in ROWS[1:]]
    (path := tmp_path / "s.tsv").write_bytes(
        newline.join(map(separator.join, rows)).encode(encoding)
    )
    assert read(path) == (EXPECTED, [])


def test_a_workbook_gives_what_its_cells_show(tmp_path):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active["A2"].value, book.active["A2"].number_format = 7, "000"
    book.save(path := tmp_path / "s.xlsx")
    assert read(path) == (EXPECTED, [])


def test_every_bad_row_is_named(tmp_path):
    names = ["a,b", "a/b", "a b", "$(x)", "#2", "1e5", "a.b_c-d", "A.B_C-D"]
    rows = "".join(f"{name}\tx.bam\n" for name in names) + "fq\tr_1.fastq.gz\nnone\t\n"
    (path := tmp_path / "s.tsv").write_text(f"sample\treads\n{rows}")
    samples, problems = read(path)
    assert [name for name, _, _ in samples] == ["1e5", "a.b_c-d"]
    assert [int(p.split(" row ")[1].split(":")[0]) for p in problems] == [2, 3, 4, 5, 6, 9, 10, 11]
    assert "Align it" in problems[-2]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("name\treads\nA\ta.bam\n", "no header with a `sample` column"),
        ("sample\treads\tplatfrom\nA\ta.bam\twgs\n", "looks like platform"),
        ("sample,reads\nA,a,b.bam\n", "stands under no column"),
        ('sample,reads,note\nA,a.bam,"x\nB,b.bam,y\n', "a quote opens a cell"),
        ("sample\treads\n", "lists 0 samples"),
    ],
)
def test_an_ambiguous_sheet_is_refused(tmp_path, text, says):
    (path := tmp_path / "s.tsv").write_text(text)
    with pytest.raises(UserError, match=says):
        read(path)
