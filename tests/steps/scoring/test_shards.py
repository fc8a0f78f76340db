import polars as pl
import pytest

from seqwarrant.genome.alleles import SCHEMA
from seqwarrant.genome.genes import read_genes
from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Only
from seqwarrant.steps.scoring.shards import gather, split
from tests.builders.splicing import write_genome


def snvs(positions, chrom="chr1", alt="C"):
    return pl.DataFrame([(chrom, pos, "A", alt, pos) for pos in positions], SCHEMA, orient="row")


@pytest.fixture
def shards_of(tmp_path):
    write_genome(tmp_path, "A" * 200_000, {"G": ("+", [(1, 150_000)])})
    genes = read_genes(tmp_path / "genes.gtf", Reference(tmp_path / "ref.fa"))
    genes.write_parquet(tmp_path / "genes.parquet")

    def run(alleles, count, model="spliceai"):
        alleles.with_columns(carriers=pl.lit("007")).write_parquet(tmp_path / "alleles.parquet")
        paths = [tmp_path / f"{index}.parquet" for index in range(count)]
        files = {name: tmp_path / f"{name}.parquet" for name in ("alleles", "genes")}
        split(
            **files,
            model=model,
            parameters={"distance": "50"},
            shards=paths,
            left_out=tmp_path / "left.parquet",
            scored=[],
            only=Only(),
        )
        shards = [pl.read_parquet(path) for path in paths]
        assert pl.concat(shards).equals(alleles)
        return [len(shard) for shard in shards]

    return run


def test_isolated_alleles_weigh_more_than_neighbours(shards_of):
    alleles = snvs([*range(1, 52), *range(10_000, 110_000, 10_000)])
    neighbours, isolated = shards_of(alleles, 2)
    assert neighbours > 4 * isolated > 0


def test_alleles_weigh_nothing_where_the_model_does_not_score_them(shards_of):
    alleles = pl.concat([snvs([10_000, 30_000]), snvs(range(10_000, 60_000, 10_000), "chr2")])
    assert shards_of(alleles, 2) == [1, 6]
    assert shards_of(alleles, 2, "ci-spliceai") == [4, 3]


@pytest.mark.parametrize("alleles", [snvs([]), snvs([5]), snvs([5], alt="*")])
def test_shards_may_be_empty(shards_of, alleles):
    assert sorted(shards_of(alleles, 3)) == [0, 0, len(alleles)]


def test_gathering_keeps_the_order_and_notices_a_lost_allele(tmp_path):
    snvs([1, 2, 3]).write_parquet(tmp_path / "alleles.parquet")
    paths = [tmp_path / f"{index}.parquet" for index in range(3)]
    for path, positions in zip(paths, ([1, 2], [], [3]), strict=True):
        rows = snvs(positions).with_columns(metric=pl.lit("score"), status=pl.lit("scored"))
        rows.write_parquet(path)
    files = {name: tmp_path / f"{name}.parquet" for name in ("alleles", "out")}
    with pytest.raises(UserError, match="chr1:3 A>C"):
        gather(**files, scores=paths[:2])
    assert not files["out"].exists()
    gather(**files, scores=paths)
    assert pl.read_parquet(files["out"])["pos"].to_list() == [1, 2, 3]
