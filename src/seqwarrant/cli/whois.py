from typing import Annotated

from typer import Argument

from seqwarrant.cli.output import Json, print_json, print_table
from seqwarrant.spec.errors import UserError


def whois(
    name: Annotated[str, Argument(help="A pseudonym, or a sample's or subject's own code.")],
    as_json: Json = False,
) -> None:
    """Look up a pseudonym. It needs the project's private/ folder."""
    from seqwarrant.governance.privacy.pseudonyms import FOLDER, Pseudonyms
    from seqwarrant.governance.project import Project

    if not (entries := Pseudonyms(Project()).look_up(name)):
        raise UserError(
            f"{FOLDER} has no entry for {name!r}. Check the spelling, and work in the project "
            "itself, as the person who holds it: an export has no map."
        )
    if as_json:
        print_json({"ok": True, "entries": [entry.plain() for entry in entries]})
    else:
        rows = ([e.pseudonym, e.kind, e.identifier, e.days_earlier] for e in entries)
        print_table(["pseudonym", "kind", "identifier", "days earlier"], rows)
