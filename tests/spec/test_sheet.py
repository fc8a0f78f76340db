import datetime
from zipfile import ZipFile

import openpyxl
import pytest

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.paths import typed_path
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
        ("sample reads vcf\nA   a.vcf\n", "row 2: a cell is missing"),
    ],
)
def test_an_ambiguous_sheet_is_refused(tmp_path, text, says):
    (path := tmp_path / "s.tsv").write_text(text)
    with pytest.raises(UserError, match=says):
        read(path)


@pytest.mark.parametrize(
    "text",
    [
        '"","sample","reads","sex"\n"1","007","é 1.bam","F"\n"2","NA","b.bam",NA\n',  # write.csv
        '"sample"\t"reads"\t"sex"\n"1"\t"007"\t"é 1.bam"\t"F"\n"2"\t"NA"\t"b.bam"\tNA\n',
        '"sample" "reads" "sex"\n"1" "007" "é 1.bam" "F"\n"2" "NA" "b.bam" NA\n',  # write.table
        ",sample,reads,sex\n0,007,é 1.bam,female\n1,NA,b.bam,nan\n",  # pandas
        "sep=;\nsample;reads;Gender\n007\xa0;“é 1.bam”;f\n\u200bNA;b.bam;#N/A\n",
        "Sample,batch 7\n\nsample,reads,sex,fastq\n007,é 1.bam,f,r1.fq.gz\nNA,b.bam,,r2.fq.gz\n",
        'sample   reads\tsex\n007      "é 1.bam"  female\nNA\tb.bam    -\n',
    ],
    ids=range(7),
)
def test_what_programs_write_and_people_type_gives_the_same_samples(tmp_path, text):
    (path := tmp_path / "s.csv").write_text(text)
    assert read(path) == (EXPECTED, [])


def test_the_words_for_no_value_are_blank_but_initials_are_not(tmp_path):
    words = ["NA", "#NA", "#N/A", "<NA>", "null", "Unknown", "NR"]
    rows = "".join(f"S{number},a.vcf,{word}\n" for number, word in enumerate(words))
    (path := tmp_path / "s.csv").write_text(f"sample,vcf,subject\n{rows}")
    assert [sample.subject for sample in read_sheet(path, [])] == [None] * 6 + ["NR"]


def workbook(path, change, rows=ROWS):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(path)
    return path


def rewrite(path, old, new):
    """Change the first worksheet's XML, to what other programs write."""
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    assert old in members[sheet]
    members[sheet] = members[sheet].replace(old, new)
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("claimed", [b"A1", b"A1:XFD1048576"])
def test_a_worksheets_claim_of_its_size_is_not_believed(tmp_path, claimed):
    path = workbook(tmp_path / "s.xlsx", lambda book: None)
    assert read(rewrite(path, b'"A1:C3"', b'"%s"' % claimed)) == (EXPECTED, [])


def test_a_formula_gives_its_result_and_never_passes_for_an_empty_cell(tmp_path):
    path = workbook(tmp_path / "s.xlsx", lambda book: book.active.cell(2, 3, "=D2"))
    assert "row 2: sex is '=D2', a formula with no result" in read(path)[1][0]
    rewrite(rewrite(path, b'r="C2"', b'r="C2" t="str"'), b"</f>", b"</f><v>female</v>")
    assert read(path) == (EXPECTED, [])


def test_a_merged_cell_holds_for_each_row_and_a_filtered_row_counts(tmp_path):
    def change(book):
        book.active.merge_cells("C2:C3")
        book.active.row_dimensions[3].hidden = True

    samples, _ = read(workbook(tmp_path / "s.xlsx", change))
    assert [(name, sex) for name, _, sex in samples] == [("007", "female"), ("NA", "female")]


def test_of_two_worksheets_with_samples_neither_is_guessed(tmp_path):
    def change(book, state="visible"):
        book.create_sheet("Notes", 0).append(["sample", "who sent it"])
        (old := book.create_sheet("Old", 0)).sheet_state = state
        old.append(ROWS[0])
        old.append(["X", "x.bam"])
        book.active = 2

    with pytest.raises(UserError, match=r"two worksheets .*'Old' and 'Sheet'"):
        read(workbook(tmp_path / "s.xlsx", change))
    assert read(workbook(tmp_path / "s.xlsx", lambda b: change(b, "hidden"))) == (EXPECTED, [])


@pytest.mark.parametrize(
    ("value", "form", "name"),
    [
        (1.1, "0.00", "1.10"),
        (7, '"S"000', "S007"),
        (12345, "General", "12345"),
        (100000, "0.00E+00", None),
        (1234567890123456000, "0", None),
        (datetime.date(2026, 3, 1), "d-mmm", None),
    ],
)
def test_a_name_is_what_its_cell_shows_unless_the_spreadsheet_changed_it(
    tmp_path, value, form, name
):
    def change(book):
        book.active.cell(2, 1, value).number_format = form

    samples, problems = read(workbook(tmp_path / "s.xlsx", change, ROWS[:2]))
    assert [sample[0] for sample in samples] == [name] * bool(name)
    assert name or "Format the column as Text" in problems[0]


@pytest.mark.parametrize("content", [b"\xd0\xcf\x11\xe0" + bytes(600), b"PK\x03\x04 cut"], ids=len)
def test_another_kind_of_workbook_is_told_how_to_be_saved(tmp_path, content):
    (path := tmp_path / "s.xls").write_bytes(content)
    with pytest.raises(UserError, match=r"Save it as \.xlsx"):
        read(path)


def test_a_windows_path_is_followed_and_an_unseen_difference_is_shown(lab):
    (lab / "data/B.vcf").rename(lab / "data/e\u0301.vcf")
    (lab / "config/samples.tsv").write_text("sample\tvcf\nA\tdata\\A.vcf\nB\tdata/\xe9.vcf\n")
    text = " ".join(lab.cli("check").text.split())
    assert r"row 3: 'data/\xe9.vcf' does not exist, but 'data/e\u0301.vcf' does" in text
    assert "row 2" not in text


def test_a_locale_that_cannot_spell_a_path_is_named(monkeypatch):
    monkeypatch.setattr("os.fsencode", lambda text: text.encode("ascii"))
    with pytest.raises(UserError, match="Set PYTHONUTF8=1"):
        typed_path("é.bam")
