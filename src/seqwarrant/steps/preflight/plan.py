"""Every problem with a plan's inputs at once, from headers and samples, before a job is queued."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from seqwarrant.genome.alleles import overlapping
from seqwarrant.genome.genes import read_genes
from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import collecting
from seqwarrant.spec.findings import Findings
from seqwarrant.spec.plan import Only, Plan
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.regions import Region
from seqwarrant.spec.sheet import Sample
from seqwarrant.steps.calling.ploidy import ploidy, sex_contigs
from seqwarrant.steps.preflight.analyses import inspect_gwas, inspect_saturation
from seqwarrant.steps.preflight.inspection import Inspection
from seqwarrant.steps.preflight.memory import Memory
from seqwarrant.steps.preflight.pgx import inspect_pgx
from seqwarrant.steps.preflight.repeats import folded
from seqwarrant.steps.preflight.samples import inspect_samples, inspecting
from seqwarrant.steps.preflight.scoring import (
    evenly_spread,
    narrowing_problems,
    reference_problems,
    seconds_an_allele,
)
from seqwarrant.steps.preflight.variants import inspect_source


def preflight(
    plan: Plan, samples: list[Sample], regions: list[Region] | None, memory: Memory | None = None
) -> Findings:
    """Paths are relative to the working directory. A file that is absent is passed over."""
    problems: list[str] = []
    notes: list[str] = []
    renamed: dict[str, dict[str, str]] = {}
    records: dict[str, int] = {}

    def tell(where: str, name: str, found: Inspection) -> None:
        problems.extend(f"{where}: {problem}" for problem in found.problems)
        notes.extend(f"{where}: {note}" for note in found.notes)
        if respelled := {its: ours for its, ours in found.contigs.items() if its != ours}:
            renamed.setdefault(name, {}).update(respelled)

    @contextmanager
    def about(where: str, name: str = "") -> Iterator[Inspection]:
        with inspecting() as found:
            yield found
        tell(where, name, found)

    reference, scope, genes, typical = None, [], None, None
    with about("reference.fasta"):
        if fasta := _existing(plan.reference.fasta):
            reference = Reference(fasta)
    if reference:
        with about("regions") as found:
            scope = _scope(reference, regions, found)
        with about("reference.genes") as found:
            if file := _existing(plan.reference.genes):
                genes = read_genes(file, reference)
                if scope and not overlapping(genes.rename({"start": "pos"}), scope).any():
                    found.notes.append(f"{file} has no gene in the regions, so none is scored.")
        with about("call.par"):
            par = plan.call.par if plan.call else None
            males = any(sample.reads and sample.sex == "male" for sample in samples)
            if males and (not par or _existing(par)):
                ploidy(reference, scope, "male", _existing(par) if par else None)
        with about("pgx") as found:
            if plan.pgx and typed_path(plan.pgx.definitions).is_dir():
                inspect_pgx(plan.pgx, reference, scope, found)

    chosen, most = None if regions is None else scope, 0
    on_x_or_y = bool(reference and sex_contigs(reference, scope))
    for sample, found in inspect_samples(samples, reference, chosen, memory):
        with about(where := f"{plan.samples} row {sample.row}") as calling:
            if sample.reads:
                _check_calling(plan, sample, chosen is None, on_x_or_y, calling)
        tell(where, sample.sample, found)
        if found.records > most:
            typical, most = found.alleles, found.records
        records[sample.sample] = found.records
    for source in plan.annotate:
        with about(f"annotate {source.name}", source.name) as found:
            if sites := _existing(source.vcf):
                inspect_source(sites, source, reference, found)

    asked: list[tuple[list[str], pl.DataFrame, int]] = []  # Scores, typical alleles, how many.
    if reference:
        for region in plan.saturate:
            with about(f"saturate {region.name}") as found:
                snvs = inspect_saturation(region, reference, found)
                asked.append(([region.score], snvs, found.records))
        if plan.gwas and _existing(plan.gwas.leads) and _existing(plan.gwas.panel):
            with about("gwas", "gwas.panel") as found:
                spread = inspect_gwas(plan.gwas, reference, found)
                asked.append((plan.gwas_scores, spread, found.records))

    scoring, extra = {}, {}
    if reference and genes is not None and scope:
        if typical is None or typical.is_empty():
            typical = evenly_spread(scope, max(1, most))
        for entry in plan.score:
            wrong = [
                *narrowing_problems(entry.only, genes),
                *reference_problems(entry, genes, reference),
            ]
            problems += (f"score {entry.name}: {problem}" for problem in wrong)
            scoring[entry.name] = seconds_an_allele(entry, genes, typical)
            whole = entry.model_copy(update={"only": Only()})
            if own := [(like, count) for names, like, count in asked if entry.name in names]:
                seconds = sum(count * seconds_an_allele(whole, genes, like) for like, count in own)
                extra[entry.name] = sum(count for _, count in own), seconds

    with_reads = [sample.row for sample in samples if sample.reads]
    if with_reads and not plan.call:
        problems.append(
            f"{plan.samples} row {min(with_reads)} gives reads, but the plan has no `call` "
            "section. Add `call: {caller: deepvariant}` or `call: {caller: bcftools}`."
        )
    bases = sum(region.end - region.start for region in scope)
    return Findings(
        problems=folded(problems, plan.samples, samples),
        notes=folded(notes, plan.samples, samples),
        renamed=renamed,
        reference_bases=sum(reference.lengths.values()) if reference else 0,
        bases=bases,
        records=records,
        scoring=scoring,
        extra=extra,
    )


def _existing(text: str) -> Path | None:
    path = typed_path(text)
    return path if path.exists() else None


def _scope(reference: Reference, regions: list[Region] | None, found: Inspection) -> list[Region]:
    """The regions in the reference's spelling, but for those of a contig with a faulty one."""
    if regions is None:
        return reference.regions(None)
    sound = set()
    for last in {region.contig: region for region in sorted(regions)}.values():
        with collecting(found.problems):
            reference.regions([last])
            sound.add(last.contig)
    return reference.regions(region for region in regions if region.contig in sound)


def _check_calling(
    plan: Plan, sample: Sample, whole_genome: bool, on_x_or_y: bool, found: Inspection
) -> None:
    deepvariant = plan.call is not None and plan.call.caller == "deepvariant"
    if deepvariant and not sample.platform:
        found.problems.append(
            f"{sample.sample} has no platform, which chooses DeepVariant's model. "
            "Fill the `platform` column: wgs, wes, pacbio, ont, hybrid or masseq."
        )
    if not sample.sex and (deepvariant or on_x_or_y):
        found.notes.append(
            f"{sample.sample} has no sex, so X and Y are called as diploid. "
            "Fill the `sex` column to have a male's called as haploid."
        )
    if sample.platform == "wes" and whole_genome:
        found.notes.append(
            f"{sample.sample} is an exome, and will be called off its targets too. "
            "Set `regions` to the capture kit's BED file."
        )
