"""What a model needs of this machine or cluster. No digest covers it, so it is never cached.

Approval does not ask: an approver needs neither the libraries nor a service's key.
"""

import os
import shutil
import subprocess
from collections.abc import Iterator
from importlib.util import find_spec

from seqwarrant.registry.cards import environment_file
from seqwarrant.spec.cards import ModelCard


def problems(card: ModelCard, conda: bool | None = None, executor: str | None = None) -> list[str]:
    """Before a run it is not known whether it uses conda, or where: then any way will do."""
    found = [
        f"The model {card.name} needs the environment variable {name}. Set it before the run."
        for name in card.variables
        if not os.environ.get(name)
    ]
    if not (shutil.which("conda") if conda is None else conda):
        found += lacking_libraries(card)
    if card.resources.gpu == "required" and not _has_gpu(executor):
        places = {None: "this machine and Slurm's sinfo show", "slurm": "Slurm's sinfo shows"}
        found.append(
            f"The model {card.name} needs a GPU, and {places.get(executor, 'this machine shows')} "
            "none. Run the plan where there is one, or choose another model."
        )
    return found


def lacking_libraries(card: ModelCard) -> Iterator[str]:
    if missing := [name for name in card.imports if not find_spec(name.partition(".")[0])]:
        yield (
            f"The model {card.name} needs {', '.join(missing)}, which this Python lacks. Run "
            "snakemake with --sdm conda, with conda on the PATH, or install what "
            f"{environment_file(card)} lists."
        )


def _has_gpu(executor: str | None) -> bool:
    if executor not in (None, "local", "slurm"):  # There is nobody to ask.
        return True
    here = executor != "slurm" and "GPU " in answer("nvidia-smi", "-L")
    return here or (executor != "local" and "gpu" in answer("sinfo", "-h", "-o", "%G"))


def answer(*command: str, seconds: float = 20) -> str:
    """What a program prints, or nothing if it is absent, fails or is slow."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=seconds, check=True)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout or done.stderr
