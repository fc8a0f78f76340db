from pathlib import Path
from typing import Annotated

from typer import Option

from seqwarrant.cli.output import Json, print_json


def revoke(
    key: Annotated[Path | None, Option(help="Sign the revocation with this key.")] = None,
    # Stopping asks no question, but a script may pass --yes to every signing command.
    yes: Annotated[bool, Option("--yes", hidden=True)] = False,
    as_json: Json = False,
) -> None:
    """Withdraw the warrant. Jobs that are running finish, and no other starts."""
    from seqwarrant.governance.project import Project
    from seqwarrant.governance.signing import approval

    warrant = approval.revoke(Project(), key)
    if as_json:
        print_json({"ok": True, "warrant": warrant})
    else:
        print(f"Warrant {warrant[:16]} is revoked. No job starts until a new one is signed.")
