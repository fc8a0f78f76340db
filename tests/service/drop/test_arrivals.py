"""Which dropped files are taken in, and when."""

import hashlib
import os
from pathlib import Path

import pysam
import pytest

from seqwarrant.governance.project import Project
from seqwarrant.service.drop import completeness, watcher
from seqwarrant.storage import digests
from tests.builders.drop import drop, listed, once


def test_content_decides_what_is_new(lab, heads):
    drop(lab, "a.vcf")
    drop(lab, "copy.vcf")
    assert sorted(row["state"] for row in once(lab).ok().json["ended"]) == ["done", "repeat"]
    assert listed(lab)["copy.vcf"]["state"] == "repeat"
    drop(lab, "a.vcf")
    once(lab).ok()
    assert len(heads.started) == 1
    drop(lab, "a.vcf", "B")
    once(lab).ok()
    assert len(set(heads.started)) == 2
    assert {path.name for path in (lab / "drop").iterdir()} == {".kept", "a.vcf", "copy.vcf"}
    kept = {path.read_text() for path in (lab / "drop/.kept").iterdir()}
    assert kept == {(lab / f"data/{name}.vcf").read_text() for name in "AB"}


def test_an_idle_pass_opens_no_dropped_file(lab, heads, monkeypatch):
    drop(lab, "a.vcf")
    once(lab).ok()
    opened, of_file = [], digests.of_file
    monkeypatch.setattr(digests, "of_file", lambda path: opened.append(path) or of_file(path))
    (lab / "drop/notes.txt").touch()
    assert once(lab).ok().json == {"ok": True, "problems": [], "ended": [], "left": []}
    assert not [path for path in opened if "drop" in path.parts]


def test_a_file_waits_until_it_is_complete(lab, heads):
    whole = (lab / "data/A.vcf").read_bytes()
    for name in (".a.vcf.Xy12", "a.vcf.part", "a.vcf", "b.tmp.vcf", "odd\udcff.vcf", "sum.vcf"):
        (lab / "drop" / name).write_bytes(whole)
    (lab / "drop/cut.vcf").write_bytes(whole[:-2])
    (lab / "drop/link.vcf").symlink_to(lab / "data/B.vcf")
    (lab / "drop/m.tsv").write_text(f"file\tmd5\nsum.vcf\t{'0' * 32}\nlost.bam\t\n")
    once(lab).ok()
    left = {file: row["reason"] for file, row in listed(lab).items()}
    says = {
        "a.vcf": "still be arriving",
        "cut.vcf": "before its end",
        "link.vcf": "link out",
        "sum.vcf": "checksum",
        "lost.bam": "has not come",
        r"'odd\udcff.vcf'": "Rename",
    }
    assert left.keys() == says.keys()
    assert all(says[name] in left[name] for name in says)
    assert not heads.started
    (lab / "drop/m.tsv").write_text(f"file\tmd5\nsum.vcf\t{hashlib.md5(whole).hexdigest()}\n")
    assert [row["sample"] for row in once(lab).ok().json["ended"]] == heads.started
    assert [listed(lab)["sum.vcf"]["sample"]] == heads.started


def test_a_folder_that_cannot_be_entered_is_not_passed_over_in_silence(lab, heads, monkeypatch):
    closed, access = {"sent", "lost+found"}, os.access  # No mode would keep root out.
    monkeypatch.setattr(
        os, "access", lambda p, *a, **k: Path(p).name not in closed and access(p, *a, **k)
    )
    for name in closed:
        (lab / "drop" / name).mkdir()
    (lab / "drop/linked").symlink_to(lab / "data")
    once(lab).ok()
    assert {file: row["state"] for file, row in listed(lab).items()} == {
        "linked/": "not taken",
        "sent/": "not taken",
    }
    closed.add("drop")
    assert "drop cannot be read" in once(lab).text


@pytest.mark.parametrize("mode", ["wb", "wc"])
def test_end_markers_tell_a_cut_file(tmp_path, mode):
    path, header = tmp_path / "reads", {"HD": {"VN": "1.6"}, "SQ": [{"SN": "c", "LN": 9}]}
    pysam.AlignmentFile(str(path), mode, header=header, format_options=[b"no_ref=1"]).close()
    assert completeness.is_whole(path)
    for size in (path.stat().st_size - {"wb": 28, "wc": 38}[mode], 20, 0):
        os.truncate(path, size)
        assert not completeness.is_whole(path)


def test_a_manifest_may_come_a_little_later_and_a_faulty_one_holds_its_files(lab, heads):
    drop(lab, "a.vcf")
    drop(lab, "b.vcf", "B")
    watching = watcher.Watcher(Project(lab.root), print, None, None, 4, settle=60)
    assert watching.step() == (0, True)
    (lab / "drop/m.csv").write_text("file,sex\na.vcf,male\nb.vcf,see http://x\n")
    once(lab, settle=0.3).ok()
    (name,) = heads.started
    assert "\tmale" in (lab / "runs" / name / "config/samples.tsv").read_text()
    assert "has faults" in listed(lab)["b.vcf"]["reason"]


def test_each_column_that_a_manifest_names_is_a_sample(lab, heads):
    text = (lab / "data/A.vcf").read_text().replace("\tA\n", "\tJane\tJohn\n")
    (lab / "drop/two.vcf").write_text(text.replace("0/1", "0/1\t1/1"))
    assert "2 samples" in once(lab).ok().json["left"][0]["reason"]
    (lab / "drop/m.csv").write_text("file,sample\ntwo.vcf,Jane\ntwo.vcf,John\n")
    once(lab).ok()
    sheets = [(lab / "runs" / name / "config/samples.tsv").read_text() for name in heads.started]
    assert [sheet.split()[-1] for sheet in sheets] == ["column:1", "column:2"]


def test_two_rows_for_a_vcf_of_one_person_hold_it_back(lab, heads):
    drop(lab, "a.vcf")
    (lab / "drop/m.csv").write_text("file,sample\na.vcf,Jane\na.vcf,John\n")
    assert "Several rows" in once(lab).ok().json["left"][0]["reason"]
    assert not heads.started
