"""The reference and the genes, in the one form that every later step reads."""

from pathlib import Path

from seqwarrant.genome.genes import read_genes
from seqwarrant.genome.large_tables import write_table
from seqwarrant.genome.reference import Reference, unpack, write_index


def reference(*, fasta: Path, out: Path) -> None:
    """A plain FASTA, and `out.fai`."""
    unpack(fasta, out)
    write_index(out, Path(f"{out}.fai"))


def genes(*, genes: Path, reference: Path, out: Path) -> None:
    write_table([read_genes(genes, Reference(reference))], out)
