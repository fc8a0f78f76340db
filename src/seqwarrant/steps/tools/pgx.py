"""The tool `pgx`: star alleles and phenotypes of each sample in a VCF."""

from pathlib import Path

from seqwarrant.genome.vcf import Vcf
from seqwarrant.steps.pgx import report
from seqwarrant.steps.tools.results import ROWS, write_result


def pgx(
    *,
    vcf: Path,
    definitions: Path,
    result: Path,
    cpic: Path | None = None,
    genes: list[str] = [],  # noqa: B006
    absent_is_reference: bool = False,
) -> None:
    """Writes calls.tsv and recommendations.tsv, which has rows only with CPIC's tables."""
    given = Vcf(vcf)
    columns = range(len(given.samples))
    samples = list(report.findings(given, columns, definitions, cpic, genes, absent_is_reference))
    report.write_calls(samples, Path("calls.tsv"))
    report.write_recommendations(samples, Path("recommendations.tsv"))
    calls = [(each.sample, call) for each in samples for call in each.calls]
    write_result(
        result,
        definitions_version=samples[0].definitions_version,
        samples=len(samples),
        recommendations=sum(len(each.recommendations) for each in samples),
        total=len(calls),
        calls=[
            call.model_dump(exclude={"missing_positions"})
            # With few positions read, thousands of diplotypes can fit.
            | {"sample": name, "candidates": len(call.diplotypes)}
            | {"diplotypes": call.diplotypes[:ROWS]}
            for name, call in calls[:ROWS]
        ],
    )
