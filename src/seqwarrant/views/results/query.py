"""Questions that the saved table answers. Nothing here runs a model or a step."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl
from pydantic import Field

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.genome.contigs import plain_name
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.transcripts import TERMS
from seqwarrant.genome.typed_variants import spelled
from seqwarrant.governance.project import Project
from seqwarrant.models.adapter import reaches, strength
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import SCORE_COLUMNS, Only
from seqwarrant.spec.regions import parse_region
from seqwarrant.steps.analyses.comparison import compared
from seqwarrant.steps.annotation.frequency import above
from seqwarrant.steps.scoring.narrowing import is_listed
from seqwarrant.views.results import lookup
from seqwarrant.views.results.saved import GENES, Saved, vouched

_REFERENCE = "work/reference/genome.fa"


class Query(Frozen):
    """A row must meet every condition that is given."""

    gene: str | None = None
    region: str | None = None
    sample: str | None = None
    variant: str | None = None
    model: str | None = None  # Only its scores, and the strongest first.
    min_score: float | None = Field(
        default=None,
        description="At least this strong, in the score's own sign. With no model, any one's",
    )
    max_frequency: float | None = Field(default=None, ge=0, le=1)  # An unknown one is kept.
    consequence: str | None = None
    limit: int | None = Field(default=20, ge=0)  # None for all.


class Found(NamedTuple):
    total: int
    rows: pl.DataFrame
    layers: dict[str, str]  # Each column's evidence layer.
    caution: str | None


class Order(NamedTuple):
    column: str
    descending: bool = False


def query(project: Project, q: Query, order: Order | None = None, offset: int = 0) -> Found:
    saved = Saved(project)
    rows = saved.table.filter(pl.lit(True), *_conditions(saved, q))
    total = rows.select(pl.len()).collect(engine="streaming").item()
    if not total:
        _refuse_unknown_names(saved, q)
    limit = total if q.limit is None else min(q.limit, total)
    key = None
    if q.model:
        scorer = saved.scorer(saved.score(q.model))
        others = [entry.name for entry in saved.plan.score if entry.name != scorer.name]
        columns = [f"{other}_{part}" for other in others for part in SCORE_COLUMNS]
        rows = rows.drop(columns, strict=False)  # An older table has no `_gene`.
        key = strength(scorer.strongest, pl.col(scorer.column))
    if order:
        if order.column not in (names := rows.collect_schema().names()):
            raise UserError(f"There is no column {order.column!r}. Sort by: {', '.join(names)}.")
        key = pl.col(order.column)
    if key is None:
        shown = rows.slice(offset, limit).collect(engine="streaming")
    else:
        shown = _sorted(rows, key, order.descending if order else True, offset, limit)
    layers = saved.layers
    return Found(total, shown, {column: layers[column] for column in shown.columns}, saved.caution)


def _sorted(
    rows: pl.LazyFrame, key: pl.Expr, descending: bool, offset: int, limit: int
) -> pl.DataFrame:
    """Only the key is sorted, and then the chosen rows are read. Ties go by rank, and gaps last."""
    keys = rows.select("rank", key=key).collect(engine="streaming")
    keys = keys.sort("key", "rank", descending=[descending, False], nulls_last=True)
    chosen = keys.slice(offset, limit).select("rank")
    whole = rows.filter(pl.col("rank").is_in(chosen["rank"].implode())).collect(engine="streaming")
    return chosen.join(whole, on="rank", maintain_order="left")


def is_variant(saved: Saved, text: str) -> pl.Expr:
    """Whether a row holds the variant, however that is spelled."""
    if lookup.RSID.fullmatch(text := text.strip()):
        if not any("ID" in source.fields for source in saved.plan.annotate):
            raise UserError(f"No source gives the results an ID. Write {text} as chr20:1000:A>G.")
        return lookup.identified(saved, text)
    alleles = spelled(text, _reference(saved.project)).select(ALLELE[:4])
    return pl.any_horizontal(
        pl.all_horizontal(pl.col(key) == value for key, value in allele.items())
        for allele in alleles.iter_rows(named=True)
    )


def compare(project: Project, a: str, b: str, limit: int = 20) -> dict[str, Any]:
    """Any two saved scores, whether or not the plan compares them."""
    saved = Saved(project)
    entries = saved.score(a), saved.score(b)
    if entries[0].name == entries[1].name:
        raise UserError(f"{a} and {b} are one score. Name two.")
    first, second = scorers = [saved.scorer(entry) for entry in entries]
    agreement, worst = compared(saved.table, first, second, limit)
    worst = worst.select(
        *ALLELE, "gene", **{first.column: "first_score", second.column: "second_score"}
    )
    return {
        "scores": [first.name, second.name],
        "scored_by_both": agreement["alleles"],
        "spearman": agreement["spearman"],
        "thresholds": {scorer.name: scorer.threshold for scorer in scorers},
        "reaching": {
            "both": agreement["both"],
            f"only {first.name}": agreement["only_first"],
            f"only {second.name}": agreement["only_second"],
        },
        "disagreements": worst.to_dicts(),
    }


def _conditions(saved: Saved, q: Query) -> Iterator[pl.Expr]:
    if q.gene:
        yield is_listed(Only(genes=(q.gene,)))
    if q.region:
        contig, start, end = parse_region(q.region)
        present = saved.table.select(pl.col("chrom").unique()).collect(engine="streaming")["chrom"]
        spellings = [name for name in present if plain_name(name) == plain_name(contig)]
        yield pl.col("chrom").is_in(spellings) & (pl.col("end") > start) & (pl.col("pos") <= end)
    if q.sample:
        sample = saved.sample(q.sample)
        yield pl.col("carriers").str.contains(f"(^|,){re.escape(sample)}(,|$)")
    if q.variant:
        yield is_variant(saved, q.variant)
    if q.consequence:
        yield pl.col("consequence").str.contains(f"(^|&)({'|'.join(_terms(q.consequence))})(&|$)")
    if q.min_score is not None:
        if not (entries := [saved.score(q.model)] if q.model else saved.plan.score):
            raise UserError("The results hold no scores. Add a model to the plan, and run it.")
        scorers = [saved.scorer(entry) for entry in entries]
        if len({scorer.strongest for scorer in scorers}) > 1:
            ways = "; ".join(f"{s.name}: {s.direction.lower()}" for s in scorers)
            raise UserError(f"The scores run in different directions ({ways}). Name one model.")
        yield pl.any_horizontal(
            reaches(s.strongest, pl.col(s.column), q.min_score) for s in scorers
        )
    if q.max_frequency is not None:
        if not (columns := saved.plan.frequency_columns):
            raise UserError("The results hold no frequency. Annotate with a field AF, and run.")
        yield ~above(q.max_frequency, columns, saved.table.collect_schema()).fill_null(False)


def _terms(given: str) -> list[str]:
    """A term, with or without `_variant`."""
    known = [term for group in TERMS.values() for term in group] + ["intergenic"]
    word = given.lower().replace(" ", "_")
    if found := [term for term in known if term.lower() in (word, f"{word}_variant")]:
        return found
    raise UserError(f"There is no consequence {given!r}. Choose from: {', '.join(known)}.")


def _refuse_unknown_names(saved: Saved, q: Query) -> None:
    """A misspelt name must not read as "no variant there"."""
    project = saved.project
    if q.region:
        _reference(project).regions([parse_region(q.region)])
    if q.gene:
        genes = pl.scan_parquet(project.root / GENES, glob=False)
        listed = genes.filter(is_listed(Only(genes=(q.gene,))))
        if not (project.root / GENES).exists() or listed.collect().is_empty():
            lookup.gene(project, q.gene)


def _reference(project: Project) -> Reference:
    """The one that the results were made on, while the working files last."""
    if (project.root / _REFERENCE).exists() and _REFERENCE in project.history.made:
        return Reference(vouched(project, _REFERENCE))
    return lookup.reference(project)
