import time
from email.utils import formatdate

import polars as pl
import pytest

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.literature import Searches, Topic
from seqwarrant.spec.pgx import GeneCall, Pharmacogenomics, Recommendation
from seqwarrant.steps.literature import asking, topics
from seqwarrant.steps.literature.search import search
from tests.builders.literature import Reply, paper, papers, serving, study


@pytest.fixture
def services(monkeypatch):
    monkeypatch.setattr(asking, "_FIRST_PAUSE_S", 0.001)
    with serving() as services:
        yield services


def found(services, *genes, **changes):
    wanted = [Topic(gene=gene) for gene in genes or ["MLH1"]]
    return list(search(wanted, Searches(**services.section(**changes))))


def ids(searched):
    return [record.id for record in searched.records]


def test_recorded_replies_give_identifiers_and_are_paged(services, data):
    def recorded(*names):
        return [(data / f"literature/{name}.json").read_bytes() for name in names]

    services.scripts["papers"] = recorded(
        "europepmc/search_mlh1_gly67glu", "europepmc/search_no_results"
    )
    services.scripts["studies"] = recorded("ctgov/search_phelan_limit5", "ctgov/search_phelan_next")
    first, second = found(services, "MLH1", "NONE", papers=10, studies=7)
    one = first.papers.records[0]
    assert (one.pmid, one.pmcid, one.doi) == ("36457512", "PMC9706001", "10.3389/fonc.2022.1014859")
    assert len(first.papers.records) == first.papers.hits == 6
    assert (second.papers.status, second.papers.records) == ("retrieved", ())
    assert len(set(ids(first.studies))) == 7 < first.studies.hits
    assert first.studies.records[0].phases == ("PHASE2",)
    opening, following, _ = services.asked["studies"]
    assert following.pop("pageToken").startswith("ZVt07") and following == opening


def test_paging_ends_by_the_token_and_not_by_the_count(services):
    mark = {"nextCursorMark": "Ao+/=", "hitCount": 99}
    services.scripts["papers"] = [papers([paper(n, "T")], **mark) for n in (1, 2)]
    services.scripts["studies"] = [
        {"studies": [], "nextPageToken": "a", "totalCount": 1},
        {"studies": [study(4, "S")]},
    ]
    (topic,) = found(services)
    assert [asked["cursorMark"] for asked in services.asked["papers"]] == ["*", "Ao+/="]
    assert (ids(topic.papers), ids(topic.studies)) == (["1", "2"], ["NCT00000004"])


def test_retractions_and_markup_are_left_out(services):
    title = "&lt;i&gt;MLH1&lt;/i&gt; c.35G>A,\n<sup class='x'>p<0.05</sup>\x1b\u202e"
    rows = [paper(1, "Gone", pubType="Retracted Publication; article"), paper(2, title)]
    services.scripts["papers"] = [papers(rows)]
    (topic,) = found(services, studies=0)
    assert [record.title for record in topic.papers.records] == ["MLH1 c.35G>A, p<0.05"]
    assert topic.papers.query.endswith(' AND NOT PUB_TYPE:"retracted publication"')
    assert topic.studies is None and not services.asked["studies"]


@pytest.mark.parametrize(
    "reply",
    [
        {"errCode": 404, "errMsg": "Invalid page size provided"},
        Reply(b"`filter.phase` is unknown parameter", 400),
        Reply(b"", 302, (("Location", "/elsewhere"),)),
        {"resultList": {"result": [{"id": "../x", "source": "MED"}]}, "studies": [{}]},
        [],
    ],
)
def test_an_error_is_unavailable_for_that_search_alone(services, reply):
    services.scripts = {"papers": [reply], "studies": [reply]}
    first, second = found(services, "A1", "B1")
    assert [s.status for s in first.searches] == ["unavailable"] * 2
    assert [len(s.records) for s in second.searches] == [5, 3]
    assert "elsewhere" not in services.heard


def test_a_busy_service_is_asked_again_when_it_says(services):
    services.scripts["papers"] = [Reply(b"<html>"), Reply(b"", 429, (("Retry-After", 1),))]
    start = time.monotonic()
    assert len(found(services)[0].papers.records) == 5
    assert time.monotonic() - start >= 1


def test_an_outage_is_waited_for_once(services):
    services.down = True
    searches = [s for topic in found(services, "A1", "B1", "C1") for s in topic.searches]
    assert all(s.status == "unavailable" and "HTTP 503" in s.reason for s in searches)
    assert [len(asked) for asked in services.asked.values()] == [6, 6]


@pytest.mark.parametrize(("status", "after"), [(429, 3600), (503, formatdate(4e9, usegmt=True))])
def test_a_wait_past_the_deadline_is_not_begun(services, monkeypatch, status, after):
    monkeypatch.setattr(time, "sleep", (slept := []).append)
    services.scripts["papers"] = [Reply(b"", status, (("Retry-After", after),))]
    assert found(services, studies=0)[0].papers.status == "unavailable"
    assert (len(services.asked["papers"]), slept) == (1, [])


def test_a_sound_reply_that_trickles_is_given_up(services):
    services.scripts["papers"] = [Reply(papers([paper(1, "T" * 100)]), drip=0.05)]
    searched = found(services, studies=0, patience=0.3)[0].papers
    assert (searched.status, searched.reason) == ("unavailable", "no answer in time")


@pytest.mark.parametrize(
    "address", ["http://example.org/", "https://me:pw@example.org/", "https://a/?q=1", "file:///x"]
)
def test_an_address_must_be_plain_https(address):
    with pytest.raises(UserError, match="give an https:// address"):
        Searches.parse({"europepmc": address}, "plan")


def test_each_sample_gets_its_own_genes_and_its_unusual_findings_first(tmp_path, monkeypatch):
    monkeypatch.setattr(topics, "_PAGE_ROWS", 2)
    genes = ["Z1", "Z1", None, 'X" OR "y', "Y1", "chr1:500", "W1"]
    carriers = ["A", "A", "B", "A", "A,B", "C", "B"]
    pl.DataFrame({"gene": genes, "carriers": carriers}).write_parquet(tmp_path / "v")
    calls = [
        GeneCall(gene="CYP2B6", status="called", phenotypes=["Normal Metabolizer"]),
        GeneCall(gene="CYP2C19", status="called", phenotypes=["Poor Metabolizer"]),
        GeneCall(gene="CYP2D6", status="no data"),
    ]
    rows = [
        Recommendation(drug=drug, genes=genes, strength=strength, source="s", version="v")
        for drug, genes, strength in [
            ("efavirenz", ["CYP2B6"], "Strong"),
            ("amitriptyline", ["CYP2C19", "CYP2D6"], "Moderate"),
            ("clopidogrel", ["CYP2C19"], "Strong"),
        ]
    ]
    rows.append(rows[1].model_copy(update={"drug": "a", "status": "no row for this result"}))
    pgx = Pharmacogenomics(sample="B", definitions_version="v", calls=calls, recommendations=rows)
    (tmp_path / "B").write_text(pgx.model_dump_json())
    sent, withheld = topics.topics(
        tmp_path / "v", list("ABC"), [tmp_path / "B"], Searches(genes=2, findings=2)
    )
    assert [(str(topic), *topic.samples) for topic in sent] == [
        ("CYP2C19 and amitriptyline", "B"),
        ("CYP2C19 and clopidogrel", "B"),
        ("W1", "B"),
        ("Y1", "B"),
        ("Z1", "A"),
    ]
    assert withheld == ('X" OR "y', "chr1:500")
