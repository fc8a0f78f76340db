"""The genes table: a row for each gene, with one chosen transcript and all of its exons."""

import re
from pathlib import Path

import polars as pl

from seqwarrant.genome import gene_tables, gff, large_text
from seqwarrant.genome.contigs import build_of
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import is_parquet
from seqwarrant.spec.errors import UserError

_POSITIONS = pl.List(pl.Int32)
SCHEMA = pl.Schema(
    {
        "gene_id": pl.String(),
        "gene": pl.String(),
        "chrom": pl.String(),
        "strand": pl.String(),
        "start": pl.Int32(),
        "end": pl.Int32(),
        "biotype": pl.String(),
        "transcript": pl.String(),
        "exon_starts": _POSITIONS,
        "exon_ends": _POSITIONS,
        "cds_starts": _POSITIONS,
        "cds_ends": _POSITIONS,
        "cds_phases": _POSITIONS,
        "all_exon_starts": _POSITIONS,
        "all_exon_ends": _POSITIONS,
    }
)
_SAMPLED_DONORS = 200


def read_genes(path: Path, reference: Reference) -> pl.DataFrame:
    """From a GTF, a GFF3, a splicing model's own table, or this table as parquet.

    Positions count from 1 and are inclusive. Genes off the reference's contigs are dropped.
    """
    try:
        genes = _parse(path).select(pl.col(name).cast(kind) for name, kind in SCHEMA.items())
    except (pl.exceptions.PolarsError, ValueError) as error:
        raise UserError(
            f"{path} cannot be read as genes ({str(error).splitlines()[0][:120]}). "
            "Give a whole GTF or GFF3, with tabs between its nine columns."
        ) from None
    names = {name: ours for name in genes["chrom"].unique() if (ours := reference.contig(name))}
    if not names:
        raise reference.foreign(path, "gene")
    chrom = pl.col("chrom")
    genes = (
        genes.filter(chrom.is_in(list(names)))
        .with_columns(
            chrom.replace(names),
            # Only Ensembl's: in AC012345.1 and AC012345.2 the number tells two genes apart.
            pl.col("gene_id", "gene").str.replace(r"^(ENS[A-Z]*\d+)\.\d+(_\d+)?", "${1}"),
        )
        .filter(pl.col("start") <= chrom.replace_strict(reference.lengths))
        .sort(chrom.cast(pl.Enum(list(reference.lengths))), "start", "end", "gene_id", "strand")
    )
    _check_build(genes, reference, path)
    return genes


def _parse(path: Path) -> pl.DataFrame:
    if is_parquet(path):
        return pl.read_parquet(path.absolute(), glob=False)
    beginning = large_text.beginning(path)
    if not beginning:
        raise ValueError("it is empty")
    if beginning.startswith(b"#NAME"):
        return gene_tables.read_spliceai(path)
    if re.match(rb"[^\n]*\bjn_start\b", beginning):
        return gene_tables.read_ci_spliceai(path)
    return gff.read(path)


def _check_build(genes: pl.DataFrame, reference: Reference, path: Path) -> None:
    """A gene file states no contig lengths, but 99% of human introns start with GT or GC."""
    if not (build := build_of(reference.lengths)):
        return
    spliced = genes.filter(pl.col("strand") == "+", pl.col("exon_ends").list.len() > 1)
    sample = spliced.gather_every(len(spliced) // _SAMPLED_DONORS + 1)
    donors = sample.select("chrom", pl.col("exon_ends").list.head(3)).explode("exon_ends")
    found = [reference.fetch(chrom, end, end + 2) for chrom, end in donors.iter_rows()]
    found = [bases for bases in found if bases and "N" not in bases]
    usual = sum(bases in ("GT", "GC") for bases in found)
    if len(found) >= 20 and usual < len(found) / 3:
        raise UserError(
            f"{path} is from another build: only {usual} of {len(found)} sampled exons end at a "
            f"splice donor of the reference. Give the genes of {build}."
        )
