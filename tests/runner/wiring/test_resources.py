"""What each rule gets from profiles and the command line."""

import re

import pytest

from tests.builders.site import add_model

USES = ("no", "optional", "required")
RENAMED = """\
from seqwarrant.runner import SNAKEFILE
from seqwarrant.runner.wiring.importing import step_of

module governed:
    snakefile: SNAKEFILE

use rule * from governed as sw_*

print("steps:", *(f"{rule.name}={step_of(rule)}" for rule in workflow.rules))
"""
GPU_PROFILE = ["--profile", "slurm-gpu", "--executor", "local"]
CUDA = {"gpu=1", "device=cuda"}


@pytest.fixture
def models(lab, monkeypatch):
    monkeypatch.setenv("SEQWARRANT_HOME", str(home := lab.home / "home"))
    for use in USES:
        add_model(home, f"m-{use}", resources={"mem_mb": 1, "threads": 1, "gpu": use})
    lab.plan(score=[{"model": f"m-{use}"} for use in USES])
    for blank, partition in (("PARTITION", "cpus"), ("GPU_PARTITION", "gpus")):
        setting = f"slurm_partition: {partition}"
        lab.replace("slurm-gpu/config.yaml", f"# slurm_partition: {blank}", setting)
    return lab


def asked(text, names="gpu|device|slurm_partition"):
    """By what each model's card says of a GPU."""
    jobs = re.findall(r"wildcards: score=m-(\w+), segment.*?resources: (.*?)\n", text, re.DOTALL)
    return {use: set(re.findall(rf"\b(?:{names})=\w+", resources)) for use, resources in jobs}


def test_with_no_profile_only_a_model_that_requires_a_gpu_asks_for_one(models):
    text = models.snakemake("--dry-run").ok().text
    assert asked(text) == {"no": {"device=cpu"}, "optional": {"device=cpu"}, "required": CUDA}


@pytest.mark.parametrize("prefix", ["", "sw_"])
def test_a_gpu_profile_holds_under_other_settings_and_other_names(models, prefix):
    if prefix:
        (models / "Snakefile").write_text(RENAMED)
    models.append("slurm-gpu/config.yaml", "set-threads: {score: 2}\n")
    models.append("profiles/default/config.yaml", "set-resources: {score: {runtime: 7, mem: 9G}}\n")
    own = ["--set-resources", f"{prefix}score:mem_mb=6500", "--set-threads", "join=1"]
    own += ["--default-resources", "slurm_account=lab"]
    text = models.snakemake("--dry-run", *GPU_PROFILE, *own).ok().text
    assert asked(text) == {
        "no": {"device=cpu", "slurm_partition=cpus"},
        "optional": CUDA | {"slurm_partition=gpus"},
        "required": CUDA | {"slurm_partition=gpus"},
    }
    amounts = asked(text, "mem_mb|runtime|slurm_account")["optional"]
    assert amounts == {"mem_mb=6500", "runtime=7", "slurm_account=lab"}
    assert re.search(r"score=m-optional, segment.*\n(?:.*reason.*\n)? *threads: 2", text)
    if prefix:  # The ledger knows each step by its name in rules/.
        steps = dict(pair.split("=") for pair in re.search("steps: (.*)", text)[1].split())
        assert {"sw_split_m-no", "sw_split_m-required", "sw_gather_gvcf"} < steps.keys()
        assert steps == {name: name.removeprefix(prefix) for name in steps}
