"""PharmCAT's allele definitions: each gene's defining positions, and the alleles named by them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.files import read_json

# Its alleles differ in copy number, which a VCF's genotypes do not show.
NEEDS_COPY_NUMBER = "CYP2D6"
_SUFFIX = "_translation.json"
_WOBBLES = {"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}
_WOBBLES |= {"B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG", "N": "ACGT"}


class Site(NamedTuple):
    """A defining position on GRCh38, with its alleles as a left-aligned VCF spells them."""

    chrom: str
    pos: int
    ref: str
    alts: tuple[str, ...]
    reach: int  # The last base of REF, or of the repeat along which an indel can slide.
    rsid: str | None

    @property
    def is_indel(self) -> bool:
        return any(len(alt) != len(self.ref) for alt in self.alts)

    def __str__(self) -> str:
        return f"{self.chrom}:{self.pos}"


class Allele(NamedTuple):
    name: str
    bases: dict[int, frozenset[str]]  # By a site's index. Any other site has its REF.
    variants: frozenset[int]  # The sites where REF will not do.


@dataclass(frozen=True, eq=False)
class Gene:
    name: str
    version: str
    sites: tuple[Site, ...]
    alleles: tuple[Allele, ...]
    reference: str  # The reference allele's name.
    required: frozenset[int]  # Sites without which there is no call.
    # Diplotypes that unphased genotypes cannot tell apart, and the most frequent of them.
    priorities: tuple[tuple[frozenset[str], str], ...]


@contextmanager
def expecting(path: Path, what: str) -> Iterator[None]:
    """Turns the errors of JSON in another shape into a message."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise UserError(f"{path} is not {what} ({error!r:.80}). Fetch it again.") from None


def alleles_folder(definitions: Path) -> Path:
    return definitions / "alleles" if (definitions / "alleles").is_dir() else definitions


def read_genes(definitions: Path, genes: Sequence[str] = ()) -> list[Gene]:
    """By default, all that a VCF can tell."""
    folder = alleles_folder(definitions)
    files = {path.name.removesuffix(_SUFFIX): path for path in folder.glob(f"*{_SUFFIX}")}
    if not files:
        raise UserError(
            f"{definitions} holds no allele definitions, such as alleles/CYP2C19{_SUFFIX}. "
            "Give the folder of PharmCAT's definitions."
        )
    wanted = {gene.upper() for gene in genes} or files.keys() - {NEEDS_COPY_NUMBER}
    if unknown := wanted - files.keys():
        raise UserError(
            f"{definitions} does not define {min(unknown)!r}. "
            f"Choose from {', '.join(sorted(files))}."
        )
    exemptions = read_json(folder / "exemptions.json")
    found = []
    for name in sorted(wanted):
        with expecting(files[name], "an allele definition of PharmCAT 3"):
            found.append(_gene(files[name], exemptions.get(name, {})))
    return found


def positions(definitions: Path, genes: Sequence[str] = ()) -> list[Site]:
    """The sites to genotype, in order."""
    return sorted({site for gene in read_genes(definitions, genes) for site in gene.sites})


def _gene(path: Path, exemption: Any) -> Gene:
    given = read_json(path)
    if not given["genomeBuild"].startswith("GRCh38"):
        raise UserError(f"{path} is for {given['genomeBuild']}. Give definitions for GRCh38.")
    sites = tuple(map(_site, given["variants"]))
    alleles = []
    for named in given["namedAlleles"]:
        bases = {
            index: frozenset(_WOBBLES.get(base, [base]))
            for index, base in enumerate(named["alleles"])
            if base
        }
        variants = frozenset(index for index in bases if sites[index].ref not in bases[index])
        name = given.get("suballelesMap", {}).get(named["name"], named["name"])
        alleles.append(Allele(name, bases, variants))
    (reference,) = (named["name"] for named in given["namedAlleles"] if named["reference"])
    required = exemption.get("requiredPositions", [])
    return Gene(
        given["gene"],
        given["version"],
        sites,
        tuple(alleles),
        reference,
        frozenset(index for index, site in enumerate(sites) if site.pos in required),
        tuple(
            (frozenset(tie["list"]), tie["pick"])
            for tie in exemption.get("unphasedDiplotypePriorities", [])
        ),
    )


def _site(variant: Any) -> Site:
    pos, ref, alts = variant["position"], variant["ref"], tuple(variant["alts"])
    # HGVS puts an indel as far right as it goes, so its name says where the repeat ends.
    name = variant["chromosomeHgvsName"]
    ends = [int(end) for end in re.findall(r"(\d+)(?:del|dup)", name)]
    ends += [int(end) for end in re.findall(r"(\d+)_\d+ins", name)]
    if repeats := re.findall(r"(\d+)([ACGT]+)\[(\d+)\]", name):
        longest = max(int(start) + len(unit) * int(count) - 1 for start, unit, count in repeats)
        ends.append(longest - (max(map(len, alts)) - len(ref)))
    reach = max([pos + len(ref) - 1, *ends])
    return Site(variant["chromosome"], pos, ref, alts, reach, variant["rsid"])
