"""The genotypes in which two samples differ. No call is never taken for a reference call."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.genome.vcf import Vcf, record_spans
from seqwarrant.steps.cohort.genotypes import with_values

LISTED = 50
_ORDER = ["flagged", "called", "rank", "chrom", "pos"]
_DESCENDING = [True, True, False, False, False]


@dataclass(frozen=True)
class Calls:
    """One sample's saved calls, with the ranked table of its run."""

    vcf: Path  # The gVCF, where there is one.
    genotypes: pl.LazyFrame
    variants: pl.LazyFrame

    @cached_property
    def spans(self) -> dict[bool, pl.DataFrame]:
        """The stretches with a reference call (True), and those with any other record."""
        parts = pl.concat(_spans(Vcf(self.vcf)))
        return {each: _joined(parts.filter(reference=each)) for each in (True, False)}

    def carried(self, contig: str) -> pl.DataFrame:
        state = pl.col("zygosity").fill_null("listed")
        return self.genotypes.filter(chrom=contig).select(*ALLELE, state=state).collect()


def _spans(vcf: Vcf) -> Iterator[pl.DataFrame]:
    column = 0 if vcf.samples else None
    for records in vcf.records():
        # A gVCF spells a stretch with no reads as 0/0, with a depth or a quality of 0.
        evidence = pl.col("DP", "GQ").cast(pl.Float64, strict=False).fill_null(1) > 0
        reference = pl.all_horizontal(
            pl.col("GT").str.contains(r"^0([/|]0)*$"),
            pl.col("filter").is_in([".", "PASS", "RefCall"]),
            pl.col("FT").is_in([".", "PASS"]).fill_null(True),
            evidence,
        ).fill_null(False)
        rows = record_spans(with_values(records, column)).with_columns(reference=reference)
        for each in (True, False):
            yield _joined(rows.filter(reference=each)).with_columns(reference=each)


def _joined(spans: pl.DataFrame) -> pl.DataFrame:
    """Sorted, with those that touch made one."""
    reach = pl.col("end").cum_max().shift().over("chrom")
    return (
        spans.select("chrom", "pos", "end")
        .sort("chrom", "pos")
        .with_columns(run=(pl.col("pos") > reach + 1).fill_null(True).cum_sum())
        .group_by("run", maintain_order=True)
        .agg(pl.first("chrom"), pl.min("pos"), pl.max("end"))
        .drop("run")
    )


def _meets(alleles: pl.DataFrame, spans: pl.DataFrame, whole: bool) -> pl.Series:
    """Whether each allele overlaps one of a contig's joined spans, or lies wholly within one."""
    first, last = ("pos", "end") if whole else ("end", "pos")
    starts, ends = (pl.concat([pl.Series([-1], dtype=pl.Int32), spans[c]]) for c in ("pos", "end"))
    return ends.gather(starts.search_sorted(alleles[first], side="right") - 1) >= alleles[last]


def _lacking(alleles: pl.DataFrame, sample: Calls, carried: pl.DataFrame, contig: str) -> pl.Expr:
    """What a sample has at alleles that it does not carry."""
    reference, other = (sample.spans[each].filter(chrom=contig) for each in (True, False))
    return (
        pl.when(_meets(alleles, _joined(carried.filter(pl.col("state") != "listed")), whole=False))
        .then(pl.lit("another allele"))
        .when(_meets(alleles, reference, whole=True) & ~_meets(alleles, other, whole=False))
        .then(pl.lit("reference"))
        .otherwise(pl.lit("no call"))
    )


def _differing(before: Calls, after: Calls, contig: str) -> tuple[int, pl.DataFrame]:
    """How many alleles are the same in both, and the others."""
    old, new = before.carried(contig), after.carried(contig)
    both = old.rename({"state": "before"}).join(
        new.rename({"state": "after"}), ALLELE, "full", coalesce=True
    )
    rows = both.filter(pl.col("before").ne_missing(pl.col("after")))
    gained = pl.when(pl.col("before").is_null()).then(pl.lit("gained"))
    kind = gained.when(pl.col("after").is_null()).then(pl.lit("lost")).otherwise(pl.lit("changed"))
    return len(both) - len(rows), rows.with_columns(
        pl.col("before").fill_null(_lacking(rows, before, old, contig)),
        pl.col("after").fill_null(_lacking(rows, after, new, contig)),
        kind=kind,
    ).with_columns(
        called=pl.all_horizontal(~pl.col("before", "after").is_in(["no call", "listed"]))
    )


def _first(rows: pl.DataFrame) -> pl.DataFrame:
    ordered = rows.sort(_ORDER, descending=_DESCENDING)
    return ordered.unique(ALLELE, keep="first", maintain_order=True).head(LISTED)


def _ranked(rows: pl.DataFrame, variants: pl.LazyFrame) -> pl.DataFrame:
    columns = variants.select(*ALLELE, "rank", "flagged", "gene", "consequence", "protein_change")
    return _first(columns.join(rows.lazy(), ALLELE).collect(engine="streaming"))


def differences(before: Calls, after: Calls) -> dict[str, Any]:
    """The fields of a `Change` that speak of genotypes."""
    contigs = pl.concat(each.genotypes.select("chrom").unique() for each in (before, after))
    parts = [_differing(before, after, name) for name in set(contigs.collect()["chrom"])]
    if not parts:
        return {"genotypes": "none found"}
    rows = pl.concat(part for _, part in parts)
    lost = pl.col("kind") == "lost"
    sides = (rows.filter(lost), before), (rows.filter(~lost), after)
    first = _first(pl.concat(_ranked(side, sample.variants) for side, sample in sides))
    counts = rows.group_by("kind", "before", "after").len("alleles")
    return {
        "genotypes": "found" if len(rows) else "none found",
        "unchanged": sum(same for same, _ in parts),
        "tallies": counts.sort("kind", "before", "after").to_dicts(),
        "first": first.drop("rank", "called").to_dicts(),
    }
