"""Lead variants as people keep them: a table, a list or a VCF."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from seqwarrant.genome.alleles import UNKNOWN_CONTIG, WRONG_REF, normalise_allele
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import Vcf
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.lines import over_limit, read_unpacked, split_lines, whole_number
from seqwarrant.spec.reading.tables import BLANKS, MAX_LINES, MAX_ROWS, MAX_TABLE_BYTES, read_table
from seqwarrant.spec.reading.workbooks import is_workbook
from seqwarrant.spec.regions import CONTIG_END

MAX_LEADS = 5_000
# The first name that a table has is taken. After ours come the GWAS Catalog's and PLINK's.
_COLUMNS = {
    "chrom": ("chrom", "chr", "chromosome", "chr_id"),
    "pos": ("pos", "position", "bp", "base_pair_location", "chr_pos", "genpos"),
    "id": ("rsid", "rs_id", "rsids", "snp", "snps", "id", "variant_id", "markername", "variant"),
    "ref": ("ref", "reference_allele"),
    "alt": ("alt", "alternate_allele"),
    "other": ("other_allele", "non_effect_allele", "nea", "a2", "allele2", "allele0"),
    "effect": ("effect_allele", "ea", "a1", "allele1"),
}
_BLANKS = BLANKS | {"nr"}  # The Catalog's "not reported". In a sheet, NR may be a subject.
_PLINK = {"23": "X", "24": "Y", "25": "X", "26": "MT"}
RSID = re.compile(r"rs\d+", re.IGNORECASE)
_SPELLED = re.compile(r"(?i)([\w.]{1,100}?)[:_-](\d[\d,]*)(?:[:_-]([ACGT]+)[:_>/-]([ACGT]+))?")
Allele = tuple[int, str, str]  # Position, REF and ALT, normalised.


class Lead(NamedTuple):
    locus: str  # Its name in the results.
    id: str | None
    chrom: str | None = None  # As the reference spells it.
    pos: int | None = None
    alleles: tuple[Allele, ...] = ()  # Two, where either of an indel's could be the reference's.
    problem: str | None = None


def read_leads(path: Path, reference: Reference) -> list[Lead]:
    """Each once, in the file's order."""
    leads: dict[str, Lead] = {}
    parts = ((where, one) for where, cells in _rows(path, reference) for one in _parts(cells))
    for count, (where, one) in enumerate(parts):
        lead = _lead(one, where, reference)
        known = leads.get(lead.locus)
        if not known or known.pos is None:
            leads[lead.locus] = lead
        elif lead.pos is not None and lead != known:  # One rsID can name several alleles.
            name = f"{lead.locus} {_spelled(lead)}"
            leads[name] = lead._replace(locus=name)
        if len(leads) > MAX_LEADS:
            raise UserError(f"{path} has over {MAX_LEADS:,} variants. Keep only each locus's lead.")
        if count >= MAX_ROWS:
            raise over_limit(path, f"{MAX_ROWS:,} rows")
    if not leads:
        raise UserError(f"{path} lists no variant. Add a lead, or remove `gwas` from the plan.")
    return list(leads.values())


def _rows(path: Path, reference: Reference) -> Iterator[tuple[str, dict[str, str]]]:
    content = read_unpacked(path, MAX_TABLE_BYTES)
    if content.lstrip(b'\xef\xbb\xbf"').startswith((b"##fileformat=VCF", b"BCF")):
        vcf = Vcf(path)
        reference.match(vcf.contigs, path)
        for records in vcf.records([]):
            for row in records.select("record", "chrom", "pos", "id", "ref", "alt").to_dicts():
                cells = {key: str(value) for key, value in row.items()}
                yield f"{path} record {row['record'] + 1}", cells | {"id": row["id"].split(";")[0]}
        return
    lines = [] if is_workbook(content) else split_lines(content, path, MAX_LINES)
    lines = [line.strip().strip(' \t,;"') for line in lines]
    listed = [(n, line) for n, line in enumerate(lines, 1) if line and not line.startswith("#")]
    listed = [(n, line) for n, line in listed if line.lower() not in _COLUMNS["id"]]
    is_list = not listed or RSID.fullmatch(listed[0][1]) or _SPELLED.fullmatch(listed[0][1])
    if is_list and not is_workbook(content):
        yield from ((f"{path} line {number}", {"id": line}) for number, line in listed)
        return
    keys, names = _COLUMNS["pos"] + _COLUMNS["id"], sum(_COLUMNS.values(), ())
    for number, row in read_table(path, keys, ("chrom", "pos", "rsid"), spellings=names).items():
        chosen = {key: [row[n] for n in names if n in row] for key, names in _COLUMNS.items()}
        yield f"{path} row {number}", {key: cells[0] for key, cells in chosen.items() if cells}


def _parts(cells: dict[str, str]) -> Iterator[dict[str, str]]:
    """The Catalog puts a haplotype's or an interaction's variants in one row, a VCF its ALTs."""
    cells = {key: cell for key, cell in cells.items() if cell.lower() not in _BLANKS}
    keys = ("id", "chrom", "pos")
    ids, chroms, places = (re.split(r" *; *| x ", cells.get(key, "")) for key in keys)
    if len(places) == 1 and places[0]:
        ids = ids[:1]
    elif len(places) != len(ids) and any(ids):
        chroms, places = [], []
    for values in zip_longest(ids, chroms, places, fillvalue=""):
        for alt in cells.get("alt", "").split(","):
            yield cells | dict(zip(keys, values, strict=True)) | {"alt": alt.strip()}


def _lead(cells: dict[str, str], where: str, reference: Reference) -> Lead:
    name, chrom, place = cells["id"], cells["chrom"], cells["pos"]
    name = name.lower() if RSID.fullmatch(name) else name
    pairs = [(cells.get("ref", ""), cells["alt"])]
    if not all(pairs[0]):
        pairs = [(cells.get("other", ""), cells.get("effect", ""))]
        pairs.append(pairs[0][::-1])
    if not (chrom and place):
        if spelled := _SPELLED.fullmatch(name):
            chrom, place, ref, alt = spelled.groups("")
            pairs = [(ref, alt), (alt, ref)] if ref else pairs
        elif RSID.fullmatch(name):
            return Lead(name, name)
        else:
            raise UserError(
                f"{where}: {name or chrom or place!r:.60} places no variant. "
                "Give a chrom and a pos, an rsID, or a name like chr20:1000:A:G."
            )
    if not (pos := whole_number(place)) or pos > CONTIG_END:
        raise UserError(f"{where}: {place!r:.30} is not a position. Write it as plain digits.")
    chrom = chrom.removesuffix(".0")
    contig = reference.contig(chrom) or reference.contig(_PLINK.get(chrom, chrom))
    lead = Lead("", name or None, contig or chrom, pos, problem=None if contig else UNKNOWN_CONTIG)
    pairs = [
        (a.upper(), b.upper()) for a, b in pairs if re.fullmatch("(?i)[ACGT]+ [ACGT]+", f"{a} {b}")
    ]
    if contig and pairs:
        alleles = tuple(
            normalise_allele(contig, pos, ref, alt, reference)
            for ref, alt in pairs
            if ref != alt and reference.fetch(contig, pos - 1, pos - 1 + len(ref)) == ref
        )
        lead = lead._replace(alleles=alleles, problem=None if alleles else WRONG_REF)
    return lead._replace(locus=name or _spelled(lead))


def _spelled(lead: Lead) -> str:
    if not lead.alleles:
        return f"{lead.chrom}:{lead.pos}"
    pos, ref, alt = lead.alleles[0]
    return f"{lead.chrom}:{pos}:{ref}>{alt}"
