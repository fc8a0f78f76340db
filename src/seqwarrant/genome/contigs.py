"""The spellings of a contig's name, and the human builds that lengths point to."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from seqwarrant.spec.errors import UserError

MITOCHONDRION = "MT"
_CHROMOSOMES = [*map(str, range(1, 23)), "X", "Y"]
# fmt: off
_LENGTHS = {
    "GRCh37": (
        249250621, 243199373, 198022430, 191154276, 180915260, 171115067, 159138663, 146364022,
        141213431, 135534747, 135006516, 133851895, 115169878, 107349540, 102531392, 90354753,
        81195210, 78077248, 59128983, 63025520, 48129895, 51304566, 155270560, 59373566,
    ),
    "GRCh38": (
        248956422, 242193529, 198295559, 190214555, 181538259, 170805979, 159345973, 145138636,
        138394717, 133797422, 135086622, 133275309, 114364328, 107043718, 101991189, 90338345,
        83257441, 80373285, 58617616, 64444167, 46709983, 50818468, 156040895, 57227415,
    ),
}
# fmt: on
BUILDS = {name: dict(zip(_CHROMOSOMES, sizes, strict=True)) for name, sizes in _LENGTHS.items()}
# dbSNP and RefSeq name contigs by accession.
_ALIASES = {f"NC_{number:06}": name for number, name in enumerate(_CHROMOSOMES, 1)} | {
    "NC_012920": MITOCHONDRION,
    "M": MITOCHONDRION,
}


def plain_name(contig: str) -> str:
    """What all spellings of a contig share: `1` for chr1 and NC_000001.11, `MT` for chrM."""
    name = contig.upper().removeprefix("CHR")
    return _ALIASES.get(re.sub(r"\.\d+$", "", name), name)


def build_of(lengths: Mapping[str, int | None]) -> str | None:
    """GRCh37 or GRCh38, where a chromosome has its length."""
    given = {(plain_name(name), length) for name, length in lengths.items()}
    for build, known in BUILDS.items():
        if given.intersection(known.items()):
            return build
    return None


def differing(
    lengths: Mapping[str, int | None], known: Mapping[str, int | None]
) -> Iterator[tuple[str, int, int]]:
    """Each contig that has another length in `known`, with its own and that one."""
    spelled = {plain_name(name): length for name, length in known.items()}
    for name, length in lengths.items():
        expected = known.get(name, spelled.get(plain_name(name)))
        if length and expected and length != expected:
            yield name, length, expected


def check_same_build(
    lengths: Mapping[str, int | None], file: Path, known: Mapping[str, int | None], other: str
) -> None:
    """Refuse a file that gives a contig another length than `other` does."""
    for name, length, expected in differing(lengths, known):
        # hg19 and GRCh37 differ in the mitochondrion alone, so their files can still be mixed.
        if plain_name(name) != MITOCHONDRION:
            build = build_of(known)
            raise UserError(
                f"{file} is from {build_of(lengths) or 'another build'}: its contig {name} has "
                f"{length:,} bases, but {expected:,} in {other}{f' ({build})' if build else ''}. "
                "Use a reference and files of one build."
            )
