"""The alleles that a sample carries, and a count of the records that show none."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from seqwarrant.genome.alleles import (
    ALLELE,
    IS_SEQUENCE,
    UNKNOWN_CONTIG,
    overlapping,
    refuse_wrong_ref,
)
from seqwarrant.genome.large_tables import contigs_in, spool, write_table
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import NO_ALLELE, Vcf
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import Region, read_bed
from seqwarrant.steps.calling.imported import LEFT_OUT, OUTSIDE, sample_column
from seqwarrant.steps.cohort.counts import Counts
from seqwarrant.storage.atomic import write_bytes

_GENOTYPE = [*ALLELE, "sample", "zygosity", "depth", "alt_depth", "quality"]
_PASSING = [".", "PASS"]


def genotypes(
    *,
    calls: Path,
    reference: Path,
    regions: Path | None = None,
    sample: str,
    out: Path,
    counts: Path,
) -> None:
    genome, vcf = Reference(reference), Vcf(calls)
    spans = genome.regions(read_bed(regions)) if regions else None
    left_out = Counter({line["Reason"]: int(line["Records"]) for line in vcf.declared(LEFT_OUT)})
    totals: Counter[str] = Counter()

    def distinct(carried: pl.LazyFrame) -> Iterator[pl.DataFrame]:
        for contig in contigs_in([carried], genome):
            rows = carried.filter(chrom=contig).collect()
            # Of two records that spell one allele, the more confident stands.
            kept = rows.sort(
                *ALLELE[1:], -pl.col("quality"), "record", "allele", nulls_last=True
            ).unique(ALLELE[1:], keep="first", maintain_order=True)
            left_out["duplicate"] += rows["record"].n_unique() - kept["record"].n_unique()
            totals.update(_totals(kept))
            yield kept.select(_GENOTYPE)

    with TemporaryDirectory() as scratch:
        carried = spool(_carried(vcf, sample, genome, spans, left_out), Path(scratch, "carried"))
        write_table(distinct(carried), out)
    totals["records"] += left_out.total()
    summary = Counts(sample=sample, left_out=dict(sorted((+left_out).items())), **totals)
    write_bytes(counts, summary.model_dump_json(indent=2).encode() + b"\n")


def _carried(
    vcf: Vcf, sample: str, genome: Reference, spans: list[Region] | None, left_out: Counter[str]
) -> Iterator[pl.DataFrame]:
    column = sample_column(vcf, sample, None)
    for records in vcf.records([] if column is None else [column]):
        records = with_values(records, column).with_columns(reason=_reason())
        passing = records.filter(pl.col("reason").is_null())
        alleles = vcf.alleles(passing, genome)
        if column is None:
            alleles = alleles.with_columns(zygosity=pl.lit(None, pl.String))
        else:
            alleles = alleles.join(_zygosities(passing, vcf.path), ["GT", "allele"])
        known = alleles.filter(pl.col("problem").ne_missing(UNKNOWN_CONTIG))
        inside = known.filter(overlapping(known, spans)) if spans else known
        refuse_wrong_ref(inside, genome, vcf.path)

        left_out.update(dict(records["reason"].drop_nulls().value_counts().iter_rows()))
        sizes = [rows["record"].n_unique() for rows in (passing, alleles, known, inside)]
        for index, reason in enumerate(["reference", UNKNOWN_CONTIG, OUTSIDE]):
            left_out[reason] += sizes[index] - sizes[index + 1]

        depths = pl.col("AD").str.split(",").cast(pl.List(pl.Int32), strict=False)
        depths = pl.when(depths.list.len() == pl.col("alts") + 1).then(depths)
        yield inside.select(
            "record",
            "allele",
            *ALLELE,
            "zygosity",
            sample=pl.lit(sample),
            depth=_whole("DP").fill_null(pl.when(depths.list.max() >= 0).then(depths.list.sum())),
            alt_depth=depths.list.get(pl.col("allele"), null_on_oob=True),
            quality=_whole("GQ"),
        )


def _whole(key: str) -> pl.Expr:
    return pl.col(key).cast(pl.Float64, strict=False).round().cast(pl.Int32, strict=False)


def with_values(records: pl.DataFrame, column: int | None) -> pl.DataFrame:
    """A column for each FORMAT key that matters here. With no sample, GT alone stays null."""
    keys = ["GT", "DP", "AD", "GQ", "FT"]
    if column is None:
        return records.with_columns(pl.lit(None, pl.String).alias(key) for key in keys)
    layouts = {layout: layout.split(":") for layout in records["format"].unique()}
    values = pl.col(f"sample_{column}")
    return (
        records.with_columns(values.str.split(":"))
        .with_columns(
            values.list.get(
                pl.col("format").replace_strict(
                    {layout: [*names, key].index(key) for layout, names in layouts.items()},
                    return_dtype=pl.Int64,
                ),
                null_on_oob=True,
            ).alias(key)
            for key in keys
        )
        .with_columns(pl.col("GT").fill_null("."))
        .drop("format", f"sample_{column}")
    )


def _reason() -> pl.Expr:
    """Why a record shows no carried allele, where that is plain before it is split."""
    genotype = pl.col("GT")
    no_alt = ~genotype.str.contains("[1-9]")
    reasons = {
        "gVCF block": pl.col("alt").is_in(NO_ALLELE) & pl.col("info").str.contains("(^|;)END="),
        "RefCall": pl.col("filter") == "RefCall",
        "no call": no_alt & genotype.str.contains(r"\.|^$"),
        "reference": no_alt,
        "failed filter": ~pl.col("filter").is_in(_PASSING) | ~pl.col("FT").is_in(_PASSING),
    }
    return pl.coalesce(pl.when(holds).then(pl.lit(name)) for name, holds in reasons.items())


def _zygosities(records: pl.DataFrame, file: Path) -> pl.DataFrame:
    """For each spelling of GT, the alleles that it carries."""
    alts = pl.col("alt").str.count_matches(",", literal=True) + 1
    fewest = records.group_by("GT").agg(alts.min(), pl.col("chrom", "pos").get(alts.arg_min()))
    rows = []
    for genotype, count, chrom, pos in fewest.sort("GT").iter_rows():
        called = re.split("[/|]", genotype.lstrip("/|"))
        if not all(index == "." or (index.isdecimal() and int(index) <= count) for index in called):
            raise UserError(
                f"{file}: the genotype {genotype[:20]!r} at {chrom}:{pos} names an allele that the "
                "record lacks. Mend that record."
            )
        whole = "hemizygous" if len(called) == 1 else "homozygous"
        zygosity = whole if len(set(called)) == 1 else "heterozygous"
        rows += [(genotype, int(index), zygosity) for index in set(called) - {".", "0"}]
    return pl.DataFrame(
        rows, {"GT": pl.String, "allele": pl.Int64, "zygosity": pl.String}, orient="row"
    )


def _totals(carried: pl.DataFrame) -> dict[str, int]:
    ref, alt = pl.col("ref"), pl.col("alt")
    snv = IS_SEQUENCE & (ref.str.len_bytes() == 1) & (alt.str.len_bytes() == 1)
    indel = IS_SEQUENCE & (ref.str.len_bytes() != alt.str.len_bytes())
    change = ref + alt
    return carried.select(
        records=pl.col("record").n_unique(),
        carried=pl.len(),
        snvs=snv.sum(),
        indels=indel.sum(),
        others=(~snv & ~indel).sum(),
        heterozygous=(pl.col("zygosity") == "heterozygous").sum(),
        homozygous=(pl.col("zygosity") == "homozygous").sum(),
        transitions=change.is_in(["AG", "GA", "CT", "TC"]).sum(),
        transversions=change.is_in(["AC", "CA", "AT", "TA", "CG", "GC", "GT", "TG"]).sum(),
    ).row(0, named=True)
