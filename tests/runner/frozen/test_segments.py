"""Each distinct allele is scored once."""

import shutil

import polars as pl
import pytest

MODEL = {"model": "ci-spliceai", "distance": 50, "intergenic": False}
ALLELE = ["chrom", "pos", "ref", "alt"]
TABLE = "results/variants.parquet"


def run(lab, *samples, target=TABLE, **entry):
    """The alleles that this run gave to the model."""
    lab.sheet(*samples)
    lab.plan(score=[MODEL | entry])
    lab.approve().ok()
    before = len(lab.ledger("finished"))
    lab.snakemake(target).ok()
    lab.cli("verify").ok()
    made = [path for job in lab.ledger("finished")[before:] for path in job["outputs"]]
    segments = [lab / path for path in made if path.startswith("results/scores/ci-spliceai/")]
    return {row for path in segments for row in pl.read_parquet(path).select(ALLELE).rows()}


def is_settled(lab, target=TABLE):
    return "Nothing to be done" in lab.snakemake("--dry-run", target).ok().text


def alleles(lab, **where):
    return set(lab.variants().filter(True, **where).select(ALLELE).rows())


@pytest.mark.usefixtures("ci_spliceai")
def test_a_new_sample_costs_only_its_new_alleles(finished):
    lab = finished
    first = run(lab, "A")
    assert first == alleles(lab)
    (segment,) = (lab / "results/scores/ci-spliceai").iterdir()
    # A segment that the ledger does not know is never read, whatever its name.
    forged = segment.with_name(segment.name.replace(".0.0.", ".0.7."))
    pl.read_parquet(segment).with_columns(value=0.77).write_parquet(forged)
    content = segment.read_bytes()
    assert is_settled(lab)
    shutil.move(forged, lab / "forged")

    assert run(lab, "A", "B", target="all") == alleles(lab, carriers="B")
    assert segment.read_bytes() == content
    assert is_settled(lab, "all")
    scores = lab.variants()["ci-spliceai_score"]

    assert run(lab, "A") == run(lab, "A", "B") == set()
    assert is_settled(lab)

    shutil.move(lab / "forged", segment)
    assert run(lab, "A", "B") == first
    assert lab.variants()["ci-spliceai_score"].to_list() == pytest.approx(
        scores.to_list(), abs=1e-5
    )


@pytest.mark.usefixtures("ci_spliceai")
def test_narrowing_gives_reasons_and_widening_scores_the_rest(finished):
    lab = finished
    only = {"max_frequency": 0.0004, "consequences": ["missense_variant", "intron_variant"]}
    scored = run(lab, "A", "B", target="all", only=only | {"genes": ["demo1", "DEMO4"]})
    rows = lab.variants().rename({"ci-spliceai_status": "status"})
    assert scored == alleles(lab, **{"ci-spliceai_status": "scored"})
    assert rows.filter(status="scored")["pop_AF"].to_list() == [None, pytest.approx(0.0004)]
    assert set(rows.filter(gene="DEMO2")["status"]) == {"left out: gene"}
    assert set(rows.filter(consequence="splice_donor_variant")["status"]) == {
        "left out: consequence"
    }
    assert rows.filter(status="left out: frequency")["pop_AF"].min() > 0.001

    assert run(lab, "A", "B") == alleles(lab) - scored
    assert run(lab, "A", "B", target="all", distance=60) == alleles(lab)
    assert len(list((lab / "results/predictions/ci-spliceai").iterdir())) == 1


def test_a_misspelt_gene_or_consequence_is_a_problem(lab, ci_spliceai):
    lab.plan(score=[MODEL | {"only": {"genes": ["DEMO9"], "consequences": ["missense"]}}])
    text = lab.cli("check").text
    assert "DEMO9" in text
    assert "missense_variant" in text
