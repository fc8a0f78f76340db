"""A methods paragraph, about the jobs whose results a project holds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from seqwarrant.genome.contigs import build_of
from seqwarrant.genome.vcf import Vcf
from seqwarrant.governance.plans.names import (
    DEEPVARIANT,
    FASTA,
    GENES,
    site_model_name,
    source_name,
)
from seqwarrant.governance.project import Project
from seqwarrant.spec.cards import SENDS_TO
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.layout import Scorer
from seqwarrant.spec.plan import Plan, Rank
from seqwarrant.steps.calling.call import MAX_DEPTH, MIN_QUALITY
from seqwarrant.views.provenance.lineage import Done, Lineage
from seqwarrant.views.provenance.software import Software, covered_card, software, tool_of
from seqwarrant.views.record.plan import settings, short_digest
from seqwarrant.views.record.status import status
from seqwarrant.views.words import counted, some


@dataclass
class Methods:
    text: str
    references: list[str]  # The text numbers them from 1.
    software: list[Software]
    warrant: str
    warnings: list[str]


class _Record:
    """What the sentences are written from."""

    def __init__(self, project: Project, lineage: Lineage, sha256: str) -> None:
        self._root, self._lineage = project.root, lineage
        self.covers = lineage.warrant(sha256).covers
        self.plan = self.covers.plan
        self.references: list[str] = []
        # Not all that lies behind the results: a kept score descends from an earlier plan's calls.
        results = lineage.history.results
        calls = lineage.behind(path for path in results if path.startswith("results/calls/"))
        jobs = {job.finished["seq"]: job for job in [*lineage.makers(results), *calls]}
        self.jobs = list(jobs.values())
        self.software = software(lineage, self.jobs)
        self.reuses = any(job.finished["warrant"] != sha256 for job in self.jobs)

    def ran(self, *steps: str, **wildcards: str) -> list[Done]:
        jobs = (job for job in self.jobs if job.step in steps)
        return [job for job in jobs if wildcards.items() <= job.submitted["wildcards"].items()]

    def tool(self, job: Done) -> Software | None:
        return tool_of(job, self._lineage.warrant(job.submitted["warrant"]).covers)

    def headers(self, *steps: str) -> Iterator[Vcf]:
        """Of the calls that those steps made. An export may hold none."""
        for job in self.ran(*steps):
            with suppress(OSError, UserError):
                yield Vcf(self._root / job.submitted["outputs"][0])

    def digest(self, name: str) -> str:
        return short_digest(self.covers, name)

    def cite(self, tools: Iterable[Software | None]) -> str:
        named = []
        for tool in filter(None, dict.fromkeys(tools)):
            if tool.citation and tool.citation not in self.references:
                self.references.append(tool.citation)
            mark = f" [{self.references.index(tool.citation) + 1}]" if tool.citation else ""
            named.append(f"{tool}{mark}")
        return " and ".join(named)


def _workflow(record: _Record) -> Iterator[str]:
    ours, engine = (
        record.cite(tool for tool in record.software if tool.name == name)
        for name in ("seqwarrant", "Snakemake")
    )
    yield f"The analysis was run with {ours} on {engine}."


def _reference(record: _Record) -> Iterator[str]:
    regions = record.plan["regions"]
    if isinstance(regions, str):
        regions = [f"the regions of a BED file ({record.digest(regions)})"]
    within = f", and was restricted to {some(regions)}" if regions else ""
    calls = next(record.headers("import_vcf", "gather_calls"), None)
    build = calls and build_of(calls.contigs)
    genome = f"the {build} reference genome" if build else "one reference genome"
    yield f"It used {genome} ({record.digest(FASTA)}){within}."


def _calls(record: _Record) -> Iterator[str]:
    samples = defaultdict(set)
    for job in record.ran("bcftools", "deepvariant"):
        samples[record.tool(job)].add(job.submitted["wildcards"]["sample"])
    for tool, names in samples.items():
        yield (
            f"Small variants were called from the aligned reads of "
            f"{counted(len(names), 'sample')}, one sample at a time, with {record.cite([tool])}."
        )
    if record.ran("bcftools"):
        yield (
            f"bcftools mpileup took up to {MAX_DEPTH:,} reads a position, bcftools call used its "
            f"multiallelic model, and calls with a QUAL under {MIN_QUALITY} failed the filter."
        )
    called = set().union(*samples.values())
    if any(row["sex"] == "male" for row in record.covers.samples if row["sample"] in called):
        yield "Any X and Y of males were called as haploid outside the pseudoautosomal regions."
    if record.ran("deepvariant") and DEEPVARIANT in record.covers.releases:
        yield f"DeepVariant ran in its maker's container ({record.digest(DEEPVARIANT)})."


def _imports(record: _Record) -> Iterator[str]:
    genotyped = [bool(vcf.samples) for vcf in record.headers("import_vcf")]
    if len(genotyped) < (imported := len(record.ran("import_vcf"))):
        yield f"Variants were read from {counted(imported, 'VCF file')}."
        return
    if samples := sum(genotyped):
        yield f"Existing variant calls of {counted(samples, 'sample')} were read from VCF."
    if lists := imported - samples:
        yield f"Candidate variants, with no genotypes, were read from {counted(lists, 'list')}."


def _merge(record: _Record) -> Iterator[str]:
    if record.ran("merge"):
        yield (
            "Records that failed their filters were left out, multi-allelic sites were split, and "
            "alleles were trimmed, left-aligned and merged. Samples were not genotyped jointly."
        )
    if record.ran("identity"):
        yield (
            "Where there were enough sites, sample identity was checked by X heterozygosity, "
            "Y calls and genotype concordance between samples."
        )


def _consequences(record: _Record) -> Iterator[str]:
    if record.ran("consequences"):
        yield (
            f"Consequences were assigned by seqwarrant from gene models ({record.digest(GENES)}), "
            "on one transcript a gene: MANE Select, else the canonical, else the longest coding, "
            "else the longest."
        )


def _sources(record: _Record) -> Iterator[str]:
    for source in record.plan["annotate"]:
        if record.ran("annotate", source=source["name"]):
            yield (
                f"Alleles were annotated with {', '.join(source['fields'])} from "
                f"{source['name']} ({record.digest(source_name(source['name']))})."
            )


def _scores(record: _Record) -> Iterator[str]:
    for entry in record.plan["score"]:
        if jobs := record.ran("score", score=entry["name"]):
            how = f" (settings: {'; '.join(chosen)})" if (chosen := settings(entry)) else ""
            if SENDS_TO in entry:
                where = "run by a hosted service"
            elif site_model_name(entry["model"]) in record.covers.inputs:
                where = "run in seqwarrant as the site's own model"
            else:
                where = "run in seqwarrant from the published weights"
            yield f"Alleles were scored by {record.cite(map(record.tool, jobs))}, {where}{how}."


def _analyses(record: _Record) -> Iterator[str]:
    for entry in record.plan.get("saturate", ()):
        if record.ran("saturate", region=entry["name"]):
            yield f"Every SNV of {entry['region']} was scored by {entry['score']}."
    if record.ran("gwas") and (gwas := record.plan.get("gwas")):
        yield (
            f"Lead variants ({record.digest(gwas['leads'])}) were widened to the variants within "
            f"{gwas['window']:,} bases that had an r² of at least {gwas['r2']:g} in a genotype "
            f"panel ({record.digest(gwas['panel'])}), from haplotypes where both were phased and "
            f"otherwise from dosages. Each locus's variants were ranked by {some(gwas['scores'])}."
        )
    if record.ran("compare") and (names := record.plan.get("compare")):
        yield f"The scores of {some(names)} were compared in pairs by Spearman's rank correlation."
    if record.ran("pgx_table") and (pgx := record.plan.get("pgx")):
        yield (
            f"Star alleles of {some(pgx['genes'] or ['each gene'])} were matched to definitions "
            f"in PharmCAT's format ({record.digest(pgx['definitions'])})."
        )
        if any(row["vcf"] for row in record.covers.samples):
            yield f"A defining position that a sample's VCF lacked was taken as {pgx['absent']}."
        yield f"A genotype with a depth under {pgx['min_depth']} was taken as missing."
        if tables := pgx["recommendations"]:
            yield f"Recommendations were quoted from CPIC's tables ({record.digest(tables)})."


def _strong(record: _Record, entry: dict[str, Any], rank: Rank) -> str | None:
    if not (card := covered_card(entry["model"], record.covers)):
        return f"a {entry['name']} score that reached its threshold"
    scorer = Scorer.of(entry["name"], card, rank)
    return f"a {scorer.name} score of {scorer.condition}" if scorer.cuts else None


def _ranking(record: _Record) -> Iterator[str]:
    if not record.ran("join"):
        return
    plan = Plan.parse(record.plan, "the signed plan")
    rank, frequencies = plan.rank, ", ".join(plan.frequency_columns)
    flags = [f"a consequence of {' or '.join(rank.impacts)} impact"] * bool(rank.impacts)
    flags += filter(None, (_strong(record, entry, rank) for entry in record.plan["score"]))
    # A key with nothing to go by ranks nothing.
    words = {
        "flagged": f"whether they had {' or '.join(flags)}" * bool(flags),
        "rarity": frequencies and f"rising frequency (the highest of {frequencies}; unknown first)",
    }
    keys = [words.get(key, key.replace("_score", " score")) for key in rank.by]
    yield f"Alleles were ranked by {', then by '.join([*filter(None, keys), 'position'])}."


def _literature(record: _Record) -> Iterator[str]:
    if (jobs := record.ran("literature")) and (searches := record.plan.get("literature")):
        services = {"papers": "Europe PMC (without retractions)", "studies": "ClinicalTrials.gov"}
        asked = " and ".join(name for key, name in services.items() if searches[key])
        findings = f" and {searches['findings']} drug-gene findings" * bool(record.plan.get("pgx"))
        yield (
            f"The names of up to {counted(searches['genes'], 'top-ranked gene')}{findings} of each "
            f"sample were looked up in {asked} on {jobs[0].finished['time'][:10]}."
        )


def _approval(record: _Record) -> Iterator[str]:
    yield (
        f"The plan (SHA-256 {record.covers.digest[:12]}) was signed before it was run, and each "
        "job's command, inputs and outputs were recorded in a hash-chained ledger."
    )
    if record.reuses:
        yield "Results of earlier signed runs were reused where inputs and code were unchanged."


_SENTENCES = (
    _workflow,
    _reference,
    _calls,
    _imports,
    _merge,
    _consequences,
    _sources,
    _scores,
    _analyses,
    _ranking,
    _literature,
    _approval,
)


def methods(project: Project) -> Methods:
    history = project.history
    if history.children and not history.run:  # The latest speaks for the template.
        return methods(Project(project.root / next(reversed(history.children))))
    lineage = Lineage(project)
    if not (sha256 := lineage.history.run_warrant) or not lineage.history.results:
        raise UserError(f"{project.ledger.path} records no result to describe. Run the plan first.")
    record = _Record(project, lineage, sha256)
    if "tools" in record.plan:
        raise UserError("A tool's run has no methods text. `seqwarrant trace FILE` tells of it.")
    text = " ".join(each for write in _SENTENCES for each in write(record))
    warnings = [tool.caveat for tool in record.software if tool.caveat]
    if (state := status(project)).doubted:
        warnings.append(
            f"The identity check flagged {counted(state.doubted, 'sample')}, which this does not "
            "say. See results/summary.html."
        )
    if any(row.state != "done" for row in state.work):
        warnings.append("The plan has not run to its end. This describes only what has finished.")
    return Methods(text, record.references, record.software, sha256, warnings)
