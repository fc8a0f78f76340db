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
    if "/" not in text:
        text = text.replace("\\", "/")  # As Windows writes it.
    return Path(os.path.expanduser(text))  # noqa: PTH111  (Path's raises for an unknown user.)
