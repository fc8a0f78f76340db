"""The table of consequences, and their field in a VCF."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.genome.consequences import COLUMNS, with_consequences
from seqwarrant.genome.genes import read_genes
from seqwarrant.genome.large_tables import contigs_in, on_contig, write_table
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import Field
from seqwarrant.genome.vcf_writing import escaped
from seqwarrant.steps.progress import Progress

FIELD = Field(
    "CONSEQUENCE", ".", "String", f"For each allele and gene. Format: allele|{'|'.join(COLUMNS)}"
)


def consequences(*, alleles: Path, reference: Path, genes: Path, out: Path) -> None:
    genome = Reference(reference)
    table = read_genes(genes, genome)
    contigs = contigs_in([alleles], genome)
    progress = Progress("contigs", len(contigs))

    def parts() -> Iterator[pl.DataFrame]:
        for contig in contigs:
            yield with_consequences(
                on_contig(alleles, contig).select(ALLELE).collect(), table, genome
            )
            progress.advance()

    write_table(parts(), out)


def info_entry(allele: str) -> pl.Expr:
    """One row as an entry of FIELD, with the ALT as the column `allele` spells it."""
    return pl.concat_str(
        [escaped(pl.col(name)).fill_null("") for name in (allele, *COLUMNS)], separator="|"
    )
