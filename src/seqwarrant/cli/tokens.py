"""`seqwarrant tokens`: who may use the service."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seqwarrant.cli.output import Json, print_json, print_table
from seqwarrant.spec.errors import UserError

if TYPE_CHECKING:
    from seqwarrant.service.state.tokens import TokenStore

tokens = typer.Typer(help="Add, list and revoke the service's tokens.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The person or program. Runs belong to this name.")]


class Role(StrEnum):
    VIEWER = "viewer"
    SUBMITTER = "submitter"
    AUDITOR = "auditor"


def _store() -> "TokenStore":
    from seqwarrant.governance.project import Project
    from seqwarrant.service.state.tokens import TokenStore
    from seqwarrant.service.tools.project import SERVICE

    folder = Project(Path.cwd()).root / SERVICE
    if not folder.is_dir():
        raise UserError("This project has no service yet. Start `seqwarrant serve` once.")
    return TokenStore(Project(folder))


@tokens.command()
def add(
    name: Name,
    role: Annotated[Role, typer.Option(help="Only a submitter changes anything.")] = Role.SUBMITTER,
    as_json: Json = False,
) -> None:
    """Make a token and print it. Only its hash is kept."""
    if not (name.isprintable() and name == name.strip() and 0 < len(name) <= 100):
        raise UserError(f"{name!r} is not a name. Use 1 to 100 printable characters.")
    token = _store().add(name, role.value)
    if as_json:
        print_json({"name": name, "role": role.value, "token": token})
    else:
        print(token)


@tokens.command("list")
def list_(as_json: Json = False) -> None:
    """List who holds a token."""
    from datetime import UTC, datetime

    header = ["name", "role", "created"]
    rows = [
        (token.name, token.role, datetime.fromtimestamp(int(token.created), UTC).isoformat())
        for token in _store().all()
    ]
    if as_json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        print_table(header, rows)


@tokens.command()
def revoke(name: Name, as_json: Json = False) -> None:
    """End every token of one name, at once. Its runs and uploads stay."""
    if not (count := _store().revoke(name)):
        raise UserError(f"{name!r} holds no token. `seqwarrant tokens list` shows who does.")
    if as_json:
        print_json({"name": name, "revoked": count})
    else:
        print(f"Tokens revoked for {name}: {count}.")
