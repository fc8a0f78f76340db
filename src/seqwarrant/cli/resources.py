"""`seqwarrant resources`: genomes, gene models, databases and images."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from seqwarrant.cli.fetching import AcceptLicence, From, file_rows, licence_row
from seqwarrant.cli.output import Json, print_json, print_table

if TYPE_CHECKING:
    from seqwarrant.spec.resources import ResourceCard

resources = typer.Typer(
    help="List, describe and fetch genomes, databases and images.", no_args_is_help=True
)

Name = Annotated[str, typer.Argument(help="A name from `resources list`.")]
_ADDRESS = {True: "confirmed", False: "unconfirmed"}


def _state(card: "ResourceCard") -> dict[str, Any]:
    from seqwarrant.registry.resources import install, lacking

    ready, first = not lacking(card), install(card).receipt
    return {
        "installed": ready,
        "path": install(card).place if ready else None,
        "fetched": first and first.plain(),
        "left_out": [name for name in card.optional if first and name not in first.files],
    }


@resources.command("list")
def list_(json: Json = False) -> None:
    """List the resources, which are installed, and whose addresses are confirmed."""
    from seqwarrant.registry.cards import resource_card, resource_names

    cards = [(card, _state(card)) for card in map(resource_card, resource_names())]
    if json:
        print_json([card.plain() | state for card, state in cards])
        return
    print_table(
        ["resource", "for", "installed", "address", "size"],
        [
            [c.name, c.use, "yes" if state["installed"] else "no", _ADDRESS[c.confirmed], c.size]
            for c, state in cards
        ],
    )


@resources.command()
def show(name: Name, json: Json = False) -> None:
    """Show a resource's card: its release, addresses, files, licence and limits."""
    from seqwarrant.registry.cards import resource_card
    from seqwarrant.registry.resources import install

    card = resource_card(name)
    state, first = _state(card), install(card).receipt
    if json:
        print_json(card.plain() | state)
        return
    source = card.source
    addresses = filter(None, (source.url, *source.folders.values(), *source.elsewhere.values()))
    print_table(
        None,
        [
            ("Resource", f"{card.title} {first.revision if first else card.release or '(latest)'}"),
            ("In a plan", f"{card.use}: resource:{card.name}"),
            *[("Fields", ", ".join(card.fields))] * bool(card.fields),
            ("Installed", state["path"] or "no"),
            ("Size", card.size),
            licence_row(card.licence),
            *(("Address", f"{url} ({_ADDRESS[card.confirmed]})") for url in addresses),
            *file_rows(source.files, first),
            *(("Left out", file) for file in state["left_out"]),
            *(("Limit", limit) for limit in card.limits),
            ("Cite", card.citation),
        ],
    )


@resources.command()
def fetch(
    name: Name, accept_licence: AcceptLicence = False, source: From = None, json: Json = False
) -> None:
    """Download a resource, check it, and install it in SEQWARRANT_HOME. Run it again to resume."""
    from seqwarrant.registry import fetching
    from seqwarrant.registry.cards import resource_card

    card = resource_card(name)
    path = fetching.fetch(card, accept_licence, source, lambda news: print(news, file=sys.stderr))
    state = _state(card)
    if json:
        print_json({"ok": True, "resource": name, "licence": card.licence.id} | state)
        return
    print(f"{card.title} ({card.licence.id}) is installed at {path}")
    if state["left_out"]:
        print(f"Left out, since the copy lacked them: {', '.join(state['left_out'])}")
    print(f"In a plan, set {card.use} to resource:{name}")
