"""The tool `annotate`: consequences, and the fields of the service's sources."""

from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.genome.vcf import Vcf
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Source
from seqwarrant.steps.annotation import annotate as step
from seqwarrant.steps.tools.results import count, first_rows, write_result, write_tsv
from seqwarrant.steps.tools.variants import variants_file


def annotate(
    *,
    reference: Path,
    genes: Path,
    result: Path,
    source: Path | None = None,
    name: str = "",
    fields: list[str] = [],  # noqa: B006
    vcf: Path | None = None,
    variants: Path | None = None,
) -> None:
    """Writes annotations.tsv, with a row for each allele and gene."""
    if fields and not source:
        raise UserError("`fields` are a source's. Name one as `source`.")
    sources = [_source(source, name, fields)] if source else []
    with TemporaryDirectory() as scratch:
        step.annotate(
            variants=variants_file(vcf, variants, reference, Path(scratch)),
            out=(table := Path(scratch, "annotations.parquet")),
            sources=sources,
            reference=reference,
            genes=genes,
        )
        rows = pl.scan_parquet(table, glob=False)
        write_tsv(rows, Path("annotations.tsv"))
        write_result(
            result,
            alleles=count(rows.select(ALLELE).unique()),
            total=count(rows),
            annotations=first_rows(rows),
        )


def _source(vcf: Path, name: str, fields: list[str]) -> Source:
    usual = ["ID", "AF"] if "AF" in Vcf(vcf).info else ["ID"]
    chosen = list(dict.fromkeys(fields)) or usual
    return Source.parse({"name": name, "vcf": str(vcf), "fields": chosen}, "source")
