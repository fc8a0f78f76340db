"""Pre-flight of a `score` entry: what it is narrowed to, and what an allele will cost."""

import difflib
from collections.abc import Iterator
from contextlib import suppress

import polars as pl

from seqwarrant.genome.alleles import ALLELE, SCHEMA
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.transcripts import TERMS
from seqwarrant.models.adapter import adapter_for
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.errors import UserError, collecting
from seqwarrant.spec.plan import Only, Score
from seqwarrant.spec.regions import Region
from seqwarrant.steps.scoring.narrowing import is_listed
from seqwarrant.steps.scoring.shards import chunks, costed

_STRETCHES, _A_STRETCH = 40, 100


def narrowing_problems(only: Only, genes: pl.DataFrame) -> Iterator[str]:
    """A misspelt name would leave everything out, in silence."""
    terms = [term for group in TERMS.values() for term in group] + ["intergenic"]
    for term in only.consequences or ():
        if term not in terms:
            close = difflib.get_close_matches(term, terms, 3, 0.5) or terms
            yield f"only.consequences has {term}. Choose from: {', '.join(close)}."
    known = {*genes["gene"].str.to_uppercase(), *genes["gene_id"].str.to_uppercase()}
    if unknown := [gene for gene in only.genes or () if gene.upper() not in known]:
        yield (
            f"only.genes has {', '.join(unknown[:20])}, which reference.genes lacks. "
            "Give each gene's symbol, or its identifier with no version."
        )


def evenly_spread(scope: list[Region], count: int) -> pl.DataFrame:
    """Stretches of made-up SNVs, as dense as `count` in the scope, for calls yet to be made."""
    spans = pl.DataFrame(scope, ["chrom", "start", "stop"], orient="row")
    spans = spans.with_columns(until=(pl.col("stop") - pl.col("start")).cum_sum())
    gap = spans["until"][-1] / count
    firsts = range(0, count, max(count // _STRETCHES, _A_STRETCH))
    offsets = pl.Series(
        [int(i * gap) for at in firsts for i in range(at, min(at + _A_STRETCH, count))]
    )
    pos = pl.col("stop") - pl.col("until") + offsets + 1
    placed = spans[spans["until"].search_sorted(offsets, "right")]
    return placed.select("chrom", pos=pos, ref=pl.lit("A"), alt=pl.lit("C"), end=pos).cast(SCHEMA)


def reference_problems(entry: Score, genes: pl.DataFrame, reference: Reference) -> list[str]:
    problems: list[str] = []
    with suppress(UserError):  # A faulty entry is reported where the plan is read.
        card = model_card(entry.model)
        adapter = adapter_for(card, card.resolve(entry.parameters, entry.name), genes)
        with collecting(problems):
            adapter.require_reference(reference)
    return problems


def seconds_an_allele(entry: Score, genes: pl.DataFrame, typical: pl.DataFrame) -> float:
    """By the model's own account, which knows what neighbours share and what is not scored.

    Narrowing by frequency or consequence is not counted: neither is known yet.
    """
    with suppress(UserError):  # A faulty entry is reported where the plan is read.
        card, wanted = model_card(entry.model), typical
        if entry.only.genes:
            listed = genes.filter(is_listed(entry.only)).select("chrom", first="start", last="end")
            inside = typical.join(listed, "chrom").filter(pl.col("pos").is_between("first", "last"))
            wanted = inside.select(ALLELE).unique()
        adapter = adapter_for(card, card.resolve(entry.parameters, entry.name), genes)
        parts = chunks(wanted.sort(ALLELE), len(typical) or 1)
        total = sum(float(costed(adapter, part)["cost"].sum()) for part in parts)
        return total / (len(typical) or 1)
    return 0.0
