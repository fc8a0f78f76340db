"""Saved results, drawn as one SVG file. Nothing here runs a model or a step."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.governance.project import Project
from seqwarrant.models.adapter import SCORED
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Score
from seqwarrant.views.drawings.comparison import comparison
from seqwarrant.views.drawings.embeddings import embeddings
from seqwarrant.views.drawings.loci import loci
from seqwarrant.views.drawings.panel import Panel, spelled
from seqwarrant.views.drawings.saturation import saturation
from seqwarrant.views.drawings.tracks import tracks
from seqwarrant.views.pages import write_page
from seqwarrant.views.results.query import is_variant
from seqwarrant.views.results.saved import Saved

Figure = Literal["tracks", "embeddings", "saturation", "comparison", "gwas"]


def draw(
    project: Project, figure: Figure, out: Path, model: str | None = None, of: str | None = None
) -> list[Panel]:
    """`of` is a variant, a saturated region's name, or a locus. With no `model`, every model's."""
    if out.suffix.lower() != ".svg":
        raise UserError(f"{out} does not end in .svg, and only SVG is drawn. Rename it.")
    saved = Saved(project)
    entries = [saved.score(model)] if model else list(saved.plan.score)
    panels = list(_FIGURES[figure](saved, entries, of))
    if not panels:
        how = "`embeddings: true` on a score" if figure == "embeddings" else _SECTIONS[figure]
        raise UserError(
            f"The results hold no {figure} figure{f' for {model}' if model else ''}. "
            f"Ask for it in the plan with {how}, approve that, and run it."
        )
    write_page(out, "panels.svg", panels=panels)
    return panels


def _tracks(saved: Saved, entries: list[Score], variant: str | None) -> list[Panel]:
    if not variant:
        raise UserError("Tracks are drawn for one variant. Give one, such as 'chr20:1000:A>G'.")
    rows, genes = saved.table.filter(is_variant(saved, variant)).collect(), saved.genes
    if rows.is_empty():
        raise UserError(f"No sample in the results carries {variant}, so it has no saved tracks.")
    panels = [
        Panel(spelled(raw), f"{raw['gene'] or 'no gene'} · {entry.name}", plots)
        for entry in entries
        if (files := saved.predictions(entry))
        for allele in rows.select(ALLELE).unique(maintain_order=True).iter_rows(named=True)
        for raw in pl.scan_parquet(files, glob=False).filter(**allele).collect().to_dicts()
        if (plots := list(tracks(raw, model_card(entry.model), genes)))
    ]
    if not panels:
        reasons = [_why_no_tracks(entry, rows) for entry in entries]
        reasons = reasons or ["The plan has no model. Add one under `score`."]
        raise UserError(" ".join([f"{variant} has no saved tracks.", *reasons]))
    return panels


def _why_no_tracks(entry: Score, rows: pl.DataFrame) -> str:
    statuses = rows[f"{entry.name}_status"].unique(maintain_order=True).to_list()
    if SCORED not in statuses:
        return f"{entry.name} did not score it ({', '.join(statuses)})."
    if entry.parameters.get("tracks") is False:
        return f"{entry.name} saves them only with `tracks: true` in the plan."
    return f"{entry.name} scored it, but gives no tracks."


def _embeddings(saved: Saved, entries: list[Score], _: str | None) -> Iterator[Panel]:
    for entry in entries:
        if entry.embeds:
            yield embeddings(entry.name, saved.predictions(entry), saved.table)


def _saturation(saved: Saved, entries: list[Score], name: str | None) -> Iterator[Panel]:
    names = [region.name for region in saved.plan.saturate]
    if name and names and name not in names:
        raise UserError(f"No saturated region is named {name!r}. Choose from: {', '.join(names)}.")
    for region in saved.plan.saturate:
        if name in (None, region.name) and (entry := saved.score(region.score)) in entries:
            scores = saved.analysis(f"saturation/{region.name}")
            yield saturation(region, saved.scorer(entry), scores, saved.genes)


def _comparison(saved: Saved, entries: list[Score], _: str | None) -> Iterator[Panel]:
    if saved.plan.compare:
        wanted = pl.any_horizontal(pl.col("first", "second").is_in([e.name for e in entries]))
        scorers = {entry.name: saved.scorer(entry) for entry in saved.plan.score}
        pairs = saved.analysis("comparison").filter(wanted)
        yield from comparison(pairs, saved.analysis("disagreements"), saved.table, scorers)


def _gwas(saved: Saved, entries: list[Score], locus: str | None) -> Iterator[Panel]:
    if not saved.plan.gwas:
        return
    table, genes = saved.analysis("gwas"), saved.genes
    if locus:
        names = table["locus"].unique(maintain_order=True)
        if (table := table.filter(locus=locus)).is_empty():
            raise UserError(f"No locus is named {locus!r}. The first are: {', '.join(names[:10])}.")
    for entry in entries:
        yield from loci(table, saved.scorer(entry), genes)


_FIGURES = {
    "tracks": _tracks,
    "embeddings": _embeddings,
    "saturation": _saturation,
    "comparison": _comparison,
    "gwas": _gwas,
}
_SECTIONS = {"saturation": "`saturate`", "comparison": "`compare`", "gwas": "`gwas`"}
