from hypothesis import given
from hypothesis import strategies as st

from seqwarrant.spec.regions import Region, merged
from seqwarrant.steps.calling.pieces import batches, surroundings

REGIONS = st.lists(
    st.tuples(st.sampled_from(["a", "b"]), st.integers(0, 10**6), st.integers(1, 10**5)),
    max_size=12,
).map(lambda rows: merged(Region(contig, start, start + size) for contig, start, size in rows))


@given(REGIONS, st.integers(1, 40))
def test_shards_are_the_unsharded_batches_in_order(regions, shards):
    together = [batch for shard in range(shards) for batch in batches(regions, shard, shards)]
    assert together == batches(regions, 0, 1)
    pieces = [piece for batch in together for piece in batch]
    assert surroundings(pieces, 0) == regions
    assert sum(own.end - own.start for own, _ in pieces) == sum(e - s for _, s, e in regions)


def test_a_genome_is_shared_evenly():
    regions = [Region("a", 0, 248_956_422), Region("b", 0, 46_709_983), Region("M", 0, 16_569)]
    sizes = [
        sum(own.end - own.start for batch in batches(regions, shard, 10) for own, _ in batch)
        for shard in range(10)
    ]
    assert max(sizes) / min(sizes) < 1.02


def test_surroundings_cross_a_cut_but_not_the_plans_border():
    [first] = batches([Region("a", 100, 50_100)], 0, 2)
    assert surroundings(first, 1_000) == [Region("a", 100, 26_100)]
