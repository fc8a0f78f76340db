"""The cohort: its distinct alleles, and every sample's genotypes at them."""

from pathlib import Path

import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.genome.large_tables import contigs_in, on_contig, write_table
from seqwarrant.genome.reference import Reference


def merge(*, samples: list[Path], reference: Path, alleles: Path, genotypes: Path) -> None:
    contigs = contigs_in(samples, Reference(reference))
    cohort = (pl.concat(on_contig(path, contig) for path in samples) for contig in contigs)
    write_table((rows.sort(*ALLELE[1:], "sample").collect() for rows in cohort), genotypes)
    distinct = (
        on_contig(genotypes, contig)
        .group_by(ALLELE, maintain_order=True)
        .agg(carriers=pl.col("sample").str.join(","))
        .collect()
        for contig in contigs
    )
    write_table(distinct, alleles)
