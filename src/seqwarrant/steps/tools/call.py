"""The tool `call`: one sample's variants from aligned reads, with the embedded bcftools."""

from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import Vcf
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import as_bed, parse_region
from seqwarrant.spec.sheet import Platform, Sample, Sex
from seqwarrant.steps.calling.call import bcftools, gather
from seqwarrant.steps.calling.reads import index
from seqwarrant.steps.preflight.alignments import inspect_reads
from seqwarrant.steps.preflight.inspection import Inspection
from seqwarrant.steps.tools.results import ROWS, first_rows, write_result

SAMPLE = "sample"  # The reads' own name for it may be a person's.


def call(
    *,
    reads: Path,
    reference: Path,
    result: Path,
    regions: list[str] = [],  # noqa: B006
    sex: Sex | None = None,
    platform: Platform | None = None,
    threads: int = 1,
) -> None:
    """Writes calls.vcf.gz and its index. The reference is plain, with a .fai."""
    genome = Reference(reference)
    wanted = genome.regions(parse_region(text, "regions") for text in regions) if regions else None
    found = Inspection()
    inspect_reads(reads, Sample(sample=SAMPLE, reads=str(reads)), genome, wanted, found)
    if found.problems:
        raise UserError(*found.problems)
    with TemporaryDirectory() as scratch:
        bai, bed, shard = (Path(scratch, name) for name in ("index", "regions.bed", "0.vcf.gz"))
        bed.write_text(as_bed(wanted or []))
        index(reads=reads, reference=reference, out=bai, threads=threads)
        bcftools(
            reads=reads,
            index=bai,
            reference=reference,
            regions=bed if wanted else None,
            par=None,
            sample=SAMPLE,
            sex=sex,
            platform=platform,
            shard=0,
            shards=1,
            vcf=shard,
        )
        gather(shards=[shard], reference=reference, out=Path("calls.vcf.gz"))
    _summarise(Vcf(Path("calls.vcf.gz")), result)


def _summarise(vcf: Vcf, result: Path) -> None:
    total = passed = 0
    shown: list[dict[str, object]] = []
    genotype = pl.col("sample_0").str.extract("^([^:]*)").alias("genotype")
    for records in vcf.records():
        total, passed = total + len(records), passed + len(records.filter(filter="PASS"))
        shown += first_rows(
            records.lazy()
            .head(ROWS - len(shown))
            .select("chrom", "pos", "ref", "alt", pl.col("qual").cast(float), "filter", genotype)
        )
    write_result(result, caller="bcftools", total=total, passed=passed, calls=shown)
