"""Aligned reads: opening them, checking them against the reference, and indexing them.

Messages name a file only as it was given, and quote nothing from its header but contigs.
"""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import pysam
from pysam.utils import SamtoolsError

from seqwarrant.genome import large_text
from seqwarrant.genome.htslib import quietly
from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import Region
from seqwarrant.storage.atomic import replacing

ALIGN = (
    "Align it to the reference first, for example with bwa-mem2 or minimap2, "
    "and give the sorted BAM or CRAM under `reads`."
)
_SORT = "Sort it by coordinate with `samtools sort`."
_MD5_STEP = 2**24
# FLAG, RNAME, POS and QUAL. Without the bases, htslib looks for no reference to decode a CRAM.
_NO_BASES: list[Any] = [b"required_fields=0x40e", b"decode_md=0"]
_OPENINGS = {
    "bam": (b"BAM\1",),
    "cram": (b"CRAM",),
    "sam": (b"@HD\t", b"@SQ\t", b"@RG\t", b"@PG\t", b"@CO\t"),
    "fastq": (b"@",),
    "vcf": (b"##fileformat=VCF", b"BCF"),
}
_NOT_ALIGNMENTS = {
    "fastq": f"is FASTQ. {ALIGN}",
    "sam": "is SAM text. Make a BAM of it with `samtools sort`.",
    "vcf": "holds variants, not reads. Move it to the sheet's `vcf` column.",
    None: "is not a BAM or CRAM file. Give aligned reads under `reads`.",
}


@dataclass(frozen=True)
class Reads:
    path: Path
    kind: str  # "bam" or "cram"
    contigs: dict[str, str]  # The reference's spelling to the file's, for those that both have.
    checksums: dict[str, str]  # A CRAM's MD5 of each contig, by the reference's spelling.
    samples: frozenset[str]  # As its read groups name them.


def kind_of(path: Path) -> str | None:
    """bam, cram, sam, fastq or vcf, by content."""
    start = large_text.beginning(path)
    return next((kind for kind, opening in _OPENINGS.items() if start.startswith(opening)), None)


def alignment_kind(path: Path) -> str:
    kind = kind_of(path)
    if kind not in ("bam", "cram"):
        raise UserError(f"{path} {_NOT_ALIGNMENTS[kind]}")
    return kind


def read_header(path: Path, reference: Reference) -> Reads:
    """Refuses whatever the header and the end-of-file marker show to be unfit for calling."""
    kind = alignment_kind(path)
    try:
        pysam.quickcheck("-u", str(path.absolute()))
        with quietly(), pysam.AlignmentFile(str(path.absolute()), check_sq=False) as file:
            lengths = dict(zip(file.references, file.lengths, strict=True))
            header = str(file.header)
    except (SamtoolsError, OSError, ValueError):
        raise large_text.truncated(path) from None
    if not lengths:
        raise UserError(f"{path} holds unaligned reads. {ALIGN}")
    if any(tags.get("SO") == "queryname" for tags in _lines(header, "@HD")):
        raise UserError(f"{path} is sorted by read name. {_SORT}")
    samples = frozenset(tags["SM"] for tags in _lines(header, "@RG") if tags.get("SM"))
    if len(samples) > 1:
        raise UserError(
            f"{path} holds the reads of {len(samples)} samples, by its read groups. Split it with "
            "`samtools split`, or, if they are one person's, give each group the same SM."
        )
    matched = reference.match(lengths, path)
    if not matched:
        raise no_shared_contig(path, lengths, reference)
    checksums = {
        matched[tags["SN"]]: tags["M5"].lower()
        for tags in _lines(header, "@SQ")
        if kind == "cram" and "M5" in tags and tags["SN"] in matched
    }
    # Where a file has both chr1 and 1, the reference's own spelling wins.
    contigs = {ours: ours if ours in matched else its for its, ours in matched.items()}
    return Reads(path, kind, contigs, checksums, samples)


def no_shared_contig(path: Path, names: Iterable[str], reference: Reference) -> UserError:
    its, ours = (", ".join(islice(contigs, 3)) for contigs in (names, reference.lengths))
    return UserError(
        f"{path} shares no contig with the reference: it names them {its}, and the reference "
        f"{ours}. Use a reference and files of one genome."
    )


def _lines(header: str, kind: str) -> Iterator[dict[str, str]]:
    # pysam's own parser raises on header lines that aligners write and htslib accepts.
    for line in header.splitlines():
        if line.startswith(kind):
            yield {field[:2]: field[3:] for field in line.split("\t")[1:]}


@cache
def _md5(reference: Reference, contig: str) -> str:
    digest = hashlib.md5(usedforsecurity=False)
    for start in range(0, reference.lengths[contig], _MD5_STEP):
        digest.update(reference.fetch(contig, start, start + _MD5_STEP).encode())
    return digest.hexdigest()


def check_encoding(reads: Reads, reference: Reference, contigs: Iterable[str]) -> None:
    """A CRAM stores differences from a reference, so another sequence would give other reads."""
    for contig in contigs:
        if contig in reads.checksums and reads.checksums[contig] != _md5(reference, contig):
            raise UserError(
                f"{reads.path} was compressed against another sequence of {contig} (MD5 "
                f"{reads.checksums[contig]}; the reference's is {_md5(reference, contig)}). "
                "Set reference.fasta to the very file that the CRAM was made with."
            )


def covered(reads: Reads, reference: Reference, regions: list[Region] | None) -> list[Region]:
    """What to call of some regions in the reference's spelling, or of all of it."""
    wanted = reference.regions(None) if regions is None else regions
    lacking = [region.contig for region in wanted if region.contig not in reads.contigs]
    if lacking and regions is not None:
        raise UserError(
            f"{reads.path} was not aligned to the reference's {lacking[0]}, which the plan's "
            "regions include. Remove that region, or align the reads to this reference."
        )
    return [region for region in wanted if region.contig in reads.contigs]


@contextmanager
def staged(reads: Reads, reference: Reference, index: Path) -> Iterator[Path]:
    """A scratch folder with reads.bam (or .cram) and reference.fa, as links with their indexes.

    The reference is the project's: plain, with a .fai. The staged .fai lists only the contigs that
    the reads have, under the reads' names. htslib goes by that alone, so a caller sees two files
    that agree, and nothing is copied.
    """
    links = {
        f"reads.{reads.kind}": reads.path,
        "reads.bam.bai" if reads.kind == "bam" else "reads.cram.crai": index,
        "reference.fa": reference.path,
    }
    rows = (line.split("\t", 1) for line in Path(f"{reference.path}.fai").read_text().splitlines())
    fai = "".join(
        f"{reads.contigs[name]}\t{rest}\n" for name, rest in rows if name in reads.contigs
    )
    with tempfile.TemporaryDirectory(prefix="seqwarrant-") as scratch:
        folder = Path(scratch).resolve()
        for name, target in links.items():
            (folder / name).symlink_to(target.resolve())
        (folder / "reference.fa.fai").write_text(fai)
        yield folder


def placements(reads: Reads) -> Iterator[pysam.AlignedSegment]:
    """The reads in the file's order, maybe without their bases."""
    options = _NO_BASES if reads.kind == "cram" else None
    try:
        with pysam.AlignmentFile(str(reads.path.absolute()), format_options=options) as file:
            yield from file
    except (OSError, ValueError):
        raise large_text.truncated(reads.path) from None


def check_order(path: Path, reads: Iterable[pysam.AlignedSegment]) -> None:
    places = ((read.reference_id < 0, read.reference_id, read.reference_start) for read in reads)
    if any(later < earlier for earlier, later in pairwise(places)):
        raise UserError(f"{path} is not sorted. {_SORT}")


def index(*, reads: Path, reference: Path, out: Path, threads: int = 1) -> None:
    """Write a BAI or CRAI. It takes a pass over the file, which finds damage and disorder."""
    genome = Reference(reference)
    aligned = read_header(reads, genome)
    check_encoding(aligned, genome, aligned.contigs)
    with quietly(), replacing(out.absolute()) as draft:
        try:
            pysam.index("-@", str(threads - 1), "-o", str(draft), str(reads.absolute()))
        except SamtoolsError:
            # samtools does not say why; reading the file shows it.
            check_order(reads, placements(aligned))
            raise UserError(
                f"{reads} cannot be indexed. Check that the project's disk has room, and that no "
                "contig is longer than 512 Mb."
            ) from None
