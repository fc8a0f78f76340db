"""Queries, look-ups and tracks, on one finished project."""

import io
from xml.etree import ElementTree

import polars as pl
import pytest

from seqwarrant.governance.project import Project
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Score
from seqwarrant.views.results import figures, lookup
from seqwarrant.views.results.query import Query, compare, query
from seqwarrant.views.results.saved import Saved
from tests.builders.project import Lab

pytestmark = pytest.mark.xdist_group("query")  # They share a scored run.

NEAR = {"model": "ci-spliceai", "name": "near", "distance": 10, "intergenic": False}


@pytest.fixture(scope="module")
def scored(tmp_path_factory, ci_spliceai):
    lab = Lab.new(tmp_path_factory.mktemp("scored"))
    (lab / "config/samples.tsv").write_text(
        "sample\tvcf\tvcf_sample\nA\tdata/A.vcf\nA.1\tdata/B.vcf\tB\n"
    )
    lab.plan(score=[NEAR, NEAR | {"name": "far", "distance": 100}])
    lab.approve().ok()
    lab.snakemake().ok()
    return lab


def ranks(lab, **given):
    return query(Project(lab.root), Query(limit=None, **given)).rows["rank"].to_list()


def donor(lab):
    row = lab.variants().filter(pl.col("consequence").str.contains("donor")).row(0, named=True)
    return row, "{chrom}:{pos}:{ref}>{alt}".format(**row)


@pytest.mark.parametrize(
    ("given", "keeps"),
    [
        ({"gene": "demo1"}, lambda r: r["gene"] == "DEMO1"),
        ({"sample": "A"}, lambda r: "A" in r["carriers"].split(",")),
        ({"region": "2"}, lambda r: r["chrom"] == "chr2"),
        ({"region": "chr1:1-9,000"}, lambda r: r["chrom"] == "chr1" and r["pos"] <= 9000),
        ({"max_frequency": 0.08}, lambda r: r["pop_AF"] is None or r["pop_AF"] < 0.0801),
        ({"consequence": "missense"}, lambda r: "missense_variant" in r["consequence"]),
        ({"min_score": 0.5}, lambda r: max(r["near_score"] or 0, r["far_score"] or 0) >= 0.5),
    ],
)
def test_a_filter_keeps_what_it_says(scored, given, keeps):
    expected = [row["rank"] for row in scored.variants().to_dicts() if keeps(row)]
    assert 0 < len(expected) < len(scored.variants())
    assert ranks(scored, **given) == expected


def test_a_model_shows_its_own_scores_the_highest_first(scored):
    found = query(Project(scored.root), Query(model="far", limit=3))
    assert found.total == len(scored.variants())
    assert (
        found.rows["far_score"].to_list() == sorted(scored.variants()["far_score"].top_k(3))[::-1]
    )
    assert "near_score" not in found.layers


@pytest.mark.parametrize("key", ["gene", "sample", "region", "consequence", "model", "variant"])
def test_a_misspelt_name_is_an_error_and_not_an_empty_answer(scored, key):
    with pytest.raises(UserError, match="nope"):
        ranks(scored, **{key: "nope"})


@pytest.mark.parametrize(
    "form",
    [
        "{chrom}:{pos}:{ref}>{alt}",
        "{chrom}:{pos} {ref}>{alt}",
        "{chrom}-{pos}-{ref}-{alt}",
        "{chrom}:g.{pos}{ref}>{alt}",
        "{chrom}\t{pos}\t.\t{ref}\t{alt}\t50\tPASS",
        "{chrom}:{pos}:{ref}{next}>{alt}{next}",
    ],
)
def test_any_spelling_finds_the_variant(scored, form):
    row, _ = donor(scored)
    after = lookup.sequence(Project(scored.root), f"{row['chrom']}:{row['pos'] + 1}")
    text = form.format(**row, next=after)
    assert ranks(scored, variant=text) == ranks(scored, variant=text[3:].lower()) == [row["rank"]]


def test_an_rsid_is_found_in_a_source_before_any_run(lab):
    (lab / "data/ids.vcf").write_text(
        (lab / "data/A.vcf").read_text().replace("\t.\t", "\trs1;rs12\t", 1)
    )
    lab.plan(annotate=[{"name": "ids", "vcf": "data/ids.vcf", "fields": ["ID"]}])
    chrom, pos, _, ref, alt, *_ = (lab / "data/A.vcf").read_text().splitlines()[3].split("\t")
    project = Project(lab.root)
    expected = lookup.parse_variant(project, f"{chrom}:{pos}:{ref}>{alt}")
    assert lookup.parse_variant(project, "RS12") == expected
    with pytest.raises(UserError, match="rs2 was not found"):
        lookup.parse_variant(project, "rs2")


def test_look_ups_are_checked_and_bounded(lab):
    project = Project(lab.root)
    assert lookup.gene(project, "demo2").items() >= {"strand": "-", "exons": 5}.items()
    wrong = "C" if lookup.sequence(project, "chr1:5") == "A" else "A"
    with pytest.raises(UserError, match="The reference has"):
        lookup.parse_variant(project, f"chr1:5:{wrong}>T")
    with pytest.raises(UserError, match="10,000 at most"):
        lookup.sequence(project, "chr1")
    lab.policy(input_folders=["elsewhere"])
    with pytest.raises(UserError, match="permits inputs in elsewhere"):
        lookup.sequence(project, "chr1:5")


def test_a_score_that_runs_downward_is_sorted_and_cut_that_way(scored, monkeypatch):
    scorer = Saved.scorer
    ways = {"near": {"strongest": "lowest"}, "far": {}}
    monkeypatch.setattr(Saved, "scorer", lambda s, e: scorer(s, e).model_copy(update=ways[e.name]))
    found = query(Project(scored.root), Query(model="near", min_score=0.5, limit=None))
    every = scored.variants()["near_score"].drop_nulls()
    assert found.rows["near_score"].to_list() == sorted(every.filter(every <= 0.5))
    with pytest.raises(UserError, match="different directions"):
        ranks(scored, min_score=0.5)


def test_two_scores_are_compared_by_rank(scored):
    both = scored.variants().select("near_score", "far_score").drop_nulls()
    found = compare(Project(scored.root), "near", "far", 2)
    assert found["scored_by_both"] == len(both)
    assert found["spearman"] == pytest.approx(both.select(pl.all().rank()).corr()[0, 1])
    assert found["reaching"]["both"] == (both.min_horizontal() >= 0.5).sum() > 0


def test_every_format_gives_the_rows_and_their_layers_and_runs_nothing(scored):
    before, (row, variant) = scored.ledger(), donor(scored)
    table = scored.cli("results").ok().stdout
    assert variant in table
    assert "derived scores: near_score, far_score" in table
    assert scored.cli("results", "--min-score", "2").ok().stdout == "No row matches.\n"
    answer = scored.cli("results", "--variant", variant, "--json").ok().json
    assert (answer["rows"], answer["layers"]["pop_AF"]) == ([row], "database annotation")
    tsv = scored.cli("results", "--tsv").ok().stdout
    assert pl.read_csv(io.StringIO(tsv), separator="\t").shape == scored.variants().shape
    assert scored.ledger() == before


def test_tracks_are_drawn_from_what_is_saved(scored, tmp_path):
    out = tmp_path / "tracks.svg"
    scored.cli("results", "--variant", donor(scored)[1], "--model", "far", "--draw", out).ok()
    marks = ElementTree.parse(out).iter("{http://www.w3.org/2000/svg}path")
    stems = [mark.get("d") for mark in marks if mark.get("class").startswith("stem")]
    assert len(stems) == 4
    assert stems[2] != stems[3]


def test_an_allele_with_no_tracks_is_told_the_cause(scored, tmp_path):
    row = scored.variants().filter(consequence="intergenic").row(0, named=True)
    variant, out = "{chrom}:{pos}:{ref}>{alt}".format(**row), tmp_path / "tracks.svg"
    said = scored.cli("results", "--variant", variant, "--model", "far", "--draw", out).text
    assert said.endswith(f"{variant} has no saved tracks. far did not score it (intergenic).\n")


@pytest.mark.parametrize(
    ("given", "statuses", "says"),
    [
        ({"tracks": False}, ["too long"], "did not score it (too long)."),
        ({"tracks": False}, ["left out: gene", "scored"], "only with `tracks: true` in the plan."),
        ({}, ["scored"], "scored it, but gives no tracks."),
    ],
)
def test_the_plan_is_blamed_for_missing_tracks_only_where_it_can_mend_that(given, statuses, says):
    entry = Score(model="m", **given)
    assert figures._why_no_tracks(entry, pl.DataFrame({"m_status": statuses})).endswith(says)


def test_an_edited_or_missing_result_is_not_read(scored, lab, tmp_path):
    assert "has not been made" in lab.cli("results").text
    edited = scored.copy(tmp_path / "edited")
    edited.variants().head(1).write_parquet(edited / "results/variants.parquet")
    assert "changed after it was made" in edited.cli("results").text
