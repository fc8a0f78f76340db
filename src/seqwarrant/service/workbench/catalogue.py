"""Models and resources, and which are installed."""

from seqwarrant.governance.project import Project
from seqwarrant.registry.cards import model_cards, resource_card, resource_names
from seqwarrant.registry.resources import lacking
from seqwarrant.registry.weights import is_installed
from seqwarrant.service.workbench.schemas import Card, Catalogue
from seqwarrant.spec.cards import VALIDATIONS, ModelCard
from seqwarrant.spec.resources import ResourceCard


def catalogue(_: Project) -> Catalogue:
    problems: list[str] = []
    models = [_model(card) for card in model_cards(problems)]
    resources = [_resource(resource_card(name)) for name in resource_names()]
    return Catalogue(models=models, resources=resources, problems=problems)


def _model(card: ModelCard) -> Card:
    installed = is_installed(card)
    return Card(
        name=card.name,
        title=card.title,
        version=card.version,
        use=", ".join(card.tasks),
        licence=card.licence.id,
        installed=installed,
        command=None if installed else f"seqwarrant models fetch {card.name}",
        facts=[
            ("Score", card.description),
            ("Threshold", "none" if card.threshold is None else f"{card.threshold:g}"),
            ("Context", f"{card.context:,}"),
            ("Validation", VALIDATIONS[card.validation]),
            *[("Hosted", "Variants leave this site")] * card.hosted,
        ],
        limits=list(card.limits),
    )


def _resource(card: ResourceCard) -> Card:
    installed = not lacking(card)
    return Card(
        name=card.name,
        title=card.title,
        version=card.release,
        use=card.use,
        licence=card.licence.id,
        installed=installed,
        command=None if installed else f"seqwarrant resources fetch {card.name}",
        facts=[("Size", card.size), ("Citation", card.citation)],
        limits=list(card.limits),
    )
