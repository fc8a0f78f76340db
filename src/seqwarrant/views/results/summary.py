"""results/summary.html, and its sections as pages for `snakemake --report`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.models.adapter import reaches, strength
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.identity import Identity
from seqwarrant.spec.layout import Scorer
from seqwarrant.spec.literature import Literature
from seqwarrant.spec.pgx import Pharmacogenomics
from seqwarrant.spec.plan import Plan, Score, Source
from seqwarrant.spec.reading.files import read_json
from seqwarrant.spec.warrant import Warrant
from seqwarrant.steps.annotation.frequency import highest
from seqwarrant.steps.cohort.counts import Counts
from seqwarrant.views.drawings.comparison import comparison
from seqwarrant.views.drawings.embeddings import embeddings
from seqwarrant.views.drawings.loci import loci
from seqwarrant.views.drawings.panel import Panel
from seqwarrant.views.drawings.plots import Plot
from seqwarrant.views.drawings.saturation import saturation
from seqwarrant.views.drawings.scores import scatter, score_by_frequency, score_histogram
from seqwarrant.views.drawings.tracks import tracks
from seqwarrant.views.pages import write_page
from seqwarrant.views.record.plan import describe, signers
from seqwarrant.views.results import tallies
from seqwarrant.views.words import pilot_caution

TOP_ROWS = 50
EXAMPLES = 5
PGX_SAMPLES = 20
SAMPLES_WORTH_A_PLOT = 8

Example = tuple[dict[str, Any], list[Plot]]


class _Model(NamedTuple):
    name: str
    card: ModelCard
    scorer: Scorer
    hot: list[bool]  # For each of the top rows, whether it reaches the threshold.
    scored: int
    reaching: int
    unscored: list[tuple[str, int]]
    plots: list[Plot]
    examples: list[Example]


class _Source(NamedTuple):
    name: str
    alleles: int
    fields: dict[str, int]


def summary(
    *,
    variants: Path,
    dictionary: Path,
    counts: list[Path],
    warrant: Path,
    out: Path,
    predictions: list[Path] = [],  # noqa: B006
    genes: Path | None = None,
    identity: Path | None = None,
    analyses: list[Path] = [],  # noqa: B006
    pgx: list[Path] = [],  # noqa: B006
    literature: Path | None = None,
    sections: list[Path] = [],  # noqa: B006
) -> None:
    """Each of `predictions` lies in a folder named after its score. `analyses` are the tables
    of the plan's `saturate`, `compare` and `gwas`.

    Each of `sections` is written as a page of its own, from the template of the same name.
    """
    signed = Warrant.parse(read_json(warrant), str(warrant))
    plan = Plan.parse(signed.covers.plan, str(warrant))
    table = pl.scan_parquet(variants, glob=False)
    samples = [Counts.parse(read_json(path), str(path)) for path in counts]
    left_out = sum((Counter(sample.left_out) for sample in samples), Counter[str]())
    columns = pl.read_csv(dictionary, separator="\t", infer_schema=False, glob=False)
    frequencies = plan.frequency_columns
    exons = pl.read_parquet(genes, glob=False) if genes else None
    raw = {e.name: [p for p in predictions if p.parent.name == e.name] for e in plan.score}
    models = [_model(table, plan, entry, raw[entry.name], exons) for entry in plan.score]
    scorers = {model.name: model.scorer for model in models}
    values = {
        "warrant": signed,
        "signers": signers(signed),
        "described": describe(signed.covers),
        "plan": plan,
        "frequencies": frequencies,
        "columns": {entry["column"]: entry for entry in columns.iter_rows(named=True)},
        "samples": samples,
        "pilot": pilot_caution(len(samples), len(signed.covers.samples)),
        "identity": identity and Identity.parse(read_json(identity), str(identity)),
        "sample_plots": _sample_plots(samples),
        "left_out": dict(left_out.most_common()),
        "rows": table.select(pl.len()).collect().item(),
        "top": table.head(TOP_ROWS).collect().to_dicts(),
        "distinct": tallies.alleles(table),
        "genic": tallies.alleles(table, pl.col("gene_id").is_not_null()),
        "flagged": tallies.alleles(table, pl.col("flagged")),
        "consequences": tallies.consequences(table),
        "sources": [_source(table, source) for source in plan.annotate],
        "models": models,
        "literature": literature and Literature.read(literature),
        "pgx": [Pharmacogenomics.parse(read_json(p), str(p)) for p in pgx[:PGX_SAMPLES]],
        "panels": {
            "literature": bool(literature),
            "pgx": bool(pgx),
            "embeddings": [embeddings(e.name, raw[e.name], table) for e in plan.score if e.embeds],
            **_analyses(plan, scorers, analyses, table, exons),
        },
    }
    write_page(out, "summary.html", **values)
    for page in sections:
        write_page(page, "section.html", section=page.stem, **values)


def _analyses(
    plan: Plan,
    scorers: Mapping[str, Scorer],
    files: Sequence[Path],
    table: pl.LazyFrame,
    genes: pl.DataFrame | None,
) -> dict[str, list[Panel]]:
    def read(name: str) -> pl.DataFrame:
        (path,) = (p for p in files if p.match(f"scores/{name}.parquet"))
        return pl.read_parquet(path, glob=False)

    maps = [
        saturation(s, scorers[s.score], read(f"saturation/{s.name}"), genes) for s in plan.saturate
    ]
    compared: list[Panel] = []
    if plan.compare:
        compared += comparison(read("comparison"), read("disagreements"), table, scorers)
    return {
        "saturation": maps,
        "comparison": compared,
        "gwas": [p for name in plan.gwas_scores for p in loci(read("gwas"), scorers[name], genes)],
    }


def _sample_plots(samples: Sequence[Counts]) -> list[Plot]:
    """The two ratios in which a contaminated or badly called sample stands out from a cohort."""
    ratios = {
        "Ti/Tv": {
            s.sample: (s.carried, s.transitions / s.transversions)
            for s in samples
            if s.transversions
        },
        "heterozygous / homozygous": {
            s.sample: (s.carried, s.heterozygous / s.homozygous) for s in samples if s.homozygous
        },
    }
    return [
        scatter(f"Each sample's {name}", "alleles carried", name, points)
        for name, points in ratios.items()
        if len(points) >= SAMPLES_WORTH_A_PLOT
    ]


def _source(table: pl.LazyFrame, source: Source) -> _Source:
    fields = {
        field: tallies.with_a_value(table, [column])
        for field, column in zip(source.fields, source.columns, strict=True)
    }
    return _Source(source.name, tallies.with_a_value(table, source.columns), fields)


def _model(
    table: pl.LazyFrame, plan: Plan, entry: Score, raw: list[Path], genes: pl.DataFrame | None
) -> _Model:
    name, card, frequencies = entry.name, model_card(entry.model), plan.frequency_columns
    scorer = Scorer.of(name, card, plan.rank)
    hot = reaches(scorer.strongest, pl.col("score"), scorer.threshold)
    top = table.head(TOP_ROWS).select(score=scorer.column).collect()
    scored = tallies.scored(table, scorer, highest(frequencies, table.collect_schema()))
    plots = []
    if len(scored):
        plots.append(score_histogram(scorer, scored))
        if frequencies:
            plots.append(score_by_frequency(scorer, scored))
    return _Model(
        name=name,
        card=card,
        scorer=scorer,
        hot=top.select(hot).to_series().to_list(),
        scored=len(scored),
        reaching=scored.select(hot.sum()).item(),
        unscored=tallies.unscored(table, name, scored),
        plots=plots,
        examples=list(_examples(table, scorer, raw, genes)) if raw else [],
    )


def _examples(
    table: pl.LazyFrame, scorer: Scorer, raw: list[Path], genes: pl.DataFrame | None
) -> Iterator[Example]:
    """The saved predictions behind the strongest scores: the gene's, else the whole allele's."""
    scores = table.select("rank", *ALLELE, "gene_id", "gene", score=scorer.column).drop_nulls(
        "score"
    )
    card = model_card(scorer.model)
    order = [strength(scorer.strongest, pl.col("score")), -pl.col("rank")]
    highest = scores.top_k(EXAMPLES, by=order).collect(engine="streaming")
    for row in highest.sort(order, descending=True).iter_rows(named=True):
        saved = pl.scan_parquet(raw, glob=False).filter(**{key: row[key] for key in ALLELE})
        found = saved.collect(engine="streaming")
        own = found.filter(pl.col("gene_id").eq_missing(row["gene_id"]))
        strands = own if len(own) else found.filter(pl.col("gene_id").is_null())
        if row["gene_id"] is None and strands.is_empty():  # It was scored for genes nearby.
            strands = found.head(1)
        if plots := [plot for strand in strands.to_dicts() for plot in tracks(strand, card, genes)]:
            yield row, plots
