"""Drawing saved results, which never computes.

Each is `variants`: whether there is a figure tells what a sample carries, and its rows are scores.
"""

from typing import Any

from pydantic import Field

from seqwarrant.spec.documents import Frozen
from seqwarrant.views.results.figures import Figure, draw
from seqwarrant_agent.actions.cards import Context, action
from seqwarrant_agent.actions.results import unreadable_name
from seqwarrant_agent.actions.running import VIEWS, File
from seqwarrant_agent.privacy.aliases import as_data


class OfModel(Frozen):
    model: str | None = Field(None, description="One of the plan's scores. Default: all")


class Track(OfModel):
    variant: str


class Saturated(OfModel):
    name: str | None = Field(None, description="A region's name under `saturate`. Default: all")


class Locus(OfModel):
    locus: str | None = Field(None, description="A lead. Default: the ten strongest loci")


class Part(Frozen):
    title: str
    note: str
    strongest: list[dict[str, Any]]


class Drawn(File):
    parts: list[Part]


@action("variants")
def plot_track(context: Context, track: Track) -> Drawn:
    """Draw a variant's saved reference and alternate predictions, for the person to open."""
    return _drawn(context, "tracks", track, track.variant)


@action("variants")
def plot_embeddings(context: Context, wanted: OfModel) -> Drawn:
    """Draw the saved embeddings on two principal components, coloured by consequence."""
    return _drawn(context, "embeddings", wanted)


@action("variants")
def plot_saturation(context: Context, region: Saturated) -> Drawn:
    """Draw a saved saturation map, and give its strongest substitutions."""
    return _drawn(context, "saturation", region, region.name)


@action("variants")
def rank_loci(context: Context, wanted: Locus) -> Drawn:
    """Give and draw the saved GWAS loci, each with its strongest variants."""
    return _drawn(context, "gwas", wanted, wanted.locus)


def _drawn(context: Context, figure: Figure, asked: OfModel, of: str | None = None) -> Drawn:
    path = VIEWS / f"{figure}-{unreadable_name(context, asked)}.svg"
    panels = draw(context.project, figure, context.project.root / path, asked.model, of)
    # A locus's title comes from the person's file.
    parts = [Part(title=as_data(p.title), note=p.note, strongest=list(p.rows)) for p in panels]
    return Drawn(path=str(path), parts=parts)
