"""A gene's table of allele functions, and of the phenotype of each pair."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from seqwarrant.spec.pgx import INDETERMINATE
from seqwarrant.spec.reading.files import read_json
from seqwarrant.steps.pgx.definitions import alleles_folder, expecting

_DOMINANT = "Malignant Hyperthermia associated"


class Phenotype(NamedTuple):
    name: str
    activity: str | None
    key: str  # What CPIC's recommendations are looked up by.


class Phenotypes(NamedTuple):
    version: str
    functions: dict[str, str]  # By allele: words, or an activity value.
    pairs: dict[tuple[str, ...], Phenotype]
    unknown: Phenotype

    def of(self, alleles: Iterable[str]) -> Phenotype:
        """Indeterminate for an allele that the table lacks, unless the other decides alone."""
        pair = tuple(sorted(alleles))
        for allele in pair:
            if pair not in self.pairs and self.functions.get(allele) == _DOMINANT:
                pair = (allele, allele)
        return self.pairs.get(pair, self.unknown)

    def severity(self, allele: str) -> float:
        """Lowest for the allele that matters most. One of unknown function may be the worst."""
        function = self.functions.get(allele, "n/a")
        if function.replace(".", "").isdecimal():
            return float(function)
        return {_DOMINANT: -2, "n/a": -1}.get(function, 1)


def read_phenotypes(definitions: Path, gene: str) -> Phenotypes | None:
    beside = alleles_folder(definitions).resolve().parent
    for path in (beside / name / f"{gene}.json" for name in ("phenotype", "phenotype_older")):
        if not path.is_file():
            continue
        with expecting(path, "a phenotype table of PharmCAT"):
            given = read_json(path)
            pairs = {
                tuple(sorted(a for a, n in row["diplotypekey"].items() for _ in range(int(n)))): (
                    Phenotype(row["generesult"], row.get("activityScore"), row["lookupkey"])
                )
                for row in given["diplotypes"]
            }
            activity = "n/a" if any(each.activity for each in pairs.values()) else None
            unknown = Phenotype(INDETERMINATE, activity, activity or INDETERMINATE)
            if pairs:
                return Phenotypes(given["version"], given["haplotypes"], pairs, unknown)
    return None
