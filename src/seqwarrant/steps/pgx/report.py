"""From a VCF to each sample's findings, and to the files that hold them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from seqwarrant.genome.contigs import plain_name
from seqwarrant.genome.large_tables import write_table
from seqwarrant.genome.vcf import Vcf
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.pgx import GeneCall, Pharmacogenomics, Recommendation
from seqwarrant.steps.pgx.calls import Finding, call_gene
from seqwarrant.steps.pgx.cpic import Cpic
from seqwarrant.steps.pgx.definitions import read_genes
from seqwarrant.steps.pgx.edits import Contig
from seqwarrant.steps.pgx.genotypes import Genotype, genotypes
from seqwarrant.steps.pgx.phenotypes import read_phenotypes
from seqwarrant.steps.pgx.records import read_records
from seqwarrant.storage.atomic import replacing

# Written by `mpileup` and `call`. A file that only passed through `view` or `norm` has none.
_BCFTOOLS = ("##bcftoolsVersion=", "##bcftools_call", "##samtoolsVersion=", "##source=bcftools")
_BATCH = 100
_CALL_COLUMNS = ["gene", "diplotypes", "phenotypes", "activity_scores", "status", "uncertainty"]


def report(
    variants: Path,
    out: Path,
    sample: str,
    definitions: Path,
    cpic: Path | None = None,
    genes: list[str] = [],  # noqa: B006
    absent_is_reference: bool = False,
    all_candidates: bool = False,
) -> None:
    """The step: one sample's JSON, from the VCF's column of that name or its only one."""
    vcf = Vcf(variants)
    if len(vcf.samples) > 1 and sample not in vcf.samples:
        raise UserError(f"{variants} has several samples, and none is {sample}. Give its own VCF.")
    column = vcf.samples.index(sample) if sample in vcf.samples else 0
    (found,) = findings(
        vcf, [column], definitions, cpic, genes, absent_is_reference, all_candidates
    )
    with replacing(out) as draft:
        named = found.model_copy(update={"sample": sample})
        draft.write_text(named.model_dump_json(indent=1) + "\n", encoding="utf-8")


def findings(
    vcf: Vcf,
    columns: Sequence[int],
    definitions: Path,
    cpic: Path | None = None,
    genes: Sequence[str] = (),
    absent_is_reference: bool = False,
    all_candidates: bool = False,
) -> Iterator[Pharmacogenomics]:
    """For each of the VCF's `columns`, which must ascend."""
    if not vcf.samples:
        raise UserError(f"{vcf.path} has no sample, and so no genotypes. Give a VCF with them.")
    defined = read_genes(definitions, genes)
    tables = {gene: read_phenotypes(definitions, gene.name) for gene in defined}
    advice = Cpic(cpic) if cpic else None
    sites = {site for gene in defined for site in gene.sites}
    contigs = {
        plain_name(chrom): Contig(site for site in sites if site.chrom == chrom)
        for chrom in {site.chrom for site in sites}
    }
    records, on_grch38 = read_records(vcf, columns, contigs)
    called = genotypes(records, contigs, len(columns), absent_is_reference, vcf.path)
    doubts = [] if on_grch38 else ["Nothing in the VCF shows that it is on GRCh38."]
    by_bcftools = any(line.startswith(_BCFTOOLS) for line in vcf.meta)
    by_gene = []
    for gene in defined:
        # Most samples share their genotypes in a gene with many others.
        rows = list(zip(*(called[site] for site in gene.sites), strict=True))
        known: dict[tuple[Genotype, ...], Finding] = {
            row: call_gene(gene, tables[gene], row, all_candidates, by_bcftools, doubts)
            for row in set(rows)
        }
        by_gene.append([known[row] for row in rows])
    for column, found in zip(columns, zip(*by_gene, strict=True), strict=True):
        named = {finding.call.gene: finding for finding in found}
        yield Pharmacogenomics(
            sample=vcf.samples[column],
            definitions_version=", ".join(sorted({gene.version for gene in defined})),
            absent_is_reference=absent_is_reference,
            calls=tuple(finding.call for finding in found),
            recommendations=tuple(advice.recommendations(named)) if advice else (),
        )


def write_json(samples: Sequence[Pharmacogenomics], out: Path) -> None:
    """A list, with a sample on each line."""
    with replacing(out) as draft, draft.open("w", encoding="utf-8") as file:
        file.write("[")
        for number, sample in enumerate(samples):
            file.write(f"{',' if number else ''}\n{sample.model_dump_json()}")
        file.write("\n]\n")


def write_calls(samples: Sequence[Pharmacogenomics], out: Path) -> None:
    fields = [*dict.fromkeys([*_CALL_COLUMNS, *GeneCall.model_fields])]
    _write(samples, "calls", fields, out)


def write_recommendations(samples: Sequence[Pharmacogenomics], out: Path) -> None:
    _write(samples, "recommendations", list(Recommendation.model_fields), out)


def _write(samples: Sequence[Pharmacogenomics], part: str, fields: list[str], out: Path) -> None:
    schema = dict.fromkeys(["sample", *fields, "definitions_version"], pl.String)
    parts = (
        [
            [each.sample, *(_cell(getattr(row, name)) for name in fields), each.definitions_version]
            for each in samples[first : first + _BATCH]
            for row in getattr(each, part)
        ]
        for first in range(0, len(samples), _BATCH)
    )
    write_table((pl.DataFrame(rows, schema, orient="row") for rows in parts), out)


def _cell(value: object) -> str | None:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {text}" for key, text in value.items()) or None
    if isinstance(value, tuple):
        return "|".join(value) or None
    return None if value is None else str(value)
