"""The logical names of inputs. The record holds these, and never a user's own file names."""

import re
from collections.abc import Iterable

from seqwarrant.spec.plan import Plan
from seqwarrant.spec.sheet import Sample

FASTA, GENES = "reference.fasta", "reference.genes"
LEADS, PANEL = "gwas.leads", "gwas.panel"
DEFINITIONS, RECOMMENDATIONS = "pgx.definitions", "pgx.recommendations"  # Folders.
REGIONS, PAR, DEEPVARIANT = "regions.bed", "par.bed", "deepvariant.program"
OPEN = ("sample.", "tool.given.")  # What fills a template.
WHOLE = (FASTA, GENES, "tool.")  # Hashed whole, however large.


def sample_name(sample: Sample) -> str:
    return f"sample.{sample.sample}.{'reads' if sample.reads else 'vcf'}"


def source_name(source: str) -> str:
    return f"source.{source}.vcf"


def weights_name(model: str) -> str:
    return f"model.{model}.weights"


def site_model_name(model: str) -> str:
    """Of the folder that holds a site's own card and adapter."""
    return f"model.{model}.site"


def fixed_name(key: str, name: str) -> str:
    return f"tool.fixed.{key}.{name}"


def program_name(tool: str, index: int, name: str) -> str:
    last = re.sub(r"[^\w.-]", "_", name.rpartition("/")[2], flags=re.ASCII)
    return f"tool.program.{tool}.{index}.{last}"


def given_name(key: str) -> str:
    return f"tool.given.{key}"


def data_files(plan: Plan, samples: Iterable[Sample]) -> dict[str, str]:
    """The paths that a plan and its sheet give, as they were typed."""
    files = {FASTA: plan.reference.fasta, GENES: plan.reference.genes}
    files |= {source_name(source.name): source.vcf for source in plan.annotate}
    files |= {LEADS: plan.gwas.leads, PANEL: plan.gwas.panel} if plan.gwas else {}
    if plan.pgx:
        folders = {DEFINITIONS: plan.pgx.definitions, RECOMMENDATIONS: plan.pgx.recommendations}
        files |= {name: text for name, text in folders.items() if text}
    return files | {sample_name(sample): sample.path for sample in samples}


def is_data(name: str) -> bool:
    """Whether it is one of those."""
    return name.startswith(("reference.", "source.", "sample.", "gwas.", "pgx."))
