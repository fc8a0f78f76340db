import re

import polars as pl
import pytest
from markupsafe import Markup

from seqwarrant.registry.cards import model_card
from seqwarrant.storage.locations import BUNDLED
from seqwarrant.views.results.summary import summary
from tests.builders.results import ADA, counts, results, row

SECTIONS = {path.stem for path in (BUNDLED / "workflow/report").glob("*.rst")} - {
    "literature",  # Only a plan with that section has this page, or the next.
    "pgx",
    "workflow",
    "summary",
    "governance",
}


@pytest.fixture
def page(tmp_path):
    def page(rows, predictions=(), **changes):
        summary(**results(tmp_path, rows, **changes), predictions=list(predictions))
        return (tmp_path / "summary.html").read_text()

    return page


def words(html, section=None):
    if section:
        html = re.search(f'<section id="{section}".*?</section>', html, re.S)[0]
    return Markup(re.sub(r"</t[dh]>", " ", html.split("</style>")[-1])).striptags()


def test_a_second_persons_approval_names_both(page):
    text = words(page([row(1)]))
    assert "Approved by Ada on 2026-03-01 10:00 UTC, at the request of Ben" in text
    assert "self-approv" not in text
    assert "--yes" not in text


def test_self_approval_and_yes_are_shown_as_such(page):
    text = words(page([row(1)], warrant={"requester": ADA, "yes": True}))
    assert "10:00 UTC self-approved signed with --yes" in text


def test_what_is_missing_never_reads_as_zero(page):
    rows = [
        row(1, ci_score=None, ci_status="too_long"),
        row(2, kg_ID="rs2", kg_AF=0.0, ci_score=0.0),
        row(3, kg_ID="rs3", kg_AF=0.0000021, ci_score=0.00002),
    ]
    text = words(page(rows), "top")
    assert "no entry no entry not scored: too long" in text
    assert "rs2 0 0.000" in text
    assert "rs3 2.1e-06 2.0e-05" in text


def test_a_score_just_under_the_threshold_does_not_read_as_reaching_it(page):
    html = page([row(1, ci_score=0.5), row(2, ci_score=0.4999)])
    assert re.findall(r"<td( class=\"reaches\")?>(0\.\d{3})<", html) == [
        (' class="reaches"', "0.500"),
        ("", "0.499"),
    ]


def test_an_allele_in_two_genes_counts_once_at_each_step(page):
    rows = [
        row(1, "G1", kg_AF=0.1, ci_score=0.9, flagged=True),
        row(1, "G2", kg_AF=0.1, ci_score=None, ci_status="outside"),
        row(2, "G1", ci_score=None, ci_status="too_long"),
        row(2, "G2", ci_score=None, ci_status="too_long"),
        row(3, None, kg_ID="rs3"),
        row(3, None, alt="C"),
    ]
    samples = [
        counts("a", records=5, carried=3, left_out={"RefCall": 2}),
        counts("b", records=1004, carried=2, left_out={"RefCall": 1000, "no call": 2}),
    ]
    text = words(page(rows, samples=samples), "steps")
    assert (
        "Records read 1,009 left out: RefCall 1,002 left out: no call 2 Alleles carried 5" in text
    )
    assert (
        "All 4 In a gene 2 Annotated by kg 2 Scored by ci 3 not scored: too long 1 Flagged 1"
        in text
    )


def test_a_flag_that_is_not_set_is_no_annotation(page):
    plan = {"annotate": [{"name": "kg", "vcf": "kg", "fields": ["DB"]}]}
    html = page([row(1, kg_DB=True), row(2, kg_DB=False)], plan=plan, types={"kg_DB": pl.Boolean})
    assert "Annotated by kg 1 " in words(html, "steps")


def test_consequences_count_by_the_most_severe_term(page):
    stop = {"impact": "high", "consequence": "stop_gained"}
    rows = [row(1), row(2), row(3), row(4, **stop)]
    rows.append(row(5, impact="high", consequence="stop_gained&splice_region_variant"))
    assert "stop gained high 2 intron variant modifier 3" in words(page(rows), "consequences")


def test_the_plans_ranking_and_threshold_are_the_ones_stated(page):
    html = page(
        [row(1, ci_score=0.3)],
        plan={"rank": {"by": ["ci_score", "rarity"], "thresholds": {"ci": 0.2}}},
    )
    assert "By ci_score, strongest first; then the rarer, by kg_AF," in words(html, "top")
    assert "position. Flagged ◆ is true if impact is high, or ci_score is at least 0.2" in words(
        html
    )
    assert "threshold 0.2" in words(html, "scores")
    assert "1 at the threshold or stronger (at least 0.2)" in words(html, "scores")


def test_a_frequency_given_as_several_values_is_plotted_by_its_lowest(page):
    def plots(frequency, kind):
        html = page([row(1, kg_AF=frequency)], types={"kg_AF": kind})
        return re.findall("<circle.*?>", html)

    assert plots("0.001,.,0.25", pl.String) == plots(0.001, pl.Float64) != plots(None, pl.Float64)


def test_a_models_limits_and_citation_come_from_its_card(page):
    card, text = model_card("ci-spliceai"), words(page([row(1)]), "models")
    assert all(sentence in text for sentence in (*card.limits, *card.unsupported, card.citation))
    assert "Against the maker's own outputs" in text


def test_the_tracks_drawn_are_those_of_the_gene_with_the_highest_score(page, tmp_path):
    def prediction(pos, gene, alt):
        tracks = {"strand": "+", "start": pos - 1, "ref_donor": [0, 1.0, 0], "alt_donor": alt}
        return row(pos, gene) | tracks

    (tmp_path / "ci").mkdir()
    saved = [prediction(1, "G1", [0.0] * 3), prediction(5, "G1", [1.0] * 3)]
    saved.append(prediction(5, "G2", [0.5, 0.0, 0.5]))
    pl.DataFrame(saved, strict=False).write_parquet(path := tmp_path / "ci/0.parquet")
    html = page([row(1), row(5, "G1"), row(5, "G2", ci_score=0.8)], predictions=[path])
    assert "chr1:5 A>T G2 · ci score 0.800" in words(html, "predictions")
    assert [path.count("M") for path in re.findall(r'class="stem \w+" d="(.*?)"', html)] == [1, 2]


def test_users_text_stays_text_and_nothing_is_loaded(page):
    text = '<img src="x">&amp;'
    rows = [row(1, text, chrom=text, kg_ID=text, ci_status=text, ci_score=None), row(2)]
    html = page(rows, plan={"purpose": text}, warrant={"approver": ADA | {"name": text}})
    assert f"Approved by {text}" in words(html)
    assert not re.search(r"<(img|script|link|iframe)|url\(|@import", html)


@pytest.mark.parametrize("rows", [[], [row(1)]])
@pytest.mark.parametrize(
    "plan", [{}, {"annotate": []}, {"score": []}, {"annotate": [], "score": []}]
)
def test_every_page_is_written_with_no_variants_sources_or_models(tmp_path, rows, plan):
    pages = {name: tmp_path / "report" / f"{name}.html" for name in SECTIONS}
    summary(**results(tmp_path, rows, plan=plan), sections=list(pages.values()))
    text = words((tmp_path / "summary.html").read_text())
    assert f"{len(rows)} distinct allele" in text
    assert ("No sample carries an allele" in text) == (not rows)
    assert ("Models and their limits" in text) == ("score" not in plan)
    assert ("names no source" in pages["sources"].read_text()) == ("annotate" in plan)
    assert all("For research use only" in path.read_text() for path in pages.values())


def test_a_large_cohort_gives_a_small_page_with_the_same_bytes_each_time(page):
    samples = [
        counts(f"s{i}", carried=4_000_000 + i, transitions=2000 + i, transversions=1000)
        for i in range(1000)
    ]
    carriers = ",".join(sample.sample for sample in samples)
    rows = [row(i, ci_score=i * 7 % 1000 / 1000, kg_AF=10 ** -(i % 61 / 10)) for i in range(20_000)]
    html = page([row(0, carriers=carriers), *rows], samples=samples)
    assert "s0, s1 and 998 more" in words(html, "top")
    assert "The first 50 of 20,001 rows" in words(html, "top")
    assert len(html) < 600_000
    assert html == page([row(0, carriers=carriers), *rows], samples=samples)
