"""The folders that seqwarrant ships with, and the one that it fills."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds workflow/, rules/, envs/, registry/ and config/; a checkout has them at its top.
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]


def home() -> Path:
    """Weights, resources and annotation stores. A facility may share it read-only."""
    chosen = os.environ.get("SEQWARRANT_HOME")
    return Path(chosen).absolute() if chosen else platformdirs.user_data_path("seqwarrant")


def resource_folder() -> Path:
    return home() / "resources"
