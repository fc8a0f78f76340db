import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from seqwarrant.spec.layout import Scorer
from seqwarrant.views.drawings.plots import Axis
from seqwarrant.views.drawings.scores import score_by_frequency, score_histogram

numbers = st.integers(-(10**9), 10**9).map(lambda n: n / 1000)
STRENGTHS = {"highest": float, "lowest": lambda score: -score, "largest": abs}


def scorer(threshold, strongest="highest"):
    return Scorer(name="m", model="m", description="", threshold=threshold, strongest=strongest)


def marks(plot, tag):
    return [mark for mark in plot.marks if mark.tag == tag and mark.text]


def test_an_axis_ends_on_round_numbers():
    assert " ".join(Axis.linear("", 0, 0.93).ticks.values()) == "0 0.2 0.4 0.6 0.8 1"
    assert " ".join(Axis.linear("", 3.9e6, 4.3e6).ticks.values()) == "3.9M 4M 4.1M 4.2M 4.3M"
    assert " ".join(Axis.counts("", 12_000).ticks.values()) == "1 10 100 1,000 10k 100k"


@given(numbers, numbers)
def test_an_axis_holds_its_values_under_a_few_distinct_labels(a, b):
    axis = Axis.linear("", min(a, b), max(a, b))
    assert all(-1e-6 <= axis.share(value) <= 1 + 1e-6 for value in (a, b))
    assert 2 <= len(set(axis.ticks.values())) == len(axis.ticks) <= 8


@given(st.lists(numbers, min_size=1), st.none() | numbers, st.sampled_from(list(STRENGTHS)))
def test_a_histogram_holds_every_allele_on_its_side_of_the_threshold(scores, threshold, way):
    bars = marks(score_histogram(scorer(threshold, way), pl.DataFrame({"score": scores})), "rect")
    held = {"bar": 0, "bar hot": 0}
    for bar in bars:
        assert bar.attributes["width"] >= 0 < bar.attributes["height"]
        held[bar.attributes["class"]] += int(bar.text.split()[-1])
    strength = STRENGTHS[way]
    reaching = sum(threshold is not None and strength(s) >= strength(threshold) for s in scores)
    assert held == {"bar": len(scores) - reaching, "bar hot": reaching}


def test_no_frequency_and_a_frequency_of_zero_have_their_own_lanes():
    scored = pl.DataFrame({"score": [0.1] * 4, "frequency": [None, None, 0.0, 0.001]})
    plot = score_by_frequency(scorer(0.5), scored)
    labels = {plot.across(at): label for at, label in plot.x.ticks.items()}
    dots = {labels[dot.attributes["cx"]]: dot.text for dot in marks(plot, "circle")}
    assert dots == {"none": "2", "0": "1", "0.001": "1"}
