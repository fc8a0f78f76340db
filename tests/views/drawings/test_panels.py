import re

import numpy as np
import polars as pl
import pytest

from seqwarrant.genome import genes
from seqwarrant.models.adapter import SCORES
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.layout import Scorer
from seqwarrant.spec.plan import Saturate
from seqwarrant.views.drawings import embeddings
from seqwarrant.views.drawings.loci import loci
from seqwarrant.views.drawings.saturation import saturation
from seqwarrant.views.drawings.tracks import tracks
from tests.builders.results import row

GENE = {"gene_id": "G1", "gene": "G1", "chrom": "chr1", "strand": "-", "start": 1, "end": 9000}
GENES = pl.DataFrame([GENE | {"exon_starts": [1, 101], "exon_ends": [20, 150]}], genes.SCHEMA)
SIGNAL = model_card("spliceai").model_copy(update={"tasks": ("expression",)})


def scorer(strongest, threshold=None):
    return Scorer(name="m", model="m", description="", threshold=threshold, strongest=strongest)


def styled(plot, style):
    return [mark for mark in plot.marks if mark.attributes["class"] == style]


def points(mark):
    pairs = re.findall(r"[ML]([\d.]+) ([\d.]+)", mark.attributes["d"])
    return [(float(x), float(y)) for x, y in pairs]


def test_a_long_binned_track_keeps_its_peak_its_gap_and_its_place_over_the_exons():
    alt = [1.0] * 4000
    alt[30], alt[2000:2100] = 7.0, [None] * 100
    saved = row(500) | {"start": 1, "step": 4, "ref_rna": [1.0] * 4000, "alt_rna": alt}
    signal, change = tracks(saved, SIGNAL, GENES)
    (line,) = styled(signal, "line alt")
    assert min(points(line), key=lambda xy: xy[1]) == (signal.across(122.5), signal.down(7))
    assert line.attributes["d"].count("M") == 2
    assert len(points(line)) <= 1000
    assert min(y for _, y in points(*styled(change, "line alt"))) == change.down(6)
    assert styled(signal, "exon")[1].attributes["x"] == signal.across(100.5)
    assert styled(signal, "gene")[0].text == "← G1"
    assert not list(tracks(saved | {"alt_rna": None}, SIGNAL, GENES))


def test_the_projection_is_that_of_a_singular_value_decomposition():
    vectors = np.random.default_rng(0).normal(size=(30, 8)) * np.arange(1, 9) + 5
    left, singular, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    found, shares = embeddings.project(vectors)
    assert np.abs(found) == pytest.approx(np.abs(left * singular)[:, :2])
    assert shares == pytest.approx((singular**2 / (singular**2).sum())[:2])


def test_embeddings_are_bounded_and_only_of_alleles_in_the_table(tmp_path, monkeypatch):
    monkeypatch.setattr(embeddings, "MOST_POINTS", 10)
    saved = [row(pos, None, embedding=[pos % 2.0, pos % 3.0, 1.0]) for pos in range(40)]
    pl.DataFrame(saved, {**SCORES, "embedding": pl.List(pl.Float32)}).write_parquet(tmp_path / "p")
    stop = {"consequence": "stop_gained&splice_region_variant", "impact": "high"}
    table = pl.LazyFrame([r for pos in range(20) for r in (row(pos), row(pos, "G2", **stop))])
    panel = embeddings.embeddings("m", [tmp_path / "p"], table)
    assert panel.note == "a random 10 of 20 embeddings of 3 numbers"
    assert len(styled(panel.plots[0], "dot c0")) == 10
    assert panel.plots[0].marks[-1].text == "stop gained (10)"


def substitutions(length, values):
    rows = [
        row(pos, alt=alt, metric="score", value=values.get((pos, alt), 0.0), status="scored")
        for pos in range(1, length + 1)
        for alt in "CGT"
    ]
    region = Saturate(name="r", score="m", region=f"chr1:1-{length}")
    return region, pl.DataFrame(rows, SCORES)


@pytest.mark.parametrize(("strongest", "warm"), [("lowest", (2, "C")), ("largest", (3, "T"))])
def test_a_saturation_map_puts_each_sign_in_its_own_cell_and_colour(strongest, warm):
    region, scores = substitutions(4, {(2, "C"): -4.0, (3, "T"): 4.0, (4, "G"): None})
    panel = saturation(region, scorer(strongest), scores, GENES)
    (plot,) = panel.plots
    cells = {m.attributes.get("style"): points(m) for m in reversed(styled(plot, "cell"))}

    def corner(pos, base):
        level = next(at for at, label in plot.y.ticks.items() if label == base)
        return [(plot.across(pos - 0.5), plot.down(level + 0.5))]

    assert cells["fill:#b23004"] == corner(*warm)
    assert cells[None] == corner(4, "G")
    assert {y for _, y in points(*styled(plot, "reference"))} == {plot.down(3.5)}
    assert panel.rows[0] == {"variant": "chr1:2 A>C", "gene": "G1", "score": -4.0}
    assert "11 of 12 substitutions scored" in panel.note


def test_two_thousand_bases_are_cut_into_strips_and_noise_stays_pale():
    region, scores = substitutions(2000, {(7, "C"): 0.01})
    plots = saturation(region, scorer("highest", 0.5), scores, GENES).plots
    assert [(plot.x.low, plot.x.high) for plot in plots[::7]] == [(0.5, 250.5), (1750.5, 2000.5)]
    assert len(points(styled(plots[0], "cell")[0])) == 750


def test_loci_come_strongest_first_and_list_a_lead_that_was_not_scored():
    def member(locus, pos, score, rank):
        given = {"locus": locus, "name": "m", "r2": 0.9, "is_lead": pos % 100 == 0, "rank": rank}
        return row(pos, score=score, status="too long" if score is None else "scored", **given)

    table = [member("a", 100, -1.0, 1), member("b", 200, None, None)]
    table += [member("b", 200 + n, -2.0 * n, 8 - n) for n in range(1, 8)]
    first, second = loci(pl.DataFrame(table), scorer("lowest"), GENES)
    assert (first.title, first.note) == ("b", "m · locus 1 of 2 · 7 of 8 variants scored")
    assert [each["score"] for each in first.rows] == [-14, -12, -10, -8, -6, "too long"]
    assert first.plots[0].y == second.plots[0].y
