"""Variants, genes and sequence, from the plan's own files. Nothing is asked of the network."""

import difflib
import re
from contextlib import chdir
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.genome.genes import read_genes
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.typed_variants import spelled
from seqwarrant.genome.vcf import Vcf
from seqwarrant.governance.project import PLAN, Project
from seqwarrant.governance.signing.decisions import denials
from seqwarrant.governance.signing.policies import as_written
from seqwarrant.registry.resources import unusable
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Only, Plan
from seqwarrant.spec.reading.files import read_json
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.regions import parse_region
from seqwarrant.steps.scoring.narrowing import is_listed
from seqwarrant.storage.digests import stamp
from seqwarrant.views.results.saved import VARIANTS, Saved

MAX_BASES = 10_000
MAX_SEARCHED_BYTES = 2**30  # No index finds an identifier, so a source is read whole.
RSID = re.compile(r"rs\d+", re.IGNORECASE)


def parse_variant(project: Project, text: str) -> list[dict[str, Any]]:
    """Each allele that the text names, normalised."""
    if RSID.fullmatch(text := text.strip()):
        return _by_identifier(project, text).to_dicts()
    return spelled(text, reference(project)).to_dicts()


def identified(saved: Saved, rsid: str) -> pl.Expr:
    """Whether a source gives a saved row this identifier."""
    columns = [f"{source.name}_ID" for source in saved.plan.annotate if "ID" in source.fields]
    return pl.any_horizontal(pl.lit(False), *(_lists(column, rsid) for column in columns))


def genes(project: Project) -> pl.DataFrame:
    plan = Plan.read(project.root / PLAN)
    files = [_input(project, plan, path) for path in (plan.reference.genes, plan.reference.fasta)]
    return _genes(*files, tuple(map(stamp, files)))


@lru_cache(maxsize=1)
def _genes(models: Path, fasta: Path, _stamps: tuple[str, ...]) -> pl.DataFrame:
    return read_genes(models, Reference(fasta))


def gene(project: Project, name: str) -> dict[str, Any]:
    """By symbol or identifier, with its chosen transcript. Positions count from 1."""
    found = genes(project).filter(is_listed(Only(genes=(name,))))
    if found.is_empty():
        close = difflib.get_close_matches(name.upper(), set(genes(project)["gene"].drop_nulls()))
        advice = f"Did you mean {' or '.join(close)}?" if close else "Give a symbol or identifier."
        raise UserError(f"reference.genes has no gene {name[:80]!r}. {advice}")
    first, *others = found.select(
        *("gene", "gene_id", "chrom", "start", "end", "strand", "biotype", "transcript"),
        exons=pl.col("exon_starts").list.len(),
    ).to_dicts()
    return first | {"others": others}  # A symbol can lie in several places, such as on X and Y.


def drugs(project: Project) -> list[str]:
    """Those of the plan's CPIC tables."""
    plan = Plan.read(project.root / PLAN)
    if not (folder := plan.pgx and plan.pgx.recommendations):
        return []
    return [drug["name"] for drug in read_json(_input(project, plan, f"{folder}/drug.json"))]


def sequence(project: Project, region: str) -> str:
    """The reference's forward strand."""
    genome = reference(project)
    (found,) = genome.regions([parse_region(region.strip())])
    if (length := found.end - found.start) > MAX_BASES:
        raise UserError(f"{region} holds {length:,} bases. Ask for {MAX_BASES:,} at most.")
    return genome.fetch(*found)


def reference(project: Project) -> Reference:
    plan = Plan.read(project.root / PLAN)
    return Reference(_input(project, plan, plan.reference.fasta))


def _input(project: Project, plan: Plan, text: str) -> Path:
    """A file that the policy keeps from the plan is not opened for a look, either."""
    if problem := unusable(text):
        raise UserError(f"{PLAN}: {problem}")
    path = (project.root / typed_path(text)).absolute()
    policies = as_written(project)
    with chdir(project.root):
        for where, policy in policies.items():
            for _, message in denials(policy, plan, [path], []):
                raise UserError(f"{where} {message}. Change the plan.")
    if not path.is_file():
        raise UserError(f"{PLAN}: {text} does not exist. Give its path from the project's folder.")
    return path


def _lists(column: str, rsid: str) -> pl.Expr:
    return pl.col(column).str.contains(rf"(?i)(^|[;,]){rsid}($|[;,])")


def _by_identifier(project: Project, rsid: str) -> pl.DataFrame:
    if VARIANTS in project.history.made:
        saved = Saved(project)
        found = saved.table.filter(identified(saved, rsid)).select(ALLELE).collect()
        if len(found):
            return found.unique().sort(ALLELE)
    plan, genome, passed_over = Plan.read(project.root / PLAN), reference(project), []
    for source in plan.annotate:
        path = _input(project, plan, source.vcf)
        if path.stat().st_size > MAX_SEARCHED_BYTES:
            passed_over.append(f" The source {source.name} is too large to search.")
            continue
        vcf = Vcf(path)
        records = pl.concat(part.filter(_lists("id", rsid)) for part in vcf.records([]))
        found = vcf.alleles(records, genome).filter(pl.col("problem").is_null())
        if len(found):
            return found.select(ALLELE).unique().sort(ALLELE)
    raise UserError(
        f"{rsid} was not found in the plan's sources or saved results.{''.join(passed_over)} "
        "Write the variant as chr20:1000:A>G."
    )
