"""The few records of a VCF that bear on the defining positions, once its build is checked."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from seqwarrant.genome.alleles import overlapping
from seqwarrant.genome.contigs import build_of, plain_name
from seqwarrant.genome.vcf import Vcf, record_spans
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import Region
from seqwarrant.steps.pgx.edits import Contig

# GRCh37 has the other allele as its reference here, so a careless lift-over shows.
_SWAPPED = {"rs776746", "rs1801265", "rs16947", "rs1135840"}
_FAR = 1000


class Record(NamedTuple):
    chrom: str  # Its plain name.
    pos: int
    end: int
    ref: str
    alts: list[str]
    filter: str
    format: list[str]
    cells: Sequence[str]
    wrong_ref: bool


def read_records(
    vcf: Vcf, columns: Sequence[int], contigs: Mapping[str, Contig]
) -> tuple[list[Record], bool]:
    """The records, and whether anything shows that they are on GRCh38."""
    declared = _declared_build(vcf)
    if declared == "GRCh37":
        raise _other_build(vcf, "its header is that of GRCh37")
    sites = [(name, site) for name, contig in contigs.items() for site in contig.sites]
    # An insertion at a repeat's right end can hang on the base that follows it.
    bases = {(name, at) for name, s in sites for at in range(s.pos, s.reach + 1 + s.is_indel)}
    regions = [Region(name, at - 1, at) for name, at in bases]
    places = {site.rsid: site.pos for _, site in sites if site.rsid}
    records = []
    for frame in vcf.records(columns):
        names = {name: plain_name(name) for name in frame["chrom"].unique()}
        frame = frame.filter(pl.col("chrom").is_in([n for n in names if names[n] in contigs]))
        if frame.is_empty():
            continue
        if not declared:
            for rsid, pos in frame.select("id", "pos").filter(pl.col("id").is_in(places)).rows():
                if abs(pos - places[rsid]) > _FAR:
                    raise _other_build(vcf, f"it has {rsid} at {pos:,}, not {places[rsid]:,}")
        frame = record_spans(frame.with_columns(pl.col("chrom").replace(names)))
        near = frame.filter(overlapping(frame, regions))
        fixed = ["chrom", "pos", "end", "ref", "alt", "filter", "format"]
        for row in near.select(*fixed, pl.col(r"^sample_\d+$")).fill_null(".").iter_rows():
            chrom, pos, end, ref, alt, filters, keys = row[: len(fixed)]
            ref, alts, stated = ref.upper(), alt.upper().split(","), contigs[chrom].stated
            wrong = any(base not in ("N", stated.get(at, base)) for at, base in enumerate(ref, pos))
            cells = row[len(fixed) :]
            records.append(
                Record(chrom, pos, end, ref, alts, filters, keys.split(":"), cells, wrong)
            )
    compared = [record for record in records if record.pos in contigs[record.chrom].stated]
    faulty = [record for record in records if record.wrong_ref]
    swapped = {(name, s.pos, alt) for name, s in sites if s.rsid in _SWAPPED for alt in s.alts}
    # One odd record does not outweigh a header.
    doubted = not declared or len(faulty) > max(2, len(compared) // 4)
    for record in faulty:
        if doubted or (record.chrom, record.pos, record.ref) in swapped:
            where = f"{record.chrom}:{record.pos}"
            raise _other_build(vcf, f"its REF {record.ref[:20]} at {where} is not GRCh38's")
    return records, bool(declared or compared)


def _declared_build(vcf: Vcf) -> str | None:
    if build := build_of(vcf.contigs):
        return build
    said = " ".join(line for line in vcf.meta if line.startswith(("##reference", "##contig")))
    for build, names in (
        ("GRCh38", "grch38|hg38|hs38"),
        ("GRCh37", r"grch37|hg19|hs37|g1k_v37|\bb37"),
    ):
        if re.search(names, said.lower()):
            return build
    return None


def _other_build(vcf: Vcf, reason: str) -> UserError:
    return UserError(
        f"{vcf.path} is on GRCh37 or another build: {reason}. Star alleles are defined on GRCh38, "
        "and would be miscalled. Call the variants against GRCh38."
    )
