"""A plan in words: what a person reads before signing, and what a report says was signed."""

import shlex
from collections.abc import Iterator
from typing import Any

from seqwarrant.governance.plans.estimate import Estimate
from seqwarrant.governance.plans.names import OPEN, fixed_name, program_name
from seqwarrant.spec.cards import SENDS_TO
from seqwarrant.spec.literature import Searches
from seqwarrant.spec.tool_plan import Filled
from seqwarrant.spec.tools import ToolCard, arguments
from seqwarrant.spec.warrant import Covers, Warrant
from seqwarrant.views.words import counted, size, some


def cost(estimate: Estimate) -> str:
    if not estimate.call_shards:  # A plan of tools, whose work is not known ahead.
        return "each run counts as its CPUs times its time limit"
    hours = float(f"{estimate.cpu_hours:.2g}")
    return f"about {hours:,g} CPU hours and {size(estimate.disk_gb * 1e9)} of disk, with no reuse"


def short_digest(covers: Covers, name: str) -> str:
    bound = covers.inputs[name]
    release = f"{covers.releases[name]}, " if name in covers.releases else ""
    return f"{release}{'sampled ' * bound.sampled}SHA-256 {bound.sha256[:12]}"


def _file(covers: Covers, name: str) -> str:
    return f"{size(covers.inputs[name].size)}, {short_digest(covers, name)}"


def _sample(row: dict[str, Any]) -> str:
    facts = ["reads" if row["reads"] else "VCF", row["sex"], row["platform"]]
    return f"{row['sample']} ({', '.join(filter(None, facts))})"


def _samples(covers: Covers) -> str:
    if covers.samples or not (terms := covers.plan.get("standing")):
        return f"{len(covers.samples):,}: {some(map(_sample, covers.samples))}"
    return (
        f"OPEN: any file in {terms['folder']}, run by {' or '.join(terms['entry_points'])} with "
        f"nobody asked again, up to {counted(terms['runs'], 'run')} and {terms['cpu_hours']:g} "
        "CPU hours in all"
    )


def _caller(covers: Covers) -> str:
    call = covers.plan["call"]
    if call["caller"] == "bcftools":
        return "bcftools"
    ways = {
        "image": "an image",
        "conda": "a conda environment",
        "module": f"module {call['module']}",
    }
    way = next((words for key, words in ways.items() if call[key]), "PATH")
    return f"DeepVariant from {way} ({_file(covers, 'deepvariant.program')})"


def settings(entry: dict[str, Any]) -> list[str]:
    only = {f"only {key}": value for key, value in entry.get("only", {}).items()}
    return [
        f"{key} {some(value) if isinstance(value, list) else str(value).lower()}"
        for key, value in [*sorted(entry.items()), *only.items()]
        if key not in ("name", "model", "only", SENDS_TO) and value is not None
    ]


def _model(entry: dict[str, Any]) -> str:
    named, chosen = f" as {entry['name']}" * (entry["name"] != entry["model"]), settings(entry)
    return f"{entry['model']}{named}" + f" ({'; '.join(chosen)})" * bool(chosen)


def _literature(searches: Searches) -> Iterator[tuple[str, str]]:
    yield (
        "Literature",
        f"for each sample's top genes (up to {searches.genes}) and drug-gene findings (up to "
        f"{searches.findings}): papers (up to {searches.papers}) and studies (up to "
        f"{searches.studies})",
    )
    yield (
        "Sent out",
        f"Gene and drug names will leave this site, for {' and '.join(searches.addresses)}. No "
        "genotype, phenotype, position or sample name does, but the results choose the names, so "
        "they hint at what the samples carry. The agent may also send such names there.",
    )


def _analyses(covers: Covers) -> Iterator[tuple[str, str]]:
    for entry in covers.plan.get("saturate", ()):
        yield "Saturate", f"{entry['name']}: every SNV of {entry['region']}, by {entry['score']}"
    if gwas := covers.plan.get("gwas"):
        yield (
            "GWAS",
            f"leads ({_file(covers, gwas['leads'])}) and their proxies at r² of {gwas['r2']:g} or "
            f"more, within {gwas['window']:,} bases in a panel ({_file(covers, gwas['panel'])}), "
            f"by {some(gwas['scores'])}",
        )
    if searches := covers.plan.get("literature"):
        yield from _literature(Searches.model_validate(searches))
    if names := covers.plan.get("compare"):
        yield "Compare", some(names)
    if pgx := covers.plan.get("pgx"):
        tables = pgx["recommendations"]
        yield (
            "Star alleles",
            f"{some(pgx['genes'] or ['all genes'])}, by definitions "
            f"({_file(covers, pgx['definitions'])})"
            + (f", with CPIC's tables ({_file(covers, tables)})" if tables else "")
            + f". A position that a VCF lacks is {pgx['absent']}; "
            f"a genotype needs a depth of {pgx['min_depth']}",
        )


def _tool(covers: Covers, card: ToolCard) -> str:
    most = ", ".join(f"{name} {value:g}" for name, value in card.max_resources)
    builds = (f"; first {shlex.join(arguments(command))}" for command in card.commands[1:])
    programs = (
        f"; {name} ({_file(covers, program_name(card.tool_id, index, name))})"
        for index, name in enumerate(card.bound_programs)
    )
    command = shlex.join(arguments(card.command))
    return f"{card.tool_id}: {command}{''.join([*builds, *programs])}; at most {most}"


def _tools(covers: Covers) -> Iterator[tuple[str, str]]:
    plan, terms = covers.plan, covers.plan["standing"]
    yield from (("Purpose", plan["purpose"]), ("Data class", plan["data_class"]))
    run = Filled.model_validate(covers.samples[0]) if covers.samples else None
    if run:
        given = [f"{k} {some(v)}" for k, v in run.values.items() if not k.endswith("?")]
        given += [f"{n} ({_file(covers, n)})" for n in run.inputs if n.startswith(OPEN)]
        yield "Run", f"{run.tool_id}: {'; '.join(given) or 'no inputs'}"
    else:
        folders = "".join(f", files in {folder}" for folder in terms["folders"])
        yield (
            "Runs",
            f"OPEN: any tool below, on text, uploads{folders}"
            f", run by {' or '.join(terms['entry_points'])} with nobody asked again, up to "
            f"{counted(terms['runs'], 'run')} and {terms['cpu_hours']:g} CPU hours in all",
        )
    for name in [run.tool_id] if run else plan["tools"]:
        yield "Tool", _tool(covers, card := ToolCard.model_validate(plan["tools"][name]))
        if card.address:
            yield "Hosted", f"Inputs will leave this site: {name} sends them to {card.address}"
    for key, names in plan["fixed"].items():
        for name in names:
            if not run or fixed_name(key, name) in run.inputs:
                yield "Fixed", f"{key} {name} ({_file(covers, fixed_name(key, name))})"
    yield "Models", ", ".join(plan["models"]) or "none"
    for name, address in plan["models"].items():
        if address:
            yield "Hosted", f"Variants will leave this site: {name} sends them to {address}"


def describe(covers: Covers) -> list[tuple[str, str]]:
    """Labels and their text."""
    if "tools" in covers.plan:
        return list(_tools(covers))
    plan, regions = covers.plan, covers.plan["regions"]
    if isinstance(regions, str):
        regions = [f"a BED file ({_file(covers, regions)})"]
    lines = [
        ("Purpose", plan["purpose"]),
        ("Data class", plan["data_class"]),
        ("Samples", _samples(covers)),
        ("Reference", _file(covers, plan["reference"]["fasta"])),
        ("Genes", _file(covers, plan["reference"]["genes"])),
        ("Regions", some(regions or ["the whole reference"])),
    ]
    if plan["call"]:
        lines.append(("Call", _caller(covers)))
    lines += [
        ("Annotate", f"{s['name']}: {', '.join(s['fields'])} ({_file(covers, s['vcf'])})")
        for s in plan["annotate"]
    ]
    lines += [("Score", _model(entry)) for entry in plan["score"]]
    lines += [
        ("Hosted", f"Variants will leave this site: {entry['name']} sends them to {address}")
        for entry in plan["score"]
        if (address := entry.get(SENDS_TO))
    ]
    return [*lines, *_analyses(covers), ("Rank by", ", ".join([*plan["rank"]["by"], "position"]))]


def signers(warrant: Warrant) -> list[tuple[str, str]]:
    return [
        ("Plan digest", warrant.digest),
        (
            "Requester",
            "the approver (self-approval)" if warrant.self_approved else str(warrant.requester),
        ),
        ("Approver", str(warrant.approver)),
        ("Valid until", f"{warrant.expires:%Y-%m-%d %H:%M} UTC"),
        ("Meaning", warrant.meaning),
    ]
