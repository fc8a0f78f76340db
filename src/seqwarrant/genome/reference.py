"""The reference genome: its contigs, its bases, and how other files' contigs map to it."""

import gzip
import struct
import threading
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

import pysam
from pysam.utils import SamtoolsError

from seqwarrant.genome import large_text
from seqwarrant.genome.contigs import check_same_build, plain_name
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import Region, merged
from seqwarrant.storage import digests
from seqwarrant.storage.atomic import replacing
from seqwarrant.storage.locations import cache


class Reference:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._fasta = _open(path)
        self._reading = threading.Lock()  # The handle has one position.
        self.lengths = dict(zip(self._fasta.references, self._fasta.lengths, strict=True))
        self._spellings = {plain_name(name): name for name in reversed(self.lengths)}

    def fetch(self, contig: str, start: int, end: int) -> str:
        """Zero-based and half-open, in upper case, clipped to the contig."""
        start, end = max(start, 0), min(end, self.lengths[contig])
        with self._reading:
            return self._fasta.fetch(contig, start, end).upper() if start < end else ""

    def contig(self, name: str) -> str | None:
        """This reference's spelling of a contig."""
        return name if name in self.lengths else self._spellings.get(plain_name(name))

    def match(self, lengths: Mapping[str, int | None], file: Path) -> dict[str, str]:
        """The reference's name for each of a file's contigs that it holds."""
        check_same_build(lengths, file, self.lengths, "the reference")
        return {
            name: ours
            for name, length in lengths.items()
            if (ours := self.contig(name)) and length in (None, self.lengths[ours])
        }

    def regions(self, regions: Iterable[Region] | None) -> list[Region]:
        """In this reference's spelling and order, clipped to its contigs. None is all of it."""
        if regions is None:
            return [Region(name, 0, length) for name, length in self.lengths.items()]
        order = {name: index for index, name in enumerate(self.lengths)}
        return sorted(merged(map(self._clipped, regions)), key=lambda region: order[region.contig])

    def foreign(self, file: Path, what: str) -> UserError:
        """For a file that has no record or gene, `what`, on any of these contigs."""
        return UserError(
            f"{file} has no {what} on a contig of the reference, which names them "
            f"{', '.join(list(self.lengths)[:3])}, ... Use a reference and files of one genome."
        )

    def _clipped(self, region: Region) -> Region:
        if (name := self.contig(region.contig)) is None:
            raise UserError(
                f"The region {region} is on no contig of {self.path}, which names them "
                f"{', '.join(list(self.lengths)[:3])}, ... Correct the region."
            )
        if region.start >= self.lengths[name]:
            raise UserError(
                f"The region {region} starts past the end of {name}, which has "
                f"{self.lengths[name]:,} bases in {self.path}. Check the region's build."
            )
        return Region(name, region.start, min(region.end, self.lengths[name]))


def unpack(fasta: Path, out: Path) -> None:
    """Write any FASTA as plain text."""
    _check_is_fasta(fasta)
    with out.open("wb") as file:
        file.writelines(large_text.blocks(fasta))


def write_index(fasta: Path, fai: Path, gzi: Path | None = None) -> None:
    blocks = ["--gzi-idx", str(gzi.absolute())] if gzi else []
    try:
        pysam.faidx(str(fasta.absolute()), "--fai-idx", str(fai.absolute()), *blocks)
    except SamtoolsError:
        raise UserError(
            f"{fasta} cannot be indexed: it is cut short, or the lines of one sequence differ in "
            "length. Download it again, or rewrite it with `seqkit seq -w 60`."
        ) from None


def _check_is_fasta(path: Path) -> None:
    if not large_text.beginning(path).startswith(b">"):
        raise UserError(f"{path} is not a FASTA file: it does not start with `>`. Give the genome.")


def _open(path: Path) -> pysam.FastaFile:
    _check_is_fasta(path)
    packing = large_text.compression(path)
    # htslib cannot read gzip from the middle, nor text that starts with a byte-order mark.
    copied = packing == "gzip" or _stored(path, 0, 1, [(0, 0)] if packing else None) != b">"
    suffixes = (".fai", ".gzi") if packing and not copied else (".fai",)
    indexes = [Path(f"{path}{suffix}") for suffix in suffixes]
    if copied or not _indexes_fit(path, *indexes):
        key = digests.of_value([str(path.resolve()), digests.stamp(path)])
        kept = cache() / "references" / f"{key}.fa"
        indexes = [Path(f"{kept}{suffix}") for suffix in suffixes]
        if copied:
            if not kept.exists():
                with replacing(kept) as draft:
                    unpack(path, draft)
            path = kept
        if not indexes[0].exists():
            with replacing(indexes[0]) as fai:
                write_index(path, fai, *indexes[1:])
    return pysam.FastaFile(*(str(each.absolute()) for each in (path, *indexes)))


def _indexes_fit(path: Path, fai: Path, gzi: Path | None = None) -> bool:
    """Copies and downloads upset dates, so the last sequence must also lie where they say."""
    try:
        if any(i.stat().st_mtime_ns < path.stat().st_mtime_ns for i in (fai, gzi) if i):
            return False
        name, *numbers = fai.read_bytes().splitlines()[-1].split(b"\t")
        length, start, bases, width = map(int, numbers)
        blocks = [(0, 0), *struct.iter_unpack("<QQ", gzi.read_bytes()[8:])] if gzi else None
        back = min(start, 4096)
        title = _stored(path, start - back, back, blocks).splitlines()[-1]
        lines, within = divmod(length - 1, bases)
        ending = _stored(path, start + lines * width + within, 64, blocks)
    except (OSError, EOFError, ValueError, LookupError, ArithmeticError, struct.error, zlib.error):
        return False
    return title.split()[:1] == [b">" + name] and len(ending.rstrip()) == 1


def _stored(path: Path, start: int, count: int, blocks: list[tuple[int, int]] | None) -> bytes:
    """Unpacked bytes. A bgzip file's `blocks` each have a packed and an unpacked offset."""
    with path.open("rb") as raw:
        if blocks is None:
            raw.seek(start)
            return raw.read(count)
        packed, unpacked = max(block for block in blocks if block[1] <= start)
        raw.seek(packed)
        return gzip.GzipFile(fileobj=raw).read(start - unpacked + count)[start - unpacked :]
