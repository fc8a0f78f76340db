"""How calling is divided among shards.

The regions are cut into batches of pieces that do not depend on the number of shards. A caller
sees each piece with its surroundings, and a record belongs to the piece that holds its position.
"""

from collections.abc import Iterable
from typing import NamedTuple

from seqwarrant.spec.regions import Region

# DeepVariant works in windows of 1,000 or 25,000 bases from each region's start. Cuts on that
# grid leave every window as it is without shards.
GRID = 25_000
LARGEST = 10 * GRID


class Piece(NamedTuple):
    own: Region
    whole: Region  # The region that it was cut from.


def batches(regions: list[Region], shard: int, shards: int) -> list[list[Piece]]:
    """One shard's share of the regions, in order. It may be empty."""
    if not 0 <= shard < shards:
        raise ValueError(f"shard {shard} of {shards}: shards count from 0")
    total = sum(region.end - region.start for region in regions)
    size = min(GRID * (1 + total // (GRID * 256)), LARGEST)
    found: dict[int, list[Piece]] = {}
    before = 0
    for region in regions:
        for start in range(region.start, region.end, size):
            own = Region(region.contig, start, min(start + size, region.end))
            middle = before + (own.end - own.start) // 2
            found.setdefault(middle // size, []).append(Piece(own, region))
            before += own.end - own.start
    return [batch for at, batch in enumerate(found.values()) if at * shards // len(found) == shard]


def surroundings(pieces: Iterable[Piece], margin: int) -> list[Region]:
    """What a caller must see: the pieces, widened across each cut and joined."""
    seen: list[Region] = []
    for own, whole in pieces:
        start, end = max(own.start - margin, whole.start), min(own.end + margin, whole.end)
        if seen and seen[-1].contig == own.contig and start <= seen[-1].end:
            start = seen.pop().start
        seen.append(Region(own.contig, start, end))
    return seen
