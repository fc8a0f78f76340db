"""Nucleotide sequences as people paste them."""

import re
from typing import NamedTuple

from seqwarrant.spec.errors import UserError

MAX_QUERIES = 1000
_MAX_NAME = 100
# Line numbers, gaps, GenBank's closing //, and the ends' marks in 5'-ACGT-3'.
_LAYOUT = re.compile(r"[\s\d.\-'\u2019\u2032\u200b]+|//")
_FOREIGN = re.compile(r"[^ACGTURYSWKMBDHVN]", re.IGNORECASE | re.ASCII)
_PROTEIN = re.compile(r"[A-Za-z]+\*?")


class Query(NamedTuple):
    name: str
    bases: str


def read_queries(pasted: str, where: str = "sequence") -> list[Query]:
    """A record with no name is called after its place: query_1, query_2, ..."""
    records: list[tuple[list[str], list[str]]] = []
    for line in map(str.strip, re.split(r"[\r\n]+", pasted.removeprefix("\ufeff"))):
        if line.startswith(">"):
            records.append((line[1:].split(), []))
        elif line and not line.startswith((";", "#")) and line != "ORIGIN":
            records = records or [([], [])]
            records[-1][1].append(_LAYOUT.sub("", line))
    if not 1 <= len(records) <= MAX_QUERIES:
        raise UserError(
            f"{where} holds {len(records):,} records. Give 1 to {MAX_QUERIES:,}, "
            "as FASTA or as bases alone."
        )
    queries = []
    for number, (words, lines) in enumerate(records, 1):
        letters = "".join(lines)
        if fault := not_nucleotides(letters):
            raise UserError(f"{where}: record {number} {fault}. Give DNA or RNA in IUPAC letters.")
        name = words[0][:_MAX_NAME] if words else f"query_{number}"
        queries.append(Query(name, letters.upper().replace("U", "T")))
    return queries


def not_nucleotides(letters: str) -> str | None:
    """Why not, as the rest of a sentence."""
    if not letters:
        return "has no bases"
    foreign = _FOREIGN.search(letters)
    # Most amino acids are also codes for uncertain bases, which real DNA has few of.
    mostly_bases = 2 * sum(map(letters.upper().count, "ACGTUN")) > len(letters)
    if not mostly_bases and _PROTEIN.fullmatch(letters):
        return "looks like protein or text"
    if foreign:
        return f"has {foreign[0]!r} as letter {foreign.start() + 1:,}, which is no base"
    return None
