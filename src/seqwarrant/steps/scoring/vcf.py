"""Scores as INFO fields: the model's own, and one that says why an allele has no score."""

from pathlib import Path

import polars as pl

from seqwarrant import __version__
from seqwarrant.genome.alleles import ALLELE
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import Field, Vcf, is_parquet
from seqwarrant.genome.vcf_writing import (
    contig_lines,
    copy_with_info,
    escaped,
    info_column,
    info_entries,
    write_vcf,
)
from seqwarrant.models.adapter import HEADLINE, SCORED, ModelAdapter
from seqwarrant.spec.cards import ModelCard

_BLOCK = 50_000  # Alleles.
_END = Field("END", "1", "Integer", "End of a symbolic allele")


def write_scored_vcf(
    variants: Path,
    scores: pl.LazyFrame,
    out: Path,
    card: ModelCard,
    adapter: ModelAdapter,
    reference: Reference,
) -> None:
    """A VCF is copied as it is spelled. A table of alleles becomes a VCF of sites."""
    fields = _fields(card, adapter)
    if not is_parquet(variants):
        vcf = Vcf(variants)

        def values(records: pl.DataFrame) -> pl.DataFrame:
            alleles = vcf.alleles(records.with_columns(spelled_pos="pos"), reference)
            alleles = alleles.select("record", *ALLELE, "spelled", "spelled_pos")
            return _values(alleles, scores, adapter, fields)

        copy_with_info(vcf, out, fields, values)
        return

    def sites(alleles: pl.DataFrame) -> pl.DataFrame:
        alleles = alleles.with_row_index("record").with_columns(
            spelled="alt",
            spelled_pos="pos",
            END=pl.when(pl.col("alt").str.starts_with("<")).then("end"),
        )
        rows = alleles.join(
            _values(alleles, scores, adapter, fields), "record", maintain_order="left"
        )
        info = info_column(info_entries([_END, *fields]))
        empty = {name: pl.lit(None, pl.String).alias(name) for name in ("id", "qual", "filter")}
        return rows.select(
            "chrom", "pos", empty["id"], "ref", "alt", empty["qual"], empty["filter"], info
        )

    alleles = scores.filter(metric=HEADLINE).select(ALLELE).unique(maintain_order=True).collect()
    meta = [*contig_lines(reference), *(field.line() for field in (_END, *fields))]
    write_vcf(out, meta, [], map(sites, alleles.iter_slices(_BLOCK)))


def _fields(card: ModelCard, adapter: ModelAdapter) -> tuple[Field, Field]:
    settings = ", ".join(f"{name} {value}".lower() for name, value in adapter.parameters.items())
    # Parsers take the subfields' names from what follows `Format: `.
    layout = "Format: ALLELE|"
    if not adapter.info_starts_with_allele:
        layout = "With several ALTs, each entry ends in |ALLELE. Format: "
    scored = (
        f"{card.title} {card.version} scores by seqwarrant {__version__} ({settings}). "
        f"{layout}{adapter.info_format}"
    )
    unscored = f"Why {card.title} gave no score. Format: ALLELE|SYMBOL|REASON"
    return (
        Field(adapter.info_key, ".", "String", scored),
        Field(f"{adapter.info_key}_status", ".", "String", unscored),
    )


def _values(
    alleles: pl.DataFrame, scores: pl.LazyFrame, adapter: ModelAdapter, fields: tuple[Field, Field]
) -> pl.DataFrame:
    """Each record's two fields, from `record`, ALLELE, and its own `spelled` ALT and POS."""
    nearby = pl.col("chrom").is_in(alleles["chrom"].unique().to_list()) & pl.col("pos").is_between(
        alleles["pos"].min() or 0, alleles["pos"].max() or 0
    )
    found = scores.filter(nearby).join(alleles.lazy(), ALLELE, "semi", maintain_order="left")
    alleles = alleles.with_columns(several=pl.col("record").is_duplicated())
    rows = alleles.join(found.collect(engine="streaming"), ALLELE, maintain_order="left_right")
    # Readers add an offset to the record's POS, which left-alignment may have moved away from.
    rows = rows.with_columns(pl.col("offset") + pl.col("pos") - pl.col("spelled_pos"))
    scored = pl.col("status") == SCORED
    gene, reason = escaped(pl.col("gene")), pl.col("status").str.replace_all(" ", "_")
    entries = (
        adapter.info_entries(rows.filter(scored)),
        rows.filter(~scored).with_columns(entry=gene.fill_null(".") + "|" + reason),
    )
    allele, entry = escaped(pl.col("spelled")), pl.col("entry")
    first = allele + "|" + entry
    last = pl.when("several").then(entry + "|" + allele).otherwise(entry)
    spellings = (first if adapter.info_starts_with_allele else last, first)
    records = alleles.select("record").unique(maintain_order=True)
    for field, each, text in zip(fields, entries, spellings, strict=True):
        texts = each.select("record", text.alias(field.key)).group_by("record").agg(field.key)
        records = records.join(
            texts.with_columns(pl.col(field.key).list.join(",")), "record", "left"
        )
    return records
