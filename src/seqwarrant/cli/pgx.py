"""`seqwarrant pgx`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from seqwarrant.cli.streams import as_files
from seqwarrant.cli.threads import limit_threads
from seqwarrant.spec.errors import UserError
from seqwarrant.steps.outputs import check_format, check_places


def pgx(
    variants: Annotated[Path, Option("--input", "-I", help="A VCF, gVCF or BCF on GRCh38, or -.")],
    out: Annotated[Path, Option("--output", "-O", help="A .tsv or .json file, or -.")],
    definitions: Annotated[Path, Option(help="PharmCAT's folder of alleles/ and phenotype/.")],
    gene: Annotated[
        list[str] | None, Option(help="Repeatable. Default: all but CYP2D6.", show_default=False)
    ] = None,
    all_candidates: Annotated[
        bool, Option("--all-candidates", help="List every diplotype that fits, not only the best.")
    ] = False,
    absent_is_reference: Annotated[
        bool,
        Option("--absent-is-reference", help="The VCF covers the positions that it leaves out."),
    ] = False,
    cpic: Annotated[Path | None, Option(help="A folder of CPIC's tables, to quote.")] = None,
    recommendations: Annotated[
        Path | None, Option(help="A .tsv file for CPIC's rows. JSON output holds them anyway.")
    ] = None,
    threads: Annotated[int, Option(min=1, help="Threads to use.")] = 1,
) -> None:
    """Name star alleles and phenotypes, and quote CPIC. Not medical advice. Needs no warrant."""
    if recommendations and not cpic:
        raise UserError("--recommendations needs CPIC's tables. Add --cpic with their folder.")
    if cpic and not recommendations and out.suffix != ".json":
        raise UserError("--cpic has nowhere to write. Add --recommendations FILE.tsv.")
    limit_threads(threads)
    from seqwarrant.genome.vcf import Vcf
    from seqwarrant.steps.pgx import report

    genes = [name.strip() for given in gene or [] for name in given.split(",")]
    with as_files(variants, out, ".tsv") as (file, to):
        check_format(to, (".tsv", ".json"))
        if recommendations:
            check_format(recommendations, (".tsv",))
        check_places([to, recommendations], [file])
        vcf = Vcf(file)
        options = definitions, cpic, genes, absent_is_reference, all_candidates
        samples = list(report.findings(vcf, range(len(vcf.samples)), *options))
        (report.write_json if to.suffix == ".json" else report.write_calls)(samples, to)
        if recommendations:
            report.write_recommendations(samples, recommendations)
