"""`seqwarrant annotate`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from seqwarrant.cli.streams import as_files
from seqwarrant.cli.threads import limit_threads
from seqwarrant.spec.errors import UserError

if TYPE_CHECKING:
    from seqwarrant.spec.plan import Source

SOURCE_FORM = "NAME=sites.vcf.gz:AF,AC"


def annotate(
    variants: Annotated[
        Path, Option("--input", "-I", help="A VCF, a BCF, a parquet table of alleles, or -.")
    ],
    out: Annotated[
        Path, Option("--output", "-O", help="A .vcf, .vcf.gz, .tsv or .parquet file, or -.")
    ],
    source: Annotated[
        list[str] | None,
        Option(
            metavar=SOURCE_FORM, help="Adds NAME_AF and NAME_AC. ID is the ID column. Repeatable."
        ),
    ] = None,
    reference: Annotated[
        Path | None, Option("--reference", "-R", help="A FASTA, to left-align indels.")
    ] = None,
    genes: Annotated[
        Path | None, Option("--genes", "-A", help="A GTF or GFF3, to add consequences. Needs -R.")
    ] = None,
    threads: Annotated[int, Option(min=1, help="Threads to use.")] = 1,
    store: Annotated[
        Path | None, Option(help="Where to keep sources' stores if SEQWARRANT_HOME is read-only.")
    ] = None,
) -> None:
    """Add fields from sites VCFs, matched by allele, and consequences. Needs no warrant."""
    if not source and not genes:
        raise UserError(f"There is nothing to add. Give --source {SOURCE_FORM}, or -R and -A.")
    if genes and not reference:
        raise UserError("-A needs the genome to translate. Add -R with its FASTA.")
    sources = [parse_source(given) for given in source or []]
    columns = [column for each in sources for column in each.columns]
    if repeated := [column for column in columns if columns.count(column) > 1]:
        raise UserError(f"--source gives {repeated[0]} twice. Give each source its own name.")
    limit_threads(threads)
    from seqwarrant.steps.annotation import annotate as step

    with as_files(variants, out, ".vcf") as (file, to):
        step.annotate(
            variants=file, out=to, sources=sources, reference=reference, genes=genes, store=store
        )


def parse_source(given: str) -> "Source":
    from seqwarrant.spec.plan import Source
    from seqwarrant.spec.reading.paths import typed_path

    if not (match := re.fullmatch("([^=]+)=(.+):([^:]+)", given)):
        raise UserError(
            f"--source {given} lacks a name, a file or its fields. Write {SOURCE_FORM}."
        )
    fields = [field.strip().removeprefix("INFO/") for field in match[3].split(",")]
    # The shell leaves a tilde after `=` alone.
    vcf = str(typed_path(match[2]))
    return Source.parse({"name": match[1], "vcf": vcf, "fields": fields}, f"--source {given}")
