from types import SimpleNamespace

import polars as pl
import pytest

from seqwarrant.models.adapter import FLOATS, METRICS, SUBJECT, Result
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.errors import UserError
from seqwarrant.steps.scoring.soundness import require_sound

RAW = pl.Schema({**SUBJECT, "ref_track": FLOATS, "embedding": FLOATS})
ADAPTER = SimpleNamespace(card=model_card("ci-spliceai"), predictions=RAW)  # Its range is 0 to 1.
ALLELES = [{"chrom": "chr1", "pos": pos, "ref": "A", "alt": "C"} for pos in (5, 9)]
SCORES = pl.DataFrame([each | {"metric": "score", "value": 1.0} for each in ALLELES], METRICS)
SAVED = pl.DataFrame(
    [each | {"ref_track": [1, None], "embedding": [1, 2]} for each in ALLELES], RAW
)


def check(metrics=SCORES, raw=SAVED):
    require_sound(ADAPTER, pl.DataFrame(ALLELES, SUBJECT), [Result(metrics, raw)])


def valued(value, metric="score"):
    return SCORES.with_columns(metric=pl.lit(metric), value=pl.lit(value, pl.Float64))


def test_any_order_gaps_in_tracks_and_other_metrics_beyond_the_range_are_sound():
    assert check(pl.concat([SCORES.reverse(), valued(70, "count")])) is None


@pytest.mark.parametrize(
    ("metrics", "fault"),
    [
        (valued(float("nan")), "not a finite number"),
        (valued(None), "not a finite number"),
        (pl.concat([SCORES, valued(float("inf"), "count")]), "not a finite number"),
        (valued(1.01), "outside its range, 0 to 1"),
        (valued(-0.01), "outside its range, 0 to 1"),
        (SCORES.head(1), "1 scores that are not those of the 2 alleles"),
        (SCORES[[0, 0]], "not those of the 2 alleles"),
        (SCORES.with_columns(gene_id=pl.lit("G")), "not those of the 2 alleles"),
        (valued(1, "count"), "0 scores"),
        (SCORES.drop("tissue"), "other columns"),
        (SCORES.cast({"value": pl.Float32}), "other columns"),
    ],
)
def test_unsound_scores_are_refused(metrics, fault):
    with pytest.raises(UserError, match=f"CI-SpliceAI returned .*{fault}"):
        check(metrics)


@pytest.mark.parametrize(
    ("column", "fault"),
    [
        (
            pl.Series("ref_track", [[1], [float("nan")]], FLOATS),
            "in ref_track that is not a finite",
        ),
        (pl.Series("embedding", [[1], [1, 2]], FLOATS), "embeddings of different lengths"),
        (pl.Series("extra", [1, 2]), "other columns"),
    ],
)
def test_unsound_predictions_are_refused(column, fault):
    with pytest.raises(UserError, match=fault):
        check(raw=SAVED.with_columns(column))


def test_no_result_at_all_is_refused():
    with pytest.raises(UserError, match="0 scores"):
        require_sound(ADAPTER, pl.DataFrame(ALLELES, SUBJECT), [])
