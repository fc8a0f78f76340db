"""The ways in which a site provides DeepVariant, and running it so that it ends when we do."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from seqwarrant.spec.errors import UserError

PROGRAM = "run_deepvariant"
IN_IMAGE = f"/opt/deepvariant/bin/{PROGRAM}"
LOCALES = Path("/usr/lib/locale")
_FETCH = (
    "run `seqwarrant resources fetch deepvariant-1.10.0` and set call.image to "
    "resource:deepvariant-1.10.0"
)

# Each script prints PATH as it was before, then the environment. "$1" is never parsed as code.
_LOAD_MODULE = """{
    type module || source "$MODULESHOME/init/bash" || source /etc/profile
    module unload "$1"
} >/dev/null 2>&1
printf '%s\\0' "$PATH"
module load "$1" >&2 && env -0
"""
_ACTIVATE_CONDA = """printf '\\0'
export CONDA_PREFIX="$1" PATH="$1/bin:$PATH"
for hook in "$1"/etc/conda/activate.d/*.sh; do [ ! -f "$hook" ] || source "$hook" >&2; done
env -0
"""


class Installation(NamedTuple):
    file: Path  # The image, or the program.
    environment: dict[str, str]
    runtime: str | None = None  # What runs the image.


def locate(image: Path | None, module: str | None, conda: Path | None) -> Installation:
    """Find DeepVariant where the plan says that it is, and nowhere else."""
    if image:
        return _in_image(image)
    if module:
        before, environment = _shell(_LOAD_MODULE, module, f"call.module: {module}")
        added = [folder for folder in environment["PATH"].split(":") if folder not in before]
        path = ":".join(added)
        problem = f"call.module: {module} puts no {PROGRAM} on PATH. See `module avail`."
    elif conda:
        prefix = _prefix(conda)
        _, environment = _shell(_ACTIVATE_CONDA, str(prefix), f"call.conda: {conda}")
        path = str(prefix / "bin")
        problem = (
            f"call.conda: {conda} has no bin/{PROGRAM}. Give the folder of an environment that "
            "has it (bioconda's package does not), or use call.image."
        )
    else:
        environment, path = dict(os.environ), os.environ.get("PATH", "")
        problem = (
            f"call.caller is deepvariant, but no {PROGRAM} is on PATH. Either {_FETCH}, or "
            "set call.module or call.conda, or set call.caller to bcftools."
        )
    if found := shutil.which(PROGRAM, path=path):
        return Installation(Path(found).absolute(), environment)
    raise UserError(problem)


def _prefix(conda: Path) -> Path:
    """An environment's folder, from itself or from a job's link to its bin/run_deepvariant."""
    if conda.is_symlink() and conda.is_file():
        return (conda.parent / conda.readlink()).parent.parent.resolve()
    return conda.resolve()


def _in_image(image: Path) -> Installation:
    if not image.is_file():
        raise UserError(
            f"call.image: {image} is not a file. Jobs never download: {_FETCH}, or give the "
            "path of a .sif file from `apptainer pull`."
        )
    runtime = shutil.which("apptainer") or shutil.which("singularity")
    if not runtime:
        raise UserError(
            "call.image needs apptainer or singularity, and neither is on PATH. Load or install "
            "one, or use call.module or call.conda."
        )
    return Installation(image, dict(os.environ), str(Path(runtime).absolute()))


def _shell(script: str, argument: str, what: str) -> tuple[list[str], dict[str, str]]:
    done = subprocess.run(
        ["bash", "-c", script, "bash", argument], stdin=subprocess.DEVNULL, capture_output=True
    )
    if done.returncode:
        reason = " ".join(done.stderr.decode(errors="replace").split())[-300:]
        raise UserError(f"{what} could not be loaded ({reason}). Check the name with your site.")
    before, *entries, _ = os.fsdecode(done.stdout).split("\0")
    return before.split(":"), dict(entry.split("=", 1) for entry in entries)


def _bindable(folder: Path) -> Path:
    """The folder or, as commas and colons separate binds, its nearest parent without them."""
    return next(path for path in (folder, *folder.parents) if not {",", ":"} & set(str(path)))


def run(installation: Installation, flags: list[str], scratch: Path, gpus: int) -> int:
    """Run DeepVariant in `scratch`, whose links lead to its inputs, and return its exit status."""
    (scratch / "tmp").mkdir()
    settings = {"TMPDIR": str(scratch / "tmp"), "PYTHONNOUSERSITE": "1"}
    # Without a GPU of its own, a job must not take another's.
    if (devices := os.environ.get("CUDA_VISIBLE_DEVICES") if gpus else "") is not None:
        settings["CUDA_VISIBLE_DEVICES"] = devices
    command = [str(installation.file)]
    if installation.runtime:
        inputs = {_bindable(link.resolve().parent) for link in scratch.iterdir()}
        read_only = sorted((inputs | {LOCALES}) - {_bindable(scratch)})
        binds = [*(f"{at}:{at}:ro" for at in read_only if at.is_dir()), str(_bindable(scratch))]
        command = [
            *(installation.runtime, "exec", "--cleanenv", "--pwd", str(scratch)),
            *(["--nv"] if gpus else []),
            *(word for bind in binds for word in ("--bind", bind)),
            *(str(installation.file.absolute()), IN_IMAGE),
        ]
        prefix = Path(installation.runtime).name.upper()
        settings |= {f"{prefix}ENV_{name}": value for name, value in settings.items()}
    with subprocess.Popen(
        [*command, *flags],
        cwd=scratch,
        env=installation.environment | settings,
        stdin=subprocess.DEVNULL,
        process_group=0,
    ) as process:
        try:
            return process.wait()
        finally:
            # Its workers would otherwise outlive it, and write into scratch as that is removed.
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
