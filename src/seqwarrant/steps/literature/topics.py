"""What to search for: each sample's top genes and drug-gene findings."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import polars as pl
from pydantic import ValidationError

from seqwarrant.spec.literature import Searches, Topic
from seqwarrant.spec.pgx import INDETERMINATE, NO_RESULT, Pharmacogenomics
from seqwarrant.spec.reading.files import read_json

_PAGE_ROWS = 20_000
_ORDINARY = ("Normal", "Uncertain Susceptibility", INDETERMINATE, NO_RESULT, "n/a")


def topics(
    variants: Path, samples: Sequence[str], pgx: Sequence[Path], searches: Searches
) -> tuple[list[Topic], tuple[str, ...]]:
    """The topics, and the names that may not leave.

    Each comes once and in the alphabet's order, so that a service learns no rank and no sample.
    """
    wanted: dict[tuple[str, str], list[str]] = defaultdict(list)
    for sample, genes in _top_genes(variants, samples, searches.genes).items():
        for gene in genes:
            wanted[gene, ""].append(sample)
    for path in pgx:
        one = Pharmacogenomics.parse(read_json(path), str(path))
        for pair in _findings(one)[: searches.findings]:
            wanted[pair].append(one.sample)
    sent, withheld = [], []
    for (gene, drug), whose in sorted(wanted.items()):
        try:
            sent.append(Topic(gene=gene, drug=drug or None, samples=tuple(whose)))
        except ValidationError:
            withheld.append(f"{gene} and {drug}" if drug else gene)
    return sent, tuple(withheld)


def _top_genes(variants: Path, samples: Sequence[str], most: int) -> dict[str, list[str]]:
    """The table is in rank order, and is read only until every sample has its genes."""
    table = pl.scan_parquet(variants, glob=False).select("gene", "carriers")
    found: dict[str, list[str]] = {sample: [] for sample in samples}
    for start in range(0, table.select(pl.len()).collect().item(), _PAGE_ROWS):
        if not (short := [sample for sample, genes in found.items() if len(genes) < most]):
            break
        page = table.slice(start, _PAGE_ROWS).drop_nulls()
        pairs = page.with_columns(pl.col("carriers").str.split(",")).explode("carriers")
        pairs = pairs.filter(pl.col("carriers").is_in(short)).unique(maintain_order=True)
        for gene, sample in pairs.collect().iter_rows():
            if len(found[sample]) < most and gene not in found[sample]:
                found[sample].append(gene)
    return found


def _findings(sample: Pharmacogenomics) -> list[tuple[str, str]]:
    """Genes and drugs: an unusual phenotype's first, then the quoted, then the strong."""
    called = {c.gene: c for c in sample.calls if c.status not in ("no call", "no data")}
    ranked = sorted(
        (
            all(phenotype.startswith(_ORDINARY) for phenotype in called[gene].phenotypes),
            row.status != "quoted",
            row.strength != "Strong",
            gene,
            row.drug,
        )
        for row in sample.recommendations
        for gene in row.genes
        if gene in called
    )
    return list(dict.fromkeys((gene, drug) for *_, gene, drug in ranked))
