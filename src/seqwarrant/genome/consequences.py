"""What each allele does to each gene that it lies in."""

from collections.abc import Iterator

import polars as pl

from seqwarrant.genome.alleles import ALLELE, IS_SEQUENCE
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.transcripts import SPLICE_REGION, Effect, Transcript

COLUMNS = ["gene", "gene_id", "transcript", *Effect._fields]
_BIN = 2**13


def with_consequences(
    alleles: pl.DataFrame, genes: pl.DataFrame, reference: Reference
) -> pl.DataFrame:
    """Each row, in order, once for each gene whose span it overlaps, with COLUMNS added."""
    alleles = alleles.with_row_index("row")
    genes = genes.filter(pl.col("chrom").is_in(alleles["chrom"].unique().implode()))
    genes = genes.with_row_index("gene_row")
    spans = alleles.select("row", "chrom", "pos", "end")
    exons = genes.select("gene_row", "chrom", "exon_starts", "exon_ends")
    exons = exons.explode("exon_starts", "exon_ends").with_columns(
        start=pl.col("exon_starts") - SPLICE_REGION, end=pl.col("exon_ends") + SPLICE_REGION
    )
    about = genes.select(
        "gene_row",
        *COLUMNS[:3],
        "strand",
        first=pl.col("exon_starts").list.first(),
        last=pl.col("exon_ends").list.last(),
    )
    pairs = (
        _overlaps(spans, genes)
        .join(_overlaps(spans, exons).with_columns(near=True), ["row", "gene_row"], "left")
        .join(alleles.select("row", *ALLELE[1:]), "row")
        .join(about, "gene_row")
    )
    # Most of a gene is far from its exons, and there position alone decides.
    intricate = pl.col("near").is_not_null() | ~IS_SEQUENCE
    close = pairs.filter(intricate).sort("gene_row")
    schema = dict.fromkeys(Effect._fields, pl.String)
    effects = pl.DataFrame(list(_effects(close, genes, reference)), schema, orient="row")
    distant = pairs.filter(~intricate).with_columns(
        consequence=pl.when(pl.col("pos").is_between("first", "last"))
        .then(pl.lit("intron_variant"))
        .when((pl.col("pos") < pl.col("first")) == (pl.col("strand") == "+"))
        .then(pl.lit("upstream_transcript_variant"))
        .otherwise(pl.lit("downstream_transcript_variant"))
    )
    found = (
        pl.concat([close.hstack(effects), distant], how="diagonal")
        .sort("row", "gene_id", "gene_row")
        .unique(["row", "gene_id"], keep="first", maintain_order=True)
        .select("row", *COLUMNS)
    )
    return (
        alleles.join(found, "row", "left", maintain_order="left_right")
        .with_columns(
            pl.col("consequence").fill_null("intergenic"), pl.col("impact").fill_null("modifier")
        )
        .drop("row")
    )


def _overlaps(alleles: pl.DataFrame, features: pl.DataFrame) -> pl.DataFrame:
    """Distinct pairs of `row` and `gene_row`. Spans meet through the bins that they cover."""

    def binned(spans: pl.DataFrame, start: str, end: str) -> pl.DataFrame:
        bins = pl.int_ranges(pl.col(start) // _BIN, pl.col(end) // _BIN + 1, dtype=pl.Int32)
        return spans.with_columns(bin=bins).explode("bin")

    features = features.select("gene_row", "chrom", "start", stop="end")
    return (
        binned(alleles, "pos", "end")
        .join(binned(features, "start", "stop"), ["chrom", "bin"])
        .filter(pl.col("pos") <= pl.col("stop"), pl.col("end") >= pl.col("start"))
        .select("row", "gene_row")
        .unique()
    )


def _effects(pairs: pl.DataFrame, genes: pl.DataFrame, reference: Reference) -> Iterator[Effect]:
    """For pairs sorted by gene, so that one transcript is held at a time."""
    current = None
    for gene_row, *allele in pairs.select("gene_row", *ALLELE[1:]).iter_rows():
        if gene_row != current:
            current, transcript = gene_row, Transcript(genes.row(gene_row, named=True), reference)
        yield transcript.effect(*allele)
