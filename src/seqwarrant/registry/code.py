"""The code that a card names: a module, or a .py file in a site's folder."""

import functools
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.errors import UserError
from seqwarrant.storage.digests import of_bytes


def named_by(card: ModelCard, module: str, name: str) -> Any:
    if card.folder is None:
        return getattr(import_module(module), name)
    path = card.folder / module
    try:
        # Any other module's code would be outside the warrant.
        ours = module.startswith("seqwarrant.")
        return getattr(import_module(module) if ours else _run(path, path.read_bytes()), name)
    except Exception as error:
        raise UserError(
            f"{path} gave no {name} ({type(error).__name__}: {error}). The card must name a .py "
            "file beside it that defines one, and that imports heavy libraries only in `load`."
        ) from None


@functools.cache
def _run(path: Path, source: bytes) -> ModuleType:
    """Not by `import`, which would write bytecode into a folder that warrants bind."""
    module = ModuleType(f"seqwarrant_site_{of_bytes(source)[:12]}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    exec(compile(source, path, "exec"), module.__dict__)
    return module
