"""A job as the gate sees it, and its key."""

import re
import shlex
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from seqwarrant.governance.plans.code import module_digest
from seqwarrant.storage import digests
from seqwarrant.storage.locations import PACKAGE


@dataclass(frozen=True)
class Job:
    step: str
    wildcards: dict[str, str]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    log: str
    template: str  # The command with its blanks, so that threads are no part of it.
    params: dict[str, Any]
    environment_file: Path
    conda: bool

    def __str__(self) -> str:
        return " ".join([self.step, *self.wildcards.values()])

    @property
    def environment(self) -> dict[str, str]:
        return _versions(self.environment_file, self.conda)

    def key(self, input_digests: Mapping[str, str | None]) -> str:
        """Equal keys give equal results."""
        match self.template.split():
            case [_, "step", function, *_]:
                module = function.rpartition(".")[0]
            case words:
                module = f"cli.{words[1]}"
        # A GPU gives the same answers, so what it adds to the environment reruns nothing.
        plain = self.environment_file.with_stem(self.environment_file.stem.removesuffix("-gpu"))
        environment = plain if plain.is_file() else self.environment_file
        return digests.of_value(
            {
                "template": self.template,
                "params": self.params,
                "inputs": [[path, input_digests[path]] for path in self.inputs],
                "outputs": self.outputs,
                "environment": _versions(environment, self.conda),
                "code": module_digest(f"seqwarrant.{module}"),
            }
        )


def shell_prefix(conda: bool) -> str:
    """Makes `seqwarrant` in a rule mean this very copy, in whatever environment the job has."""
    python = ["python", "-I"] if conda else [sys.executable, "-P"]
    command = shlex.join([*python, str(PACKAGE / "__main__.py")])
    prefix = f'set -euo pipefail; seqwarrant() {{ {command} "$@"; }}; '
    return prefix.replace("{", "{{").replace("}", "}}")  # Snakemake formats it.


@cache
def _versions(file: Path, conda: bool) -> dict[str, str]:
    """The versions that a job gets of the packages that its environment pins."""
    pins = dict(re.findall(r"([\w.-]+)==([\w.]+)", file.read_text()))
    return pins if conda else {name: _installed(name) for name in pins}


def _installed(package: str) -> str:
    try:
        return metadata.version(package).partition("+")[0]
    except metadata.PackageNotFoundError:
        return "absent"
