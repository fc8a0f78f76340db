"""Pre-flight of `saturate` and `gwas`. Each gives alleles like those that it will have scored."""

import polars as pl

from seqwarrant.genome.alleles import WRONG_REF
from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Gwas, Saturate
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.steps.analyses.gwas import located, none_found
from seqwarrant.steps.analyses.leads import read_leads
from seqwarrant.steps.analyses.panel import Panel
from seqwarrant.steps.analyses.saturation import snvs_in
from seqwarrant.steps.preflight.inspection import Inspection
from seqwarrant.steps.preflight.scoring import evenly_spread
from seqwarrant.steps.preflight.variants import inspect_sites, is_small

_VARIANTS_A_LOCUS = 50  # An allowance: only the job finds the proxies.


def inspect_saturation(entry: Saturate, reference: Reference, found: Inspection) -> pl.DataFrame:
    snvs = snvs_in(entry.span, reference)
    if absent := entry.span.end - entry.span.start - snvs["pos"].n_unique():
        found.notes.append(f"{absent:,} bases of {entry.region} are N or past the contig's end.")
    found.records = len(snvs)
    return snvs


def inspect_gwas(gwas: Gwas, reference: Reference, found: Inspection) -> pl.DataFrame:
    path, genotypes = typed_path(gwas.leads), typed_path(gwas.panel)
    leads = read_leads(path, reference)
    faulty = [lead for lead in leads if lead.problem]
    wrong = [lead for lead in faulty if lead.problem == WRONG_REF]
    # In another build, half of all pairs of alleles still hold the reference's base.
    if len(faulty) == len(leads) or len(wrong) > max(2, sum(bool(x.alleles) for x in leads) / 3):
        raise UserError(
            f"{path} seems to be from another build: {len(faulty):,} of {len(leads):,} leads do "
            f"not fit the reference ({faulty[0].locus}: {faulty[0].problem}). "
            "Use a reference and files of one build."
        )
    found.notes += (f"{path}: {x.locus} is not scored: {x.problem}." for x in faulty[:20])

    panel = Panel(genotypes, reference)
    inspect_sites(panel.vcf, reference, found)
    unplaced = any(lead.pos is None for lead in leads)
    if is_small(panel.vcf) or (panel.index and not unplaced):
        matches = located(leads, panel)
        if not matches and not any(len(lead.alleles) == 1 for lead in leads):
            raise none_found(path, genotypes)
        if absent := [x.locus for x in leads if x.locus not in matches and not x.problem]:
            found.notes.append(
                f"{genotypes} lacks {len(absent):,} of {len(leads):,} leads, such as {absent[0]}, "
                "so they get no proxies. If that is many, check their build."
            )
    else:
        why = "some leads have no position" if panel.index else "it has no index as new as itself"
        found.notes.append(f"All of {genotypes} will be read, since {why}.")
    found.records = len(leads) * _VARIANTS_A_LOCUS
    return evenly_spread(reference.regions(None), found.records)
