"""Each sample's best-ranked variants, from tables that may hold millions of rows."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.spec.plan import Plan
from seqwarrant.spec.twin import Genotype, Prediction, Variant

TOP = 25
_PAGE_ROWS, _PAGE_CARRIERS = 100_000, 5_000_000
_GENE = ("gene", "transcript", "consequence", "impact", "protein_change")


def top_variants(
    variants: pl.LazyFrame, genotypes: pl.LazyFrame, samples: Collection[str], plan: Plan
) -> Mapping[str, list[Variant]]:
    """For the samples that carry an allele."""
    ranks = _best_ranks(variants, samples)
    rows = variants.filter(pl.col("rank").is_in(ranks["rank"].unique().implode())).drop("carriers")
    chosen = ranks.join(rows.collect(engine="streaming"), "rank")
    near = genotypes.filter(pl.col("pos").is_in(chosen["pos"].unique().implode()))
    joined = near.join(chosen.lazy(), [*ALLELE, "sample"]).collect(engine="streaming")
    found = defaultdict(list)
    for row in joined.sort("rank").iter_rows(named=True):
        found[row["sample"]].append(_variant(row, plan))
    return found


def _best_ranks(variants: pl.LazyFrame, samples: Collection[str]) -> pl.DataFrame:
    """Reads the table from its top, and only as far as some sample still needs."""
    best = pl.DataFrame(schema={"rank": pl.Int32, "sample": pl.String})
    pending, done, rows = list(samples), 0, variants.select(pl.len()).collect().item()
    while pending and done < rows:
        size = min(_PAGE_ROWS, _PAGE_CARRIERS // len(pending))
        page = (
            variants.slice(done, size)
            .select("rank", sample="carriers")
            .filter(pl.col("sample").str.contains_any(pending))
            .with_columns(pl.col("sample").str.split(","))
            .explode("sample")
            .filter(pl.col("sample").is_in(pending))
        )
        best = pl.concat([best.lazy(), page]).group_by("sample").head(TOP).collect()
        best = best.select("rank", "sample")
        full = set(best.group_by("sample").len().filter(len=TOP)["sample"])
        pending, done = [name for name in pending if name not in full], done + size
    return best


def _as_json(value: Any) -> Any:
    """A VCF may say inf or nan, and JSON has no such number."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _variant(row: dict[str, Any], plan: Plan) -> Variant:
    return Variant(
        **{key: row[key] for key in ("rank", "flagged", *ALLELE, *_GENE)},
        genotype=Genotype(**{key: row[key] for key in Genotype.model_fields}),
        annotations={column: _as_json(row[column]) for column in plan.source_columns},
        scores={
            entry.name: Prediction(
                score=row[f"{entry.name}_score"], status=row[f"{entry.name}_status"]
            )
            for entry in plan.score
        },
    )
