"""Tools' cards: those that ship, and a site's own file of them."""

import functools
import os
import shutil
from pathlib import Path

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.files import decode, read_bytes
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.reading.yaml_text import MAX_YAML_BYTES, parse_yaml
from seqwarrant.spec.tools import ToolCard, ToolsFile
from seqwarrant.storage.locations import BUNDLED


def tool_cards(extra_file: Path | None = None) -> dict[str, ToolCard]:
    """By `tool_id`. A site's card takes the place of a shipped one of that name."""
    files = [*sorted((BUNDLED / "registry" / "tools").glob("*.yaml")), *filter(None, [extra_file])]
    return {card.tool_id: card for path in files for card in tools_file(path).tools}


def tools_file(path: Path) -> ToolsFile:
    """With its paths made absolute."""
    return _parsed(read_bytes(path, MAX_YAML_BYTES), path.absolute())


@functools.lru_cache(maxsize=64)
def _parsed(content: bytes, path: Path) -> ToolsFile:
    data = parse_yaml(decode(content), str(path))
    if isinstance(data, list) or (isinstance(data, dict) and "tool_id" in data):
        data = {"tools": data if isinstance(data, list) else [data]}
    file = ToolsFile.parse(data, str(path))
    names = [card.tool_id for card in file.tools]
    if twice := [name for name in names if names.count(name) > 1]:
        raise UserError(f"{path}: the tool_id {twice[0]} is used twice. Give each card its own.")
    return ToolsFile(
        tools=tuple(card.model_copy(update={"folder": path.parent}) for card in file.tools),
        fixed={
            key: {name: str(path.parent / typed_path(text)) for name, text in named.items()}
            for key, named in file.fixed.items()
        },
    )


def program(card: ToolCard, name: str) -> Path | None:
    """On PATH or, with a slash in its name, from the card's folder."""
    if "/" not in name:
        found = shutil.which(name)
        return Path(found).absolute() if found else None
    path = (card.folder or Path()) / name
    return path if os.access(path, os.R_OK) and path.is_file() else None
