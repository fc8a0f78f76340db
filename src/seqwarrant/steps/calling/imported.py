"""A sample's own VCF, as the project's observed calls."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from seqwarrant.genome.alleles import ALLELE, UNKNOWN_CONTIG, overlapping, refuse_wrong_ref
from seqwarrant.genome.large_tables import write_part
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import Field, Vcf, info_value, record_spans
from seqwarrant.genome.vcf_writing import contig_lines, index_vcf, info_column, write_vcf
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import Region, read_bed
from seqwarrant.steps.calling import scrubbing
from seqwarrant.steps.calling.callset import CALLER

OUTSIDE = "outside the regions"
NUMBERED = "column:"  # With a number from 1, it picks a sample without naming it.
# The kind of header line that counts the records which did not come along, by reason.
LEFT_OUT = "seqwarrant_left_out"
# Other INFO keys are annotations or a cohort's totals, and may name other people.
_INFO = [
    Field("END", "1", "Integer", "Last position of the variant or block"),
    Field("SVLEN", ".", "Integer", "Length of the structural variant"),
    Field("SVTYPE", "1", "String", "Kind of structural variant"),
]


def import_vcf(
    *,
    vcf: Path,
    reference: Path,
    regions: Path | None = None,
    sample: str,
    vcf_sample: str | None = None,
    scrub: bool = False,
    out: Path,
) -> None:
    """One sample's records, sorted, under the sheet's and the reference's names; and `out.tbi`.

    With `scrub`, none of the file's free text reaches `out` or a message.
    """
    genome, source = Reference(reference), Vcf(vcf, quoting=not scrub)
    source.require_shared_contig(genome)
    declared = scrubbing.FORMAT if scrub else source.format
    column = sample_column(source, sample, vcf_sample)
    spans = genome.regions(read_bed(regions)) if regions else None
    left_out: Counter[str] = Counter()
    filters: set[str] = set()
    formats: set[str] = set()
    parts: dict[str, list[Path]] = defaultdict(list)
    kept = _kept(source, column, genome, spans, left_out)
    with TemporaryDirectory() as scratch:
        for number, records in enumerate(map(scrubbing.scrubbed, kept) if scrub else kept):
            filters.update(records["filter"].unique().str.split(";").explode())
            if column is not None:
                formats.update(records["format"].unique().str.split(":").explode())
            for index, part in enumerate(records.partition_by("chrom")):
                path = Path(scratch, f"{number}.{index}.parquet")
                write_part(part, path)
                parts[part["chrom"][0]].append(path)
        _require_genotypes(source, formats)
        meta = [
            *dict.fromkeys(found[0] for found in map(CALLER.match, source.meta) if found),
            *contig_lines(genome),
            *(
                f'##FILTER=<ID={name},Description="As in the input">'
                for name in sorted(filters - {".", "PASS"})
            ),
            *(field.line() for field in _INFO),
            *(
                declared.get(key, Field(key, "1" if key == "GT" else ".", "String", key)).line(
                    "FORMAT"
                )
                for key in sorted(formats - {"."})
            ),
            *(
                f'##{LEFT_OUT}=<ID={index},Reason="{reason}",Records={count}>'
                for index, (reason, count) in enumerate(sorted((+left_out).items()), 1)
            ),
        ]
        ordered = (
            pl.read_parquet(parts[contig], glob=False).sort(ALLELE[1:4], maintain_order=True)
            for contig in genome.lengths
            if contig in parts
        )
        write_vcf(out, meta, [] if column is None else [sample], ordered)
    index_vcf(out)


def sample_column(vcf: Vcf, sample: str, vcf_sample: str | None) -> int | None:
    """The column asked for, else the sample's own, else the only one. None if it is sites-only."""
    wanted = vcf_sample or sample
    numbered = {f"{NUMBERED}{index + 1}": index for index in range(len(vcf.samples))}
    if wanted in numbered:
        return numbered[wanted]
    if vcf.samples.count(wanted) == 1:
        return vcf.samples.index(wanted)
    if vcf_sample is None and len(vcf.samples) < 2:
        return 0 if vcf.samples else None
    # Without the names, which belong to other people and would reach the job's log.
    raise UserError(
        f"{vcf.path} has {len(vcf.samples)} samples, and {vcf.samples.count(wanted) or 'none'} of "
        f"them named {wanted}. Put the name of {sample}'s column in the sheet's vcf_sample column; "
        "`bcftools query -l` lists the names."
    )


def _kept(
    source: Vcf,
    column: int | None,
    genome: Reference,
    spans: list[Region] | None,
    left_out: Counter[str],
) -> Iterator[pl.DataFrame]:
    info = info_column([f"{field.key}=" + info_value(field.key) for field in _INFO])
    for records in source.records([] if column is None else [column]):
        lengths = {name: source.contigs.get(name) for name in records["chrom"].unique()}
        names = genome.match(lengths, source.path)
        known = records.filter(pl.col("chrom").is_in(list(names)))
        left_out[UNKNOWN_CONTIG] += len(records) - len(known)
        alleles = source.alleles(known.select("record", *ALLELE[:4], "info"), genome)
        inside = known = known.with_columns(pl.col("chrom").replace(names))
        if spans:
            # An indel belongs where it lies once left-aligned, however the file spells it.
            alleles = alleles.filter(overlapping(alleles, spans))
            moved_in = known["record"].is_in(alleles["record"].implode())
            inside = known.filter(moved_in | overlapping(record_spans(known), spans))
        left_out[OUTSIDE] += len(known) - len(inside)
        refuse_wrong_ref(alleles, genome, source.path)
        yield inside.drop("record").with_columns(info)


def _require_genotypes(source: Vcf, formats: set[str]) -> None:
    """Without them it would pass for a sample with no variants."""
    if formats and "GT" not in formats:
        raise UserError(
            f"{source.path} has no genotypes: no record has GT in its FORMAT. To take every "
            "allele as a candidate, drop the sample columns with `bcftools view -G`."
        )
