"""The variants that a tool is given: a VCF, or a short list."""

from pathlib import Path

import polars as pl

from seqwarrant.genome.reference import Reference
from seqwarrant.genome.typed_variants import spelled
from seqwarrant.spec.errors import UserError, collecting


def variants_file(vcf: Path | None, variants: Path | None, reference: Path, scratch: Path) -> Path:
    """The VCF, or else a table of the listed alleles."""
    lines = variants.read_bytes().decode(errors="replace").splitlines() if variants else []
    listed = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
    if bool(vcf) == bool(listed):
        raise UserError("Give either `vcf`, an upload, or `variants`, a list. One is needed.")
    if vcf:
        return vcf
    genome, alleles = Reference(reference), []
    problems: list[str] = []
    for text in listed:
        with collecting(problems):
            alleles.append(spelled(text, genome))
    if problems:
        raise UserError(*problems)
    pl.concat(alleles).write_parquet(table := scratch / "variants.parquet")
    return table
