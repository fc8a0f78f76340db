import polars as pl
import pytest

from seqwarrant.spec.layout import Layout, Scorer
from seqwarrant.steps.analyses.comparison import compare


def test_scores_are_compared_by_strength(tmp_path):
    sites = {"chrom": "1", "pos": range(5), "ref": "A", "alt": "C", "end": range(5), "gene": "G"}
    scores = {
        "up_score": [0.1, 0.2, 0.6, 0.9, None],
        "down_score": [-1.0, -8.0, -3.0, -9.0, -2.0],
        "flat_score": [1.0] * 5,
    }
    pl.DataFrame(sites | scores).write_parquet(tmp_path / "variants")
    scorers = tuple(
        Scorer(name=name, model=name, description="", strongest=way, threshold=cut)
        for name, way, cut in (
            ("up", "highest", 0.5),
            ("down", "lowest", -2),
            ("flat", "largest", None),
        )
    )
    out = {"comparison": tmp_path / "c", "disagreements": tmp_path / "d"}
    compare(variants=tmp_path / "variants", layout=Layout(scores=scorers), **out)
    assert pl.read_parquet(out["comparison"]).rows() == [
        ("up", "down", 4, pytest.approx(0.8), 2, 0, 1),
        ("up", "flat", 4, None, None, None, None),
        ("down", "flat", 5, None, None, None, None),
    ]
    worst = pl.read_parquet(out["disagreements"]).filter(second="down")
    assert worst.select("pos", "first_percentile", "second_percentile").rows() == [
        (1, 37.5, 62.5),
        (2, 62.5, 37.5),
    ]
