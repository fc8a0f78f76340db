"""From a study's lead variants to their proxies, and from their scores to a ranking."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from seqwarrant.genome.alleles import ALLELE, SCHEMA, sort_keys
from seqwarrant.genome.htslib import quietly
from seqwarrant.genome.large_tables import write_table
from seqwarrant.genome.reference import Reference
from seqwarrant.models.adapter import HEADLINE, strength
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import Region
from seqwarrant.steps.analyses.leads import RSID, Allele, Lead, read_leads
from seqwarrant.steps.analyses.linkage import Carriers, r_squared
from seqwarrant.steps.analyses.panel import Panel, Record
from seqwarrant.steps.scoring.shards import gathered

ABSENT, INVARIANT = "lead not in the panel", "lead does not vary in the panel"
# `ld` is what r2 was computed from, or why a lead has no proxies.
LOCI = pl.Schema(
    {
        "locus": pl.String(),
        **SCHEMA,
        "id": pl.String(),
        "r2": pl.Float64(),
        "is_lead": pl.Boolean(),
        "ld": pl.String(),
    }
)
_SHIFT = 200  # How far from its left-aligned place a panel may spell an indel.
Match = tuple[Record, Allele, Carriers]


def located(leads: list[Lead], panel: Panel) -> dict[str, list[Match]]:
    """By locus, the panel's alleles that are its lead. One with no position needs a whole pass."""
    named = {lead.id: lead for lead in leads if lead.pos is None}
    placed = defaultdict(list)
    for lead in leads:
        if lead.chrom and lead.pos and not lead.problem:
            for pos in {lead.pos, *(allele[0] for allele in lead.alleles)}:
                placed[lead.chrom, pos].append(lead)
    regions = [Region(chrom, max(0, pos - _SHIFT), pos + _SHIFT) for chrom, pos in placed]
    about = {(chrom, pos // _SHIFT + side) for chrom, pos in placed for side in (-1, 0, 1)}
    found: dict[str, list[Match]] = defaultdict(list)
    for record in panel.records(None if named else regions):
        by_name = [named[name] for name in record.id.lower().split(";") if name in named]
        if not by_name and (record.chrom, record.pos // _SHIFT) not in about:
            continue
        for ref, alt, carriers in panel.genotypes(record):
            if allele := panel.allele(record, ref, alt):
                near = {
                    x
                    for pos in (record.pos, allele[0])
                    for x in placed.get((record.chrom, pos), [])
                }
                for lead in by_name + [each for each in near if _is(each, record, allele)]:
                    found[lead.locus].append((record, allele, carriers))
    return dict(found)


def _is(lead: Lead, record: Record, allele: Allele) -> bool:
    if lead.alleles:
        return allele in lead.alleles
    # At one position of two builds lie two variants, and only their rsIDs tell.
    ids = RSID.findall(record.id.lower()) if RSID.fullmatch(lead.id or "") else []
    return record.pos == lead.pos and (not ids or lead.id in ids)


def _row(
    locus: str, chrom: str, allele: Allele, name: str | None, r2: float | None, ld: str
) -> dict[str, object]:
    pos, ref, alt = allele
    values = (locus, chrom, pos, ref, alt, pos + len(ref) - 1, None if name == "." else name, r2)
    return dict(zip(LOCI, (*values, False, ld), strict=True))


def _leads(leads: list[Lead], found: dict[str, list[Match]]) -> Iterator[dict[str, object]]:
    for lead in leads:
        for record, allele, carriers in found.get(lead.locus, []):
            r2, how = r_squared(carriers, carriers)
            name = lead.id if record.id == "." else record.id
            yield _row(lead.locus, record.chrom, allele, name, r2, how if r2 else INVARIANT)
        if lead.locus in found:
            continue
        if lead.chrom and len(lead.alleles) == 1:
            yield _row(lead.locus, lead.chrom, lead.alleles[0], lead.id, None, ABSENT)
        else:
            known = {"chrom": lead.chrom, "pos": lead.pos, "id": lead.id}
            yield {"locus": lead.locus, **known, "ld": lead.problem or ABSENT}


def _proxies(
    found: dict[str, list[Match]], panel: Panel, least: float, window: int
) -> Iterator[dict[str, object]]:
    on_contig = defaultdict(list)
    for locus, matches in found.items():
        for record, _, carriers in matches:
            if r_squared(carriers, carriers)[0]:
                on_contig[record.chrom].append((locus, record.pos, carriers))
    for record in panel.records(
        Region(chrom, max(0, pos - 1 - window), pos + window)
        for chrom, leads in on_contig.items()
        for _, pos, _ in leads
    ):
        near = [lead for lead in on_contig[record.chrom] if abs(lead[1] - record.pos) <= window]
        for ref, alt, carriers in panel.genotypes(record):
            for locus, _, of_lead in near:
                r2, how = r_squared(of_lead, carriers)
                if r2 and r2 >= least and (allele := panel.allele(record, ref, alt)):
                    yield _row(locus, record.chrom, allele, record.id, r2, how)


@quietly()  # htslib would name the user's file in the log.
def proxies(
    *, leads: Path, panel: Path, reference: Path, r2: float, window: int, loci: Path, alleles: Path
) -> None:
    """Write each locus's variants, and their distinct alleles for the rule `score`."""
    genome = Reference(reference)
    given, genotypes = read_leads(leads, genome), Panel(panel, genome)
    found = located(given, genotypes)
    own = pl.DataFrame(list(_leads(given, found)), LOCI).with_columns(is_lead=True)
    if own["alt"].is_null().all():
        raise none_found(leads, panel)
    others = pl.DataFrame(list(_proxies(found, genotypes, r2, window)), LOCI)
    others = others.sort("r2", descending=True, maintain_order=True)
    table = pl.concat([own, others]).unique(["locus", *ALLELE], keep="first", maintain_order=True)
    write_table([table], loci)
    write_table([table.select(ALLELE).drop_nulls().unique().sort(sort_keys(genome))], alleles)


def none_found(leads: Path, panel: Path) -> UserError:
    return UserError(
        f"No lead of {leads} is in {panel}, and none has alleles that fit the reference. "
        "Use leads and a panel of the reference's build, or add ref and alt."
    )


def rank(
    *,
    loci: Path,
    alleles: Path,
    names: list[str],
    strongest: list[str],
    segments: list[Path],
    parquet: Path,
    tsv: Path,
) -> None:
    """A row for each variant, gene and score. A segment lies in the folder of its score's name."""
    table, parts = pl.read_parquet(loci, glob=False), []
    order = pl.col("locus").cast(pl.Enum(table["locus"].unique(maintain_order=True)))
    for name, way in zip(names, strongest, strict=True):
        own = [path for path in segments if path.parent.name == name]
        power = strength(way, pl.col("value"))
        headlines = (
            pl.concat(part.filter(metric=HEADLINE) for part in gathered(alleles, own))
            .sort(power, descending=True, nulls_last=True, maintain_order=True)
            .unique([*ALLELE, "gene_id"], keep="first", maintain_order=True)  # Of its tissues.
        )
        parts.append(
            table.join(headlines, ALLELE, "left", maintain_order="left_right")
            .sort(power, "r2", descending=True, nulls_last=True, maintain_order=True)
            .select(
                *list(LOCI)[:-1],
                gene=pl.coalesce("gene", "gene_id"),
                name=pl.lit(name),
                score="value",
                status=pl.coalesce("status", "ld"),
                rank=power.rank("ordinal", descending=True).over("locus").cast(pl.Int32),
                ld="ld",
            )
        )
    ranked = pl.concat(parts).sort(order, maintain_order=True)
    for out in (parquet, tsv):
        write_table([ranked], out)
