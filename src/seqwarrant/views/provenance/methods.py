"""A methods paragraph, about the jobs whose results a project holds."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from seqwarrant.genome.contigs import build_of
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
from seqwarrant.views.provenance.facts import Facts
from seqwarrant.views.provenance.lineage import Lineage
from seqwarrant.views.provenance.software import Software, covered_card
from seqwarrant.views.record.plan import settings
from seqwarrant.views.record.status import doubted
from seqwarrant.views.words import counted, some


@dataclass
class Methods:
    text: str
    references: list[str]  # The text numbers them from 1.
    software: list[Software]
    warrant: str
    warnings: list[str]


def _workflow(facts: Facts) -> Iterator[str]:
    ours, engine = (
        facts.cite(tool for tool in facts.software if tool.name == name)
        for name in ("seqwarrant", "Snakemake")
    )
    yield f"The analysis was run with {ours} on {engine}."


def _reference(facts: Facts) -> Iterator[str]:
    regions = facts.plan["regions"]
    if isinstance(regions, str):
        regions = [f"the regions of a BED file ({facts.digest(regions)})"]
    within = f", and was restricted to {some(regions)}" if regions else ""
    calls = next(facts.headers("import_vcf", "gather_calls"), None)
    build = calls and build_of(calls.contigs)
    genome = f"the {build} reference genome" if build else "one reference genome"
    yield f"It used {genome} ({facts.digest(FASTA)}){within}."


def _calls(facts: Facts) -> Iterator[str]:
    samples = defaultdict(set)
    for job in facts.ran("bcftools", "deepvariant"):
        samples[facts.tool(job)].add(job.submitted["wildcards"]["sample"])
    for tool, names in samples.items():
        yield (
            f"Small variants were called from the aligned reads of "
            f"{counted(len(names), 'sample')}, one sample at a time, with {facts.cite([tool])}."
        )
    if facts.ran("bcftools"):
        yield (
            f"bcftools mpileup took up to {MAX_DEPTH:,} reads a position, bcftools call used its "
            f"multiallelic model, and calls with a QUAL under {MIN_QUALITY} failed the filter."
        )
    called = set().union(*samples.values())
    if any(row["sex"] == "male" for row in facts.covers.samples if row["sample"] in called):
        yield "Any X and Y of males were called as haploid outside the pseudoautosomal regions."
    if facts.ran("deepvariant") and DEEPVARIANT in facts.covers.releases:
        yield f"DeepVariant ran in its maker's container ({facts.digest(DEEPVARIANT)})."


def _imports(facts: Facts) -> Iterator[str]:
    genotyped = [bool(vcf.samples) for vcf in facts.headers("import_vcf")]
    if len(genotyped) < (imported := len(facts.ran("import_vcf"))):
        yield f"Variants were read from {counted(imported, 'VCF file')}."
        return
    if samples := sum(genotyped):
        yield f"Existing variant calls of {counted(samples, 'sample')} were read from VCF."
    if lists := imported - samples:
        yield f"Candidate variants, with no genotypes, were read from {counted(lists, 'list')}."


def _merge(facts: Facts) -> Iterator[str]:
    if facts.ran("merge"):
        yield (
            "Records that failed their filters were left out, multi-allelic sites were split, and "
            "alleles were trimmed, left-aligned and merged. Samples were not genotyped jointly."
        )
        if facts.pilot:  # The calls above may be of other samples too.
            part = f"{len(facts.pilot):,} of the plan's {len(facts.covers.samples):,} samples"
            yield f"This was a pilot, which merged only {part}."
    if facts.ran("identity"):
        yield (
            "Where there were enough sites, sample identity was checked by X heterozygosity, "
            "Y calls and genotype concordance between samples."
        )


def _consequences(facts: Facts) -> Iterator[str]:
    if facts.ran("consequences"):
        yield (
            f"Consequences were assigned by seqwarrant from gene models ({facts.digest(GENES)}), "
            "on one transcript a gene: MANE Select, else the canonical, else the longest coding, "
            "else the longest."
        )


def _sources(facts: Facts) -> Iterator[str]:
    for source in facts.plan["annotate"]:
        if facts.ran("annotate", source=source["name"]):
            yield (
                f"Alleles were annotated with {', '.join(source['fields'])} from "
                f"{source['name']} ({facts.digest(source_name(source['name']))})."
            )


def _scores(facts: Facts) -> Iterator[str]:
    for entry in facts.plan["score"]:
        if jobs := facts.ran("score", score=entry["name"]):
            how = f" (settings: {'; '.join(chosen)})" if (chosen := settings(entry)) else ""
            if SENDS_TO in entry:
                where = "run by a hosted service"
            elif site_model_name(entry["model"]) in facts.covers.inputs:
                where = "run in seqwarrant as the site's own model"
            else:
                where = "run in seqwarrant from the published weights"
            yield f"Alleles were scored by {facts.cite(map(facts.tool, jobs))}, {where}{how}."


def _analyses(facts: Facts) -> Iterator[str]:
    for entry in facts.plan.get("saturate", ()):
        if facts.ran("saturate", region=entry["name"]):
            yield f"Every SNV of {entry['region']} was scored by {entry['score']}."
    if facts.ran("gwas") and (gwas := facts.plan.get("gwas")):
        yield (
            f"Lead variants ({facts.digest(gwas['leads'])}) were widened to the variants within "
            f"{gwas['window']:,} bases that had an r² of at least {gwas['r2']:g} in a genotype "
            f"panel ({facts.digest(gwas['panel'])}), from haplotypes where both were phased and "
            f"otherwise from dosages. Each locus's variants were ranked by {some(gwas['scores'])}."
        )
    if facts.ran("compare") and (names := facts.plan.get("compare")):
        yield f"The scores of {some(names)} were compared in pairs by Spearman's rank correlation."
    if facts.ran("pgx_table") and (pgx := facts.plan.get("pgx")):
        yield (
            f"Star alleles of {some(pgx['genes'] or ['each gene'])} were matched to definitions "
            f"in PharmCAT's format ({facts.digest(pgx['definitions'])})."
        )
        if any(row["vcf"] for row in facts.covers.samples):
            yield f"A defining position that a sample's VCF lacked was taken as {pgx['absent']}."
        yield f"A genotype with a depth under {pgx['min_depth']} was taken as missing."
        if tables := pgx["recommendations"]:
            yield f"Recommendations were quoted from CPIC's tables ({facts.digest(tables)})."


def _strong(facts: Facts, entry: dict[str, Any], rank: Rank) -> str | None:
    if not (card := covered_card(entry["model"], facts.covers)):
        return f"a {entry['name']} score that reached its threshold"
    scorer = Scorer.of(entry["name"], card, rank)
    return f"a {scorer.name} score of {scorer.condition}" if scorer.cuts else None


def _ranking(facts: Facts) -> Iterator[str]:
    if not facts.ran("join"):
        return
    plan = Plan.parse(facts.plan, "the signed plan")
    rank, frequencies = plan.rank, ", ".join(plan.frequency_columns)
    flags = [f"a consequence of {' or '.join(rank.impacts)} impact"] * bool(rank.impacts)
    flags += filter(None, (_strong(facts, entry, rank) for entry in facts.plan["score"]))
    # A key with nothing to go by ranks nothing.
    words = {
        "flagged": f"whether they had {' or '.join(flags)}" * bool(flags),
        "rarity": frequencies and f"rising frequency (the highest of {frequencies}; unknown first)",
    }
    keys = [words.get(key, key.replace("_score", " score")) for key in rank.by]
    yield f"Alleles were ranked by {', then by '.join([*filter(None, keys), 'position'])}."


def _literature(facts: Facts) -> Iterator[str]:
    if (jobs := facts.ran("literature")) and (searches := facts.plan.get("literature")):
        services = {"papers": "Europe PMC (without retractions)", "studies": "ClinicalTrials.gov"}
        asked = " and ".join(name for key, name in services.items() if searches[key])
        findings = f" and {searches['findings']} drug-gene findings" * bool(facts.plan.get("pgx"))
        yield (
            f"The names of up to {counted(searches['genes'], 'top-ranked gene')}{findings} of each "
            f"sample were looked up in {asked} on {jobs[0].finished['time'][:10]}."
        )


def _approval(facts: Facts) -> Iterator[str]:
    yield (
        f"The plan (SHA-256 {facts.covers.digest[:12]}) was signed before it was run, and each "
        "job's command, inputs and outputs were recorded in a hash-chained ledger."
    )
    if facts.reuses:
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
        *others, latest = history.children
        found = methods(Project(project.root / latest))
        if others:
            found.warnings.append(
                f"This describes {latest} alone, the latest of {len(others) + 1:,} child runs."
            )
        return found
    lineage = Lineage(project)
    if not (sha256 := lineage.history.run_warrant) or not lineage.history.results:
        raise UserError(f"{project.ledger.path} records no result to describe. Run the plan first.")
    facts = Facts(project, lineage, sha256)
    if "tools" in facts.plan:
        raise UserError("A tool's run has no methods text. `seqwarrant trace FILE` tells of it.")
    text = " ".join(each for write in _SENTENCES for each in write(facts))
    warnings = [tool.caveat for tool in facts.software if tool.caveat]
    if flagged := doubted(project):
        warnings.append(
            f"The identity check flagged {counted(flagged, 'sample')}, which this does not "
            "say. See results/summary.html."
        )
    if not history.complete:
        warnings.append("The plan has not run to its end. This describes only what has finished.")
    return Methods(text, facts.references, facts.software, sha256, warnings)
