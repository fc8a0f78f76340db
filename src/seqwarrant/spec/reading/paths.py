"""Paths as people write them."""

import os
import re
from pathlib import Path

from seqwarrant.spec.errors import UserError
from seqwarrant.storage.locations import resource_folder


def named_resource(text: str) -> str | None:
    found = re.fullmatch(r"resource:([A-Za-z0-9][\w.-]*)", text)
    return found[1] if found else None


def typed_path(text: str) -> Path:
    """A path as a person writes it, with ~ for a home folder, or `resource:NAME` in its place."""
    if name := named_resource(text):
        return resource_folder() / name
    try:
        os.fsencode(text)
    except UnicodeEncodeError:
        raise UserError(f"{text!a} has a letter that the locale lacks. Set PYTHONUTF8=1.") from None
    # Path's own raises for an unknown user.
    return Path(os.path.expanduser(_with_slashes(text)))  # noqa: PTH111


def _with_slashes(text: str) -> str:
    return text if "/" in text else text.replace("\\", "/")  # As Windows writes it.


def tidied(text: str) -> str:
    """`data` for `./data/`. But `./~` is not `~`, so such a path stays as it is."""
    tidy = Path(_with_slashes(text)).as_posix().strip()
    return tidy if tidy and typed_path(tidy) == typed_path(text) else text
