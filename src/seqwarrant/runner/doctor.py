"""What this node has and lacks. It asks nothing of any other machine but Slurm's controller."""

import fcntl
import os
import platform
import re
import shutil
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Literal, NamedTuple

from seqwarrant.governance.plans import readiness
from seqwarrant.governance.plans.names import data_files
from seqwarrant.governance.project import PLAN
from seqwarrant.registry import resources, weights
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.errors import collecting
from seqwarrant.spec.plan import Plan
from seqwarrant.spec.policy import site_policy
from seqwarrant.spec.reading.paths import named_resource
from seqwarrant.spec.tool_plan import read_plan
from seqwarrant.steps.calling.deepvariant import program
from seqwarrant.storage.locations import home, nearest_existing

SLURM_PATIENCE_S = 5.0
_OPENSSH = (8, 1)  # The first with `ssh-keygen -Y`.
_SCRATCH_GB = 10
_SHARED = ("weights", "resources", "receipts", "licences", "models", "stores")


class Finding(NamedTuple):
    subject: str
    state: Literal["ok", "note", "fault"]  # A note: only some plans need it.
    found: str
    fix: str = ""


def diagnose() -> list[Finding]:
    """Of this node and the working folder, and of the plan there if it has one."""
    probes = (
        _openssh,
        _snakemake,
        _slurm,
        _conda,
        _containers,
        _gpu,
        _cpu,
        _site_policy,
        _home,
        _scratch,
        _locks,
    )
    return [*(probe() for probe in probes), *(_plan() if PLAN.exists() else ())]


def _openssh() -> Finding:
    fix = "Install or load OpenSSH {}.{} or newer.".format(*_OPENSSH)
    if not shutil.which("ssh-keygen"):
        return Finding("OpenSSH", "fault", "ssh-keygen is not on PATH.", fix)
    if not (found := re.search(r"OpenSSH_(\d+)\.(\d+)", readiness.answer("ssh", "-V"))):
        return Finding("OpenSSH", "note", "`ssh -V` gives no version.", fix)
    if (int(found[1]), int(found[2])) < _OPENSSH:
        return Finding("OpenSSH", "fault", f"{found[0]} cannot sign.", fix)
    return Finding("OpenSSH", "ok", found[0])


def _snakemake() -> Finding:
    try:
        installed = version("snakemake")
    except PackageNotFoundError:
        return Finding("Snakemake", "fault", "This Python lacks it.", "Install seqwarrant again.")
    if not shutil.which("snakemake"):
        fix = f"Put {sysconfig.get_path('scripts')} on PATH, or activate its environment."
        return Finding("Snakemake", "fault", f"{installed} is installed, but not on PATH.", fix)
    return Finding("Snakemake", "ok", installed)


def _slurm() -> Finding:
    if absent := [name for name in ("sbatch", "sinfo", "sacct") if not shutil.which(name)]:
        fix = "For --profile slurm, use a login node. --cores N needs no Slurm."
        return Finding("Slurm", "note", f"Not on PATH: {', '.join(absent)}.", fix)
    start = time.monotonic()
    if not readiness.answer("sinfo", "-h", "-o", "%P", seconds=SLURM_PATIENCE_S):
        found = f"sinfo listed no partition within {SLURM_PATIENCE_S:g} s."
        return Finding("Slurm", "note", found, "Ask your site whether its controller is up.")
    return Finding("Slurm", "ok", f"sinfo answered in {time.monotonic() - start:.1f} s")


def _program(name: str, fix: str, *others: str) -> Finding:
    found = next(filter(None, map(shutil.which, (name, *others))), None)
    return Finding(name, "ok", found) if found else Finding(name, "note", "Not on PATH.", fix)


def _conda() -> Finding:
    return _program("conda", "For --sdm conda, load or install it, as with Miniforge.")


def _containers() -> Finding:
    return _program("apptainer", "For DeepVariant's image, load or install it.", "singularity")


def _gpu() -> Finding:
    if cards := re.findall(r"^GPU \d+: ([^(\n]+)", readiness.answer("nvidia-smi", "-L"), re.M):
        return Finding("GPU", "ok", ", ".join(card.strip() for card in cards))
    fix = "For a model that requires one, run on a GPU node or with --profile slurm."
    return Finding("GPU", "note", "nvidia-smi shows none.", fix)


def _cpu() -> Finding:
    flags: list[str] = []
    with suppress(OSError):
        flags = Path("/proc/cpuinfo").read_text().split()
    has = [flag for flag in ("avx", "avx2", "fma", "avx512f") if flag in flags]
    found = ", ".join([platform.machine(), *has])
    if "avx2" in has:
        return Finding("CPU", "ok", found)
    fix = "DeepVariant needs x86-64 with AVX, and splicing is slower: choose a node with AVX2."
    return Finding("CPU", "note", f"{found}; no AVX2.", fix)


def _free_gb(folder: Path) -> float | None:
    """None where nothing can be written."""
    try:
        with tempfile.TemporaryFile(dir=folder):
            return shutil.disk_usage(folder).free / 1e9
    except OSError:
        return None


def _site_policy() -> Finding:
    problems: list[str] = []
    with collecting(problems):
        return Finding("Site policy", "ok", next(iter(site_policy()), "None"))
    return _needed("Site policy", *problems)


def _home() -> Finding:
    nearest = nearest_existing(home())
    parts = [nearest, *(home() / name for name in _SHARED)]
    if closed := [p for p in parts if os.access(p, os.F_OK) and not os.access(p, os.X_OK)]:
        fix = "Ask its owner to open it, as with chmod a+rx."
        return Finding("SEQWARRANT_HOME", "fault", f"{closed[0]} cannot be read.", fix)
    if (free := _free_gb(nearest)) is None:
        fix = "To fetch, ask its owner, or set SEQWARRANT_HOME to a folder of your own."
        return Finding("SEQWARRANT_HOME", "note", f"{home()} cannot be written to.", fix)
    return Finding("SEQWARRANT_HOME", "ok", f"{home()}, {free:,.0f} GB free")


def _scratch() -> Finding:
    folder = Path(os.environ.get("TMPDIR") or tempfile.gettempdir())
    fix = f"Set TMPDIR to a folder that you can write to, with {_SCRATCH_GB} GB free."
    if (free := _free_gb(folder)) is None:
        return Finding("TMPDIR", "fault", f"{folder} cannot be written to.", fix)
    if free < _SCRATCH_GB:
        return Finding("TMPDIR", "note", f"{folder} has {free:.1f} GB free.", fix)
    return Finding("TMPDIR", "ok", f"{folder}, {free:,.0f} GB free")


def _locks() -> Finding:
    try:
        with (
            tempfile.NamedTemporaryFile(dir=".", prefix=".") as first,
            Path(first.name).open("r+b") as second,
        ):
            for file in (first, second):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        reason = "one lock was granted twice"
    except BlockingIOError:
        return Finding("File locks", "ok", "They hold in this folder")
    except OSError as error:
        if not PLAN.exists() and not os.access(".", os.W_OK):
            fix = "To try them, run this in a project's folder."
            return Finding("File locks", "note", "This folder cannot be written to.", fix)
        reason = str(error.strerror)
    fix = "Keep projects where you can write and flock works. Lustre needs the mount option flock."
    return Finding("File locks", "fault", f"They fail in this folder: {reason}.", fix)


def _needed(subject: str, *problems: str | None) -> Finding:
    """Each of these problems ends with its own fix."""
    parts = [problem.partition(". ") for problem in problems if problem]
    if not parts:
        return Finding(subject, "ok", "Ready")
    found, fixes = (f"{part[0]}." for part in parts), (part[2] for part in parts)
    return Finding(subject, "fault", " ".join(found), " ".join(fixes))


def _plan() -> Iterator[Finding]:
    problems: list[str] = []
    with collecting(problems):
        plan = read_plan(PLAN)
    if problems:
        yield _needed("Plan", *problems)
        return
    if not isinstance(plan, Plan):  # `check` judges a plan of tools.
        return
    image = (plan.call and plan.call.image) or ""
    for text in dict.fromkeys([*data_files(plan, ()).values(), image]):
        if name := named_resource(text):
            yield _needed(f"Resource {name}", resources.unusable(text))
    if plan.call and not resources.unusable(image):
        with collecting(problems):
            program(plan.call)
        yield _needed(f"Caller {plan.call.caller}", *problems)
    for name in dict.fromkeys(entry.model for entry in plan.score):
        problems = []
        with collecting(problems):
            problems += readiness.problems(card := model_card(name))
            weights.installed(card)
        yield _needed(f"Model {name}", *problems)
