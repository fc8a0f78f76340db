import polars as pl

from tests.builders.project import seqwarrant


def test_the_demo_is_refused_then_approved_and_finds_the_broken_donor(tmp_path):
    text = seqwarrant(tmp_path, "demo", "my démo's folder").ok().text
    assert (
        text.index("synthetic")
        < text.index("refused")
        < text.index("is signed")
        < text.index("Verified")
    )
    variants = pl.read_parquet(tmp_path / "my démo's folder/results/variants.parquet")
    (strong,) = variants.filter(pl.col("ci-spliceai_score") > 0.5)["consequence"]
    assert strong == "splice_donor_variant"
    assert {"missense_variant", "stop_gained", "frameshift_variant"} <= set(variants["consequence"])
    assert set(variants["ci-spliceai_status"]) == {"scored"}
    assert "is not empty" in seqwarrant(tmp_path, "demo", "my démo's folder").text
