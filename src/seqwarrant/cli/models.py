"""`seqwarrant models`: the model registry."""

from pathlib import Path
from typing import Annotated

import typer

from seqwarrant.cli.output import Json, print_json, print_table

models = typer.Typer(help="List, describe and fetch models.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="A name from `models list`.")]


@models.command("list")
def list_(json: Json = False) -> None:
    """List the models, and which are installed."""
    from seqwarrant.registry.cards import model_cards
    from seqwarrant.registry.weights import is_installed

    cards = [(card, is_installed(card)) for card in model_cards()]
    if json:
        print_json([card.plain() | {"installed": ready} for card, ready in cards])
        return
    print_table(
        ["model", "version", "task", "licence", "installed", "checked"],
        [
            [
                c.name,
                c.version,
                ", ".join(c.tasks),
                c.licence.id,
                "yes" if ready else "no",
                c.checked,
            ]
            for c, ready in cards
        ],
    )


@models.command()
def show(name: Name, json: Json = False) -> None:
    """Show a model's card: its score, parameters, licence and limits."""
    from seqwarrant.registry.cards import model_card
    from seqwarrant.registry.weights import installed, is_installed

    card = model_card(name)
    if json:
        ready = is_installed(card)
        print_json(card.plain() | {"installed": ready, "defaults": card.resolve({}, name)})
        return
    terms = ", non-commercial use only" if card.licence.non_commercial else ""
    print_table(
        None,
        [
            ("Model", f"{card.title} {card.version} ({', '.join(card.tasks)})"),
            ("Score", card.description),
            ("Threshold", "none" if card.threshold is None else card.threshold),
            *(
                ("Parameter", f"{key} (default {parameter.default}): {parameter.description}")
                for key, parameter in card.parameters.items()
            ),
            ("Licence", f"{card.licence.id}{terms}: {card.licence.url}"),
            ("Weights", installed(card) if is_installed(card) else "not installed"),
            ("Checked", card.checked),
            *(("Limit", limit) for limit in card.limits),
            ("Cite", card.citation),
        ],
    )


@models.command()
def fetch(
    name: Name,
    accept_licence: Annotated[
        bool,
        typer.Option(
            "--accept-licence", "--accept-license", help="Accept a non-commercial licence."
        ),
    ] = False,
    source: Annotated[
        Path | None,
        typer.Option("--from", help="The maker's wheel, for a machine with no network."),
    ] = None,
    json: Json = False,
) -> None:
    """Download a model's weights, check their digest, and install them in SEQWARRANT_HOME."""
    from seqwarrant.registry import weights
    from seqwarrant.registry.cards import model_card

    card = model_card(name)
    folder = weights.fetch(card, accept_licence, source)
    if json:
        print_json({"ok": True, "model": name, "licence": card.licence.id, "weights": folder})
    else:
        print(f"{card.title} {card.version} ({card.licence.id}) is installed in {folder}")
