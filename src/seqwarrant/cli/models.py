"""`seqwarrant models`: the model registry."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from seqwarrant.cli.fetching import AcceptLicence, From, file_rows, licence_row
from seqwarrant.cli.output import Json, print_json, print_table

if TYPE_CHECKING:
    from seqwarrant.spec.cards import ModelCard

models = typer.Typer(help="List, describe and fetch models.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="A name from `models list`.")]


@models.command("list")
def list_(json: Json = False) -> None:
    """List the models, which are installed, and how far each has been checked."""
    from seqwarrant.registry.cards import model_cards
    from seqwarrant.registry.weights import is_installed

    problems: list[str] = []
    cards = [(card, is_installed(card)) for card in model_cards(problems)]
    for problem in problems:
        print(f"Left out: {problem}", file=sys.stderr)
    if json:
        print_json([card.plain() | {"installed": ready} for card, ready in cards])
        return
    print_table(
        ["model", "version", "task", "licence", "installed", "validation", "context", "tissues"],
        [
            [
                c.name,
                c.version,
                ", ".join(c.tasks),
                c.licence.id,
                "yes" if ready else "no",
                c.validation,
                f"{c.context:,}",
                len(c.tissues) or "",
            ]
            for c, ready in cards
        ],
    )


@models.command()
def show(name: Name, json: Json = False) -> None:
    """Show a model's card: its score, parameters, licence and limits."""
    from seqwarrant.registry.cards import model_card
    from seqwarrant.registry.weights import is_installed, receipt

    card = model_card(name)
    if not json:
        print_table(None, [*_offer(card), *_needs(card), *_trust(card)])
        return
    defaults = card.model_copy(update={"tissue_required": False}).resolve({}, name)
    fetched = first.plain() if (first := receipt(card)) else None
    print_json(
        card.plain() | {"installed": is_installed(card), "defaults": defaults, "fetched": fetched}
    )


def _offer(card: "ModelCard") -> Iterator[tuple[str, object]]:
    yield "Model", f"{card.title} {card.version} ({', '.join(card.tasks)})"
    if card.folder:
        yield "Added by this site", card.folder
    yield "Score", card.description
    yield "Strongest", card.strongest
    yield "Threshold", "none" if card.threshold is None else card.threshold
    yield "Variants", ", ".join(card.variant_classes)
    yield "Outputs", ", ".join(card.outputs)
    yield "Context", f"{card.context:,} {'residues' if 'protein' in card.inputs else 'bases'}"
    tissues = ", ".join(card.tissues) or "none told apart"
    yield "Tissues", tissues + " (the parameter tissue must name one)" * card.tissue_required
    for key, parameter in card.parameters.items():
        yield "Parameter", f"{key} (default {parameter.default}): {parameter.description}"


def _needs(card: "ModelCard") -> Iterator[tuple[str, object]]:
    from seqwarrant.registry.cards import environment_file
    from seqwarrant.registry.weights import installed, is_installed, receipt

    yield licence_row(card.licence)
    yield "Environment", environment_file(card)
    yield "GPU", card.resources.gpu
    if card.hosted:
        yield "Hosted", "variants leave the site"
    yield from (("Variable", variable) for variable in card.variables)
    if not card.weights:
        return
    yield "Weights", installed(card) if is_installed(card) else "not installed"
    first = receipt(card)
    if revision := card.weights.revision or (first and first.revision):
        yield "Revision", revision
    yield from file_rows(card.weights.files, first)


def _trust(card: "ModelCard") -> Iterator[tuple[str, object]]:
    from seqwarrant.spec.cards import VALIDATIONS

    yield "Validation", VALIDATIONS[card.validation]
    yield "Checked", card.checked
    yield from (("Limit", limit) for limit in card.limits)
    yield from (("Not for", use) for use in card.unsupported)
    yield "Cite", card.citation


@models.command()
def fetch(
    name: Name,
    accept_licence: AcceptLicence = False,
    source: From = None,
    revision: Annotated[
        str | None, typer.Option(help="The hub's commit, where the card pins none.")
    ] = None,
    json: Json = False,
) -> None:
    """Download a model's weights, check their digests, and install them in SEQWARRANT_HOME."""
    from seqwarrant.registry import weights
    from seqwarrant.registry.cards import model_card

    card = model_card(name)
    folder = weights.fetch(card, accept_licence, source, revision)
    if json:
        print_json({"ok": True, "model": name, "licence": card.licence.id, "weights": folder})
    else:
        state = f"is installed in {folder}" if folder else "has no weights to fetch"
        print(f"{card.title} {card.version} ({card.licence.id}) {state}")
