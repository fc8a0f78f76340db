"""The folders that seqwarrant ships with, and those that it fills."""

import atexit
import functools
import os
import shutil
import tempfile
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds workflow/, rules/, envs/, registry/ and config/; a checkout has them at its top.
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
_PROJECT_CACHE = Path("work/cache/seqwarrant")


def home() -> Path:
    """Weights, resources and annotation stores. A facility may share it read-only."""
    chosen = os.environ.get("SEQWARRANT_HOME")
    return Path(chosen).absolute() if chosen else platformdirs.user_data_path("seqwarrant")


def resource_folder() -> Path:
    return home() / "resources"


def nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if os.access(each, os.F_OK))


def can_fill(folder: Path) -> bool:
    """Whether it can be written to, once it is made."""
    nearest = nearest_existing(folder)
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def cache() -> Path:
    """What can be made again. A node's HOME may be read-only or absent: then a project serves."""
    places = [platformdirs.user_cache_path("seqwarrant")]
    places += [_PROJECT_CACHE.absolute()] * in_project()
    return next(filter(can_fill, places), None) or _passing_cache()


def pass_cache_on() -> None:
    """Where the project's stands in for the user's, it does so for the programs that we start."""
    if cache() == _PROJECT_CACHE.absolute():
        os.environ["XDG_CACHE_HOME"] = str(cache().parent)


def in_project() -> bool:
    return os.access("config/policy.yaml", os.F_OK) or os.access("audit/ledger.jsonl", os.F_OK)


@functools.cache
def _passing_cache() -> Path:
    atexit.register(shutil.rmtree, folder := tempfile.mkdtemp(prefix="seqwarrant-"), True)
    return Path(folder)
