import base64
import json
import shutil
from zipfile import ZipFile

import pytest

from seqwarrant.governance.project import Project

TABLE, TOP, PAGE = "results/variants.tsv", "results/report/top.html", "work/report/governance.html"


def checked(lab, file, record="."):
    return lab.cli("verify", record, "--file", file).text


def test_a_mailed_file_is_known_by_its_content(finished):
    shutil.copy(finished / TABLE, finished / "mailed (1).txt")
    assert f"is {TABLE}, as recorded, but not released." in checked(finished, "mailed (1).txt")
    assert "No release covers" in finished.cli("export", "early.zip").ok().text
    finished.cli("release", "--key", finished.home / "ada", "--yes").ok()
    assert "No release covers" not in finished.cli("export", "out.zip").ok().text
    assert f"is {TABLE}, as released." in checked(finished, "mailed (1).txt", "out.zip")
    options = ("--file", "mailed (1).txt", "--file", "data/A.vcf", "--json")
    unchecked = finished.cli("verify", "out.zip", *options).ok().json["unchecked"]
    assert {TABLE, "input sample.A.vcf", "input sample.B.vcf"} & {*unchecked} == {
        "input sample.B.vcf"
    }
    traced = finished.cli("trace", "-C", "out.zip", "mailed (1).txt", "--json").ok().json
    assert (traced["file"], traced["given"]) == (TABLE, "mailed (1).txt")


def test_an_edited_swapped_or_outdated_file_is_a_fault(finished):
    (finished / "variants.tsv").write_bytes((finished / TABLE).read_bytes().replace(b"\n", b"\r\n"))
    assert f"fault: variants.tsv is not {TABLE}. It was edited" in checked(finished, "variants.tsv")
    shutil.copy(finished / "results/calls/B.vcf.gz", finished / "A.vcf.gz")
    assert "it holds what was made as results/calls/B.vcf.gz" in checked(finished, "A.vcf.gz")
    (finished / TABLE).replace(finished / "variants.tsv")
    Project(finished.root).ledger.append("set_aside", files={TABLE: "out of date"})
    assert f"fault: variants.tsv is an earlier {TABLE}" in checked(finished, "variants.tsv")


def report(lab, name, changes):
    """Shaped as Snakemake's, which tests/runner/wiring/test_report.py checks for real."""
    pages = {path: content for path, content in lab.results().items() if "twins" not in path}
    pages = {path: content for path, content in pages.items() if path.endswith(".html")}
    pages |= {PAGE: lab.ledger()[-1]["hash"].encode()} | changes
    listed = {}
    with ZipFile(lab / "report.zip", "w") as archive:
        for number, (path, content) in enumerate(item for item in pages.items() if item[1]):
            archive.writestr(f"report/{(beside := f'data/raw/{number}/page.html')}", content)
            inside = f"data:text/html;base64,{base64.b64encode(content).decode()}"
            listed[path] = {"data_uri": beside if name == "report.zip" else inside}
        front = f'<script id="results">\r\nvar results = {json.dumps(listed)};\r\n</script>'
        archive.writestr("report/report.html", front)
    (lab / "report.html").write_text(front)
    return checked(lab, name)


@pytest.mark.parametrize("name", ["report.html", "report.zip"])
def test_a_reports_pages_are_held_to_the_record(finished, name):
    assert f"{name} is a report of this record" in report(finished, name, {})
    assert f"not the present results: {TOP}." in report(finished, name, {TOP: b"0.99"})
    assert f"It leaves out {TOP}." in report(finished, name, {TOP: None})
    for page in (b"f" * 64, None):
        assert "Governance page is missing, or" in report(finished, name, {PAGE: page})
