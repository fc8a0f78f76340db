import base64
import re


def report(lab):
    """The report and its governance page. Building it changes no record and no result."""
    before = (lab / "audit/ledger.jsonl").read_bytes(), lab.results()
    lab.snakemake("--report", "report.html", cores=None).ok()
    assert ((lab / "audit/ledger.jsonl").read_bytes(), lab.results()) == before
    whole, page = (lab / "report.html").read_text(), lab / "work/report/governance.html"
    embedded = re.findall(r'filename=governance.html;base64,([^"]+)', whole)
    assert list(map(base64.b64decode, embedded)) == [page.read_bytes()]
    return whole, page.read_text()


def test_the_report_needs_no_warrant_and_shows_a_lost_result(finished):
    finished.cli("revoke").ok()
    lost = (finished / "results/report/top.html").rename(finished / "lost")
    whole, page = report(finished)
    assert "record was <strong>NOT verified" in whole
    assert "Observed calls" in whole and "filename=counts.html" in whole
    assert "results/report/top.html is missing" in page
    assert "<td>revoked</td>" in page
    assert "<strong>not released" in whole
    lost.rename(finished / "results/report/top.html")
    faults = finished.cli("verify", "--file", "report.html", "--json").json["faults"]
    assert faults == ["report.html: It leaves out results/report/top.html."]


def test_a_copy_without_its_inputs_still_has_its_governance(finished):
    (finished / "data/A.vcf").unlink()
    whole, page = report(finished)
    assert "record was <strong>verified" in whole
    assert "A test" in page
