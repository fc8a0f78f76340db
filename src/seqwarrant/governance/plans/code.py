"""Digests of the code: all of it for a warrant, and one step's share for a job's key."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from seqwarrant.spec.cards import ModelCard
from seqwarrant.storage import digests
from seqwarrant.storage.locations import BUNDLED, PACKAGE

# Where Snakemake looks for a project's own Snakefile.
SNAKEFILES = ("Snakefile", "snakefile", "workflow/Snakefile", "workflow/snakefile")


def _files(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.is_file() and not path.name.startswith("."):
            yield path
        elif path.is_dir() and path.name not in ("__pycache__", "bundled"):
            yield from _files(path)


def workflow_files(project: Path) -> dict[str, Path]:
    """Rules, environments, cards and code, under names that do not depend on where they lie."""
    folders = [PACKAGE, *(BUNDLED / name for name in ("workflow", "rules", "envs", "registry"))]
    files = {
        path.relative_to(folder.parent).as_posix(): path
        for folder in folders
        for path in _files(folder)
    }
    return files | {f"project/{n}": project / n for n in SNAKEFILES if (project / n).is_file()}


def workflow_digests(project: Path, digest: digests.Digests) -> dict[str, str]:
    return {name: digest(path) for name, path in workflow_files(project).items()}


@cache
def _source(module: str) -> Path | None:
    package, *parts = module.split(".")
    stem = PACKAGE.joinpath(*parts)
    found = [path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()]
    # The package's own file holds only the version, which changes no result.
    return found[0] if found and parts and package == "seqwarrant" else None


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """At any depth. `ast.walk` would visit every expression too, and take five times as long."""
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for inner in getattr(node, block, ()):
            yield inner
            yield from _statements(inner)


@cache
def _imports(source: Path) -> set[Path]:
    names = []
    for node in _statements(ast.parse(source.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return set(filter(None, map(_source, names)))


@cache
def module_digest(module: str) -> str:
    """Of a module and all of ours that it imports, so an upgrade reruns only what it touched."""
    if not (source := _source(module)):
        raise ModuleNotFoundError(module)
    return _reach_digest({source})


def adapter_digest(card: ModelCard) -> str:
    """Of our code that it stands on. A site's own file is bound with its folder."""
    if card.folder and card.adapter.endswith(".py"):
        return _reach_digest(_imports(card.folder / card.adapter))
    return module_digest(card.adapter)


def _reach_digest(pending: set[Path]) -> str:
    reached: set[Path] = set()
    while pending:
        reached |= pending
        pending = set().union(*map(_imports, pending)) - reached
    return digests.of_value(
        {p.relative_to(PACKAGE).as_posix(): digests.of_file(p) for p in reached}
    )
