"""The evidence layers side by side: a row for each allele and gene, ranked."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.genome.large_tables import contigs_in, on_contig, spool, write_part, write_table
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.transcripts import IMPACTS
from seqwarrant.genome.vcf import Field
from seqwarrant.genome.vcf_writing import (
    contig_lines,
    escaped,
    index_vcf,
    info_column,
    info_entries,
    write_vcf,
)
from seqwarrant.models.adapter import reaches, strength
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.layout import Layout, Scorer
from seqwarrant.steps.annotation.annotate import info_text, table_fields
from seqwarrant.steps.annotation.consequences import FIELD, info_entry
from seqwarrant.steps.annotation.frequency import frequency_columns, highest
from seqwarrant.steps.cohort.dictionary import describe
from seqwarrant.steps.progress import Progress

OTHER_GENE = "not scored for this gene"
_KEY = ALLELE[1:]  # Within a contig.
_PAGE_ROWS = 500_000


def join(
    *,
    alleles: Path,
    consequences: Path,
    annotations: list[Path],
    scores: list[Path],
    reference: Path,
    layout: Layout,
    parquet: Path,
    tsv: Path,
    vcf: Path,
    dictionary: Path,
) -> None:
    genome = Reference(reference)
    contigs = contigs_in([alleles], genome)
    fields = [table_fields(path) for path in annotations]
    columns = describe(layout, fields)
    progress = Progress("contigs joined", len(contigs))

    def joined(contig: str) -> pl.DataFrame:
        rows = on_contig(alleles, contig).collect().with_row_index("allele")
        for path in (*annotations, consequences):
            layer = on_contig(path, contig).drop("chrom").collect()
            rows = rows.join(layer, _KEY, "left", maintain_order="left_right")
        for scorer, path in zip(layout.scores, scores, strict=True):
            rows = _with_scores(rows, path, contig, scorer)
        progress.advance()
        return rows.with_columns(flagged=_flagged(layout))

    with TemporaryDirectory() as scratch:
        table = spool(map(joined, contigs), Path(scratch, "joined")).with_row_index("row")
        ranks = _ranks(table, layout)

        runs = [Path(scratch, f"{number}.parquet") for number in range(len(contigs))]

        def ranked(contig: str, run: Path) -> pl.DataFrame:
            rows = table.filter(chrom=contig).collect()
            rows = rows.with_columns(rank=ranks[rows["row"]])
            write_part(rows.select(columns["column"].to_list()).sort("rank"), run)
            return rows

        sourced = [field for each in fields for field in each]
        _write_sites(map(ranked, contigs, runs), sourced, layout, genome, vcf)
        # Each run is sorted, so a page of ranks reads only its own stretch of each.
        starts = range(0, len(ranks) or 1, _PAGE_ROWS)
        pages = (
            pl.scan_parquet(runs, glob=False)
            .filter(pl.col("rank").is_between(done + 1, done + _PAGE_ROWS))
            .collect()
            for done in starts
        )
        write_table((page.sort("rank") for page in pages), parquet)
    whole = pl.scan_parquet(parquet, glob=False)
    write_table((whole.slice(done, _PAGE_ROWS).collect() for done in starts), tsv)
    write_table([columns], dictionary)


def _with_scores(rows: pl.DataFrame, path: Path, contig: str, scorer: Scorer) -> pl.DataFrame:
    """The gene's own headline score, else what the model says of the whole allele.

    An allele in no gene gets its strongest score, with that gene's name: it may act from afar.
    """
    name = scorer.name
    headlines = (
        on_contig(path, contig)
        .filter(metric="score")
        .select(*_KEY, "gene_id", "value", "status", afar=pl.coalesce("gene", "gene_id"))
        .sort(-strength(scorer.strongest, pl.col("value")), nulls_last=True, maintain_order=True)
        .unique([*_KEY, "gene_id"], keep="first", maintain_order=True)  # The strongest tissue.
        .collect()
    )
    if len(absent := rows.join(headlines, _KEY, "anti")):
        chrom, pos, ref, alt = absent.select(ALLELE[:4]).row(0)
        raise UserError(
            f"{path} lacks {chrom}:{pos} {ref[:20]}>{alt[:20]}. Delete it and run again."
        )
    whole = headlines.filter(pl.col("gene_id").is_null()).drop("gene_id", "afar")
    afar = headlines.unique(_KEY, keep="first").with_columns(gene_id=pl.lit(None, pl.String))
    by_gene = pl.concat([headlines.drop_nulls("gene_id"), afar])
    from_afar = pl.col("gene_id").is_null() & pl.col("value").is_not_null()
    own = pl.col("status").is_not_null()
    return (
        rows.join(by_gene, [*_KEY, "gene_id"], "left", nulls_equal=True, maintain_order="left")
        .join(whole, _KEY, "left", suffix="_whole", maintain_order="left")
        .with_columns(
            pl.when(own).then("value").otherwise("value_whole").alias(f"{name}_score"),
            pl.coalesce("status", "status_whole", pl.lit(OTHER_GENE)).alias(f"{name}_status"),
            pl.when(from_afar).then("afar").alias(f"{name}_gene"),
        )
        .drop("value", "status", "afar", "value_whole", "status_whole")
    )


def _flagged(layout: Layout) -> pl.Expr:
    strong = (reaches(s.strongest, pl.col(s.column), s.threshold) for s in layout.scores)
    return pl.any_horizontal(pl.col("impact").is_in(layout.rank.impacts), *strong).fill_null(False)


def _ranks(table: pl.LazyFrame, layout: Layout) -> pl.Series:
    """Each row's rank, from 1. Only the keys are held, and ties stay in the genome's order."""
    schema = table.collect_schema()
    frequencies = frequency_columns(layout.rank, layout.sources, schema)
    keys = {
        "flagged": ~pl.col("flagged"),
        "rarity": highest(frequencies, schema).fill_null(-1),
        "impact": pl.col("impact").cast(pl.Enum(IMPACTS)),
        **{s.column: -strength(s.strongest, pl.col(s.column)) for s in layout.scores},
    }
    chosen = table.select("row", **{name: keys[name] for name in layout.rank.by}).collect()
    order = chosen.sort(*chosen.columns[1:], "row", nulls_last=True)["row"]
    return (order.arg_sort() + 1).cast(pl.Int32)


def _write_sites(
    tables: Iterator[pl.DataFrame],
    annotated: Sequence[Field],
    layout: Layout,
    genome: Reference,
    out: Path,
) -> None:
    """A record for each allele. What belongs to a gene is listed in the order of CONSEQUENCE."""
    by_gene = {FIELD: info_entry("alt")}
    for scorer in layout.scores:
        score, status = f"{scorer.name}_score", f"{scorer.name}_status"
        order = f"One for each entry of {FIELD.key}"
        value = pl.col(score).cast(pl.String).fill_null(".")
        by_gene[Field(score, ".", "Float", f"{order}. {scorer.description}")] = value
        by_gene[Field(status, ".", "String", order)] = escaped(
            pl.col(status).str.replace_all(" ", "_")
        )
    symbolic = pl.col("alt").str.starts_with("<")
    by_allele = {
        Field("END", "1", "Integer", "Last position"): pl.when(symbolic).then("end"),
        Field("RANK", "1", "Integer", "Best rank in variants.tsv"): pl.col("rank"),
        Field("FLAGGED", "0", "Flag", "Flagged for a gene"): pl.col("flagged"),
        Field("CARRIERS", ".", "String", "Samples that carry it"): pl.col("carriers"),
        **{field: info_text(field) for field in annotated},
    }
    keys = [field.key for field in (*by_allele, *by_gene)]
    fields = [field._replace(key=_info_key(field.key, keys)) for field in (*by_allele, *by_gene)]

    values = {f.key: value for f, value in zip(fields, (by_allele | by_gene).values(), strict=True)}
    listed = pl.col([field.key for field in fields[len(by_allele) :]])

    def records(table: pl.DataFrame) -> pl.DataFrame:
        rows = table.select("allele", *ALLELE[:4], **values)
        # Few alleles lie in several genes, and grouping text is slow.
        several = pl.col("allele").is_duplicated()
        grouped = (
            rows.filter(several)
            .group_by("allele", maintain_order=True)
            .agg(pl.min("RANK"), pl.col("FLAGGED").any(), listed)
            .with_columns(listed.list.join(","))
        )
        firsts = rows.filter(several & pl.col("allele").is_first_distinct())
        return (
            rows.filter(~several)
            .merge_sorted(firsts.with_columns(grouped), "allele")
            .select(
                "chrom",
                "pos",
                pl.lit(".").alias("id"),
                "ref",
                "alt",
                pl.lit(".").alias("qual"),
                pl.lit(".").alias("filter"),
                info_column(info_entries(fields)),
            )
        )

    meta = [*contig_lines(genome), *(field.line() for field in fields)]
    write_vcf(out, meta, [], map(records, tables))
    index_vcf(out)


def _info_key(column: str, taken: Sequence[str]) -> str:
    """VCF allows no hyphen in a key, nor a digit first."""
    key = re.sub(r"^(?=\d)|[^\w.]", "_", column)
    return column if key in taken else key
