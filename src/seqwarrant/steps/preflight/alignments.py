"""Pre-flight of a BAM or CRAM: its header, its end-of-file marker and its first reads."""

from itertools import islice
from pathlib import Path

import pysam

from seqwarrant.genome import text
from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import collecting
from seqwarrant.spec.regions import Region
from seqwarrant.spec.sheet import Sample
from seqwarrant.steps.preflight.inspection import Inspection
from seqwarrant.steps.reads import ALIGN, SORT, alignment_kind, check_encoding, covered, read_header

SAMPLED_READS = 2_000
CALLS_PER_BASE = 0.0016  # A human genome has about five million variants.
CALLS_PER_BYTE = 0.001  # Which bounds a panel or a thin file.
EXOME_CALLS = 150_000
# FLAG, RNAME, POS and QUAL. Without the bases, htslib looks for no reference to decode a CRAM.
_NO_BASES = [b"required_fields=0x40e", b"decode_md=0"]


def inspect_reads(
    path: Path,
    sample: Sample,
    reference: Reference | None,
    regions: list[Region] | None,
    found: Inspection,
) -> None:
    kind = alignment_kind(path)
    if reference is None:
        return
    reads = read_header(path, reference)
    found.contigs = {its: ours for ours, its in reads.contigs.items()}
    if reads.samples != {sample.sample}:
        named = f"names the sample {min(reads.samples)!r}" if reads.samples else "names no sample"
        found.notes.append(f"{path} {named} in a read group. The sheet's {sample.sample} is used.")
    with collecting(found.problems):
        check_encoding(reads, reference, reads.contigs)
    with collecting(found.problems):
        bases = sum(end - start for _, start, end in covered(reads, reference, regions))
        limits = [bases * CALLS_PER_BASE, path.stat().st_size * CALLS_PER_BYTE]
        found.records = round(min(limits + [EXOME_CALLS] * (sample.platform == "wes")))
    if regions is None and (lacking := [n for n in reference.lengths if n not in reads.contigs]):
        found.notes.append(
            f"{path} was not aligned to {len(lacking):,} of the reference's contigs "
            f"({', '.join(lacking[:3])}), so they are not called."
        )
    _inspect_first_reads(path, kind, found)


def _inspect_first_reads(path: Path, kind: str, found: Inspection) -> None:
    options = _NO_BASES if kind == "cram" else None
    try:
        with pysam.AlignmentFile(str(path.absolute()), format_options=options) as file:  # type: ignore[arg-type]
            reads, unplaced = list(islice(file, SAMPLED_READS)), file.nreferences
    except (OSError, ValueError):
        raise text.truncated(path) from None
    places = [
        (read.reference_id if read.reference_id >= 0 else unplaced, read.reference_start)
        for read in reads
    ]
    primary = [read for read in reads if not (read.is_unmapped or read.is_secondary)]
    if not reads:
        found.notes.append(f"{path} holds no reads, so it will have no calls.")
    elif min(places)[0] == unplaced:
        found.problems.append(f"{path} starts with unaligned reads only. {ALIGN}")
    elif places != sorted(places):
        found.problems.append(f"{path} is not sorted. {SORT}")
    if sum(read.query_qualities is None for read in primary) > len(primary) / 2:
        found.problems.append(
            f"{path} has no base qualities, which calling needs. Align from FASTQ, not FASTA."
        )
