"""A variant's saved reference and alternate tracks, as one SVG file."""

from pathlib import Path

import polars as pl

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.governance.project import Project
from seqwarrant.spec.errors import UserError
from seqwarrant.views import figures
from seqwarrant.views.pages import write_page
from seqwarrant.views.query import is_variant
from seqwarrant.views.saved import Saved


def draw(project: Project, variant: str, model: str | None, out: Path) -> Path:
    """A row of plots for each model, allele, gene and strand. With no `model`, every model's."""
    if out.suffix.lower() != ".svg":
        raise UserError(f"{out} does not end in .svg, and only SVG is drawn. Rename it.")
    saved = Saved(project)
    rows = saved.table.filter(is_variant(saved, variant)).collect()
    if rows.is_empty():
        raise UserError(f"No sample in the results carries {variant}, so it has no saved tracks.")
    entries = [saved.score(model)] if model else saved.plan.score
    panels = [
        (entry.name, prediction, plots)
        for entry in entries
        if (files := saved.predictions(entry))
        for allele in rows.select(ALLELE).unique(maintain_order=True).iter_rows(named=True)
        for prediction in pl.scan_parquet(files, glob=False).filter(**allele).collect().to_dicts()
        if (plots := list(figures.tracks(prediction)))
    ]
    if not panels:
        reasons = [f"{e.name}: {rows[f'{e.name}_status'][0]}" for e in entries] or ["no model ran"]
        raise UserError(f"{variant} has no saved tracks ({'; '.join(reasons)}).")
    write_page(out, "tracks.svg", panels=panels)
    return out
