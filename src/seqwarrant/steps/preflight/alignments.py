"""Pre-flight of a BAM or CRAM: its header, its end-of-file marker and its first reads."""

from itertools import islice
from pathlib import Path

from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import collecting
from seqwarrant.spec.regions import Region
from seqwarrant.spec.sheet import Sample
from seqwarrant.steps.calling.reads import (
    ALIGN,
    Reads,
    alignment_kind,
    check_encoding,
    check_order,
    covered,
    placements,
    read_header,
)
from seqwarrant.steps.preflight.inspection import Inspection

SAMPLED_READS = 2_000
CALLS_PER_BASE = 0.0016  # A human genome has about five million variants.
CALLS_PER_BYTE = 0.001  # Which bounds a panel or a thin file.
EXOME_CALLS = 150_000


def inspect_reads(
    path: Path,
    sample: Sample,
    reference: Reference | None,
    regions: list[Region] | None,
    found: Inspection,
) -> None:
    if reference is None:
        alignment_kind(path)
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
    _inspect_first_reads(reads, found)


def _inspect_first_reads(reads: Reads, found: Inspection) -> None:
    path, first = reads.path, list(islice(placements(reads), SAMPLED_READS))
    primary = [read for read in first if not (read.is_unmapped or read.is_secondary)]
    if not first:
        found.notes.append(f"{path} holds no reads, so it will have no calls.")
    elif all(read.reference_id < 0 for read in first):
        found.problems.append(f"{path} starts with unaligned reads only. {ALIGN}")
    if sum(read.query_qualities is None for read in primary) > len(primary) / 2:
        found.problems.append(
            f"{path} has no base qualities, which calling needs. Align from FASTQ, not FASTA."
        )
    check_order(path, first)
