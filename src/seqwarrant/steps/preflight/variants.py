"""Pre-flight of a sample's VCF or a source: all of a small file, the start of a large one."""

import gzip
from collections import deque
from itertools import islice
from pathlib import Path

import polars as pl
import pysam

from seqwarrant.genome import large_text
from seqwarrant.genome.alleles import (
    ALLELE,
    WRONG_REF,
    overlapping,
    refuse_other_build,
    refuse_wrong_ref,
    spread,
)
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import Vcf
from seqwarrant.spec.errors import UserError, collecting
from seqwarrant.spec.plan import Source
from seqwarrant.spec.regions import Region
from seqwarrant.spec.sheet import Sample
from seqwarrant.steps.annotation.sites import declared_fields
from seqwarrant.steps.calling.imported import sample_column
from seqwarrant.steps.calling.reads import ALIGN, kind_of, no_shared_contig
from seqwarrant.steps.preflight.inspection import Inspection

SMALL_BYTES = 4 * 2**20
COUNTED_RECORDS = 50_000


def inspect_vcf(
    path: Path,
    sample: Sample,
    reference: Reference | None,
    regions: list[Region] | None,
    found: Inspection,
) -> None:
    if (kind := kind_of(path)) == "fastq":
        raise UserError(f"{path} is FASTQ. {ALIGN}")
    if kind in ("bam", "cram", "sam"):
        raise UserError(f"{path} holds reads, not variants. Move it to the sheet's `reads` column.")
    vcf = Vcf(path)
    with collecting(found.problems):
        column = sample_column(vcf, sample.sample, sample.vcf_sample)
        if column is not None and (name := vcf.samples[column]) not in (
            sample.sample,
            sample.vcf_sample,
        ):
            found.notes.append(
                f"{path} names the sample {name!r}. The sheet's {sample.sample} is used."
            )
    records, strays = _inspect_records(vcf, reference, found)
    if reference is None:
        return
    if strays is not None:
        refused = strays.filter(overlapping(strays, regions)) if regions else strays
        refuse_wrong_ref(refused, reference, path)
    # gVCF blocks have no allele, and are not counted.
    alleles = vcf.alleles(records, None).unique("record")
    inside = alleles.with_columns(pl.col("chrom").replace(found.contigs))
    inside = inside if regions is None else inside.filter(overlapping(inside, regions))
    found.records, found.alleles = len(inside), inside.select(ALLELE)
    if not is_small(vcf) and len(records):
        # The first records say little of regions elsewhere, which get their share by length.
        bases = sum(end - start for _, start, end in regions or ())
        count = max(found.records, len(alleles) * bases / sum(reference.lengths.values()))
        found.records = round(count / len(records) * _estimated_records(vcf))
    elif not found.records:
        found.notes.append(f"{path} has no variant{' in the regions' if len(alleles) else ''}.")


def inspect_source(
    path: Path, source: Source, reference: Reference | None, found: Inspection
) -> None:
    vcf = Vcf(path)
    with collecting(found.problems):
        declared_fields(vcf, source.fields)
    inspect_sites(vcf, reference, found)


def inspect_sites(vcf: Vcf, reference: Reference | None, found: Inspection) -> None:
    if _inspect_records(vcf, reference, found)[1] is not None:
        found.notes.append(f"{vcf.path}: its few records with a wrong REF are passed over.")


def is_small(vcf: Vcf) -> bool:
    return vcf.is_table or vcf.path.stat().st_size <= SMALL_BYTES


def _inspect_records(
    vcf: Vcf, reference: Reference | None, found: Inspection
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """The records that were read, and any stray alleles among them whose REF is wrong."""
    path, small = vcf.path, is_small(vcf)
    if reference:
        found.contigs = reference.match(vcf.contigs, path)
    if not small:
        _check_ending(vcf, found)
    records = pl.concat(islice(vcf.records([]), None if small else 1))
    if reference is None or records.is_empty():
        return records, None
    seen = records["chrom"].unique(maintain_order=True)
    found.contigs |= reference.match({name: None for name in seen if name not in vcf.contigs}, path)
    if not found.contigs and (small or vcf.contigs):
        raise no_shared_contig(path, seen, reference)
    sampled = vcf.alleles(spread(records), reference).unique("record", maintain_order=True)
    refuse_other_build(sampled, reference, path)
    strays = sampled.filter(problem=WRONG_REF)
    return records, strays if len(strays) else None


def _check_ending(vcf: Vcf, found: Inspection) -> None:
    """bgzip's end marker is checked on opening. gzip has none, so it is unpacked to its end."""
    path, packing = vcf.path, large_text.compression(vcf.path)
    if packing == "gzip":
        deque(large_text.blocks(path), maxlen=0)
    elif not (packing or vcf.is_bcf) and (line := large_text.unended_line(path)).strip():
        if not vcf.is_whole(line):
            raise large_text.unfinished(path)
        found.notes.append(f"{path} lacks its final newline. If its copy was cut, copy it again.")


def _estimated_records(vcf: Vcf) -> float:
    """From how far into the file its first records reach."""
    path, packed, limit = vcf.path, large_text.compression(vcf.path), COUNTED_RECORDS
    if vcf.is_bcf:
        with pysam.VariantFile(str(path.absolute())) as binary:
            count = sum(1 for _ in islice(binary, limit))
            reached = binary.tell() >> 16 if packed else binary.tell()
    else:
        with path.open("rb") as raw:
            lines = gzip.GzipFile(fileobj=raw) if packed else raw
            count = sum(1 for _ in islice((x for x in lines if not x.startswith(b"#")), limit))
            reached = raw.tell()
    return count * path.stat().st_size / max(reached, 1)
