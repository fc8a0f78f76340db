"""Saved results, read only while they match the ledger. Each function runs in a worker."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from seqwarrant.governance.project import Project
from seqwarrant.service.workbench.schemas import Column, FigureChoice, Paging, Variants
from seqwarrant.views.pages import write_page
from seqwarrant.views.results.figures import draw
from seqwarrant.views.results.query import Order, Query, query
from seqwarrant.views.results.saved import Saved
from seqwarrant.views.twins.read import read_twin, twin_runs


def variants(project: Project, paging: Paging) -> Variants:
    wanted = Query.parse(paging.model_dump(include=set(Query.model_fields)), "the table")
    order = Order(paging.sort, paging.descending) if paging.sort else None
    found, saved = query(project, wanted, order, paging.offset), Saved(project)
    return Variants(
        total=found.total,
        offset=paging.offset,
        columns=[Column(**c) for c in saved.dictionary.to_dicts() if c["column"] in found.layers],
        rows=json.loads(found.rows.write_json()),  # It writes what is not finite as null.
        samples=saved.samples,
        scores=[entry.name for entry in saved.plan.score],
        caution=found.caution,
    )


def figures(project: Project) -> list[FigureChoice]:
    plan = Saved(project).plan
    return [
        *(FigureChoice(figure="embeddings", model=e.name) for e in plan.score if e.embeds),
        *(FigureChoice(figure="saturation", of=region.name) for region in plan.saturate),
        *[FigureChoice(figure="comparison")] * bool(plan.compare),
        *[FigureChoice(figure="gwas")] * bool(plan.gwas),
    ]


def figure(project: Project, choice: FigureChoice) -> bytes:
    with TemporaryDirectory() as scratch:
        draw(project, choice.figure, out := Path(scratch, "figure.svg"), choice.model, choice.of)
        return out.read_bytes()


def twins(project: Project) -> list[str]:
    return sorted(twin_runs(project))


def twin_page(project: Project, sample: str) -> bytes:
    """The saved page lacks the flags and changes that later runs brought."""
    with TemporaryDirectory() as scratch:
        write_page(out := Path(scratch, "twin.html"), "twin.html", twin=read_twin(project, sample))
        return out.read_bytes()
