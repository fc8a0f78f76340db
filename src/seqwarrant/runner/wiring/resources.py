"""What profiles and the command line give each rule, and what a job then asks for."""

import re
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from snakemake.resources import Resources

_AMOUNT = re.compile("mem|disk|runtime|cpus_per_task|_cores")


def keep_profiles(workflow: Any) -> None:
    """One `--set-resources` makes Snakemake drop all that a profile sets, GPUs included.

    So does a second profile, and so for threads and defaults. Here each overrides what it names.
    """
    from snakemake.cli import parse_set_resources, parse_set_threads

    settings, built_in = workflow.resource_settings, set(Resources.default("full").args)
    for entries in _profiles(workflow):
        for rule, amounts in parse_set_resources(entries("set-resources")).items():
            _underlay(settings._parsed_overwrite_resources, rule, amounts)
        for rule, threads in parse_set_threads(entries("set-threads")).items():
            settings._parsed_overwrite_threads.setdefault(rule, threads)
        defaults = Resources.parse(entries("default-resources"), allow_expressions=True)
        for name, value in defaults.items():
            given = settings._parsed_default_resources
            if name not in given or f"{name}={given[name].raw}" in built_in:
                given[name] = value


def _profiles(workflow: Any) -> Iterator[Callable[[str], list[str]]]:
    """Each one's entries by option, the strongest first. Only the command's parser knows them."""
    from snakemake.cli import args_to_api
    from snakemake.profiles import ProfileConfigFileParser

    for frame, _ in traceback.walk_stack(None):
        if frame.f_code is not args_to_api.__code__:
            continue
        moved = frame.f_locals["workflow_api"]._workdir_handler  # By --directory.
        for file in reversed(frame.f_locals["parser"]._default_config_files):
            with Path(moved.olddir or workflow.workdir_init, file).open() as text:
                yield partial(_entries, ProfileConfigFileParser().parse(text))


def _entries(profile: dict[str, Any], option: str) -> list[str]:
    value = profile.get(option, [])
    return [value] if isinstance(value, str) else value


def _underlay(by_rule: dict[str, Any], rule: str, amounts: Any) -> None:
    by_rule[rule] = Resources({**amounts, **by_rule.get(rule, {})})


def follow_renaming(workflow: Any) -> None:
    """What is set for a step holds under the name that `use rule ... as` gives it."""
    settings, renamed = workflow.resource_settings, workflow.modifier.avail_rulename
    for step, amounts in [*settings._parsed_overwrite_resources.items()]:
        _underlay(settings._parsed_overwrite_resources, renamed(step) or step, amounts)
    for step, threads in [*settings._parsed_overwrite_threads.items()]:
        settings._parsed_overwrite_threads.setdefault(renamed(step) or step, threads)


def overwritten_resources(workflow: Any, rule: str) -> Any:
    """What a profile or --set-resources gives a rule."""
    return workflow.resource_settings._parsed_overwrite_resources.get(rule, {})


def default_resource(workflow: Any, name: str) -> Any:
    return workflow.resource_settings._parsed_default_resources.get(name)


def part_groups(workflow: Any) -> None:
    """Steps cannot share a job if one has a partition or a flag of its own. Amounts can differ."""
    parted = {
        rule.group
        for rule in workflow.rules
        if not all(map(_AMOUNT.match, overwritten_resources(workflow, rule.name).keys()))
    }
    for rule in workflow.rules:
        if rule.group in parted:
            rule.group = None


def asked_by(job: Any) -> dict[str, int]:
    """What a job would take, under the budget's names, in whichever way it is asked for."""
    asked = job.resources

    def number(name: str) -> int:
        value = asked.get(name)
        return int(value) if str(value).isdecimal() else 0

    copies = max(1, number("tasks"), number("nodes"))
    threads = max(job.threads, number("cpus_per_task"), number("cpus_per_gpu")) * copies
    gres = re.fullmatch(r"gpu.*?(?::(\d+))?", str(asked.get("gres")))
    return {
        "threads": threads,
        "mem_mb": max(number("mem_mb"), number("mem_mb_per_cpu") * threads),
        "runtime": number("runtime"),
        "gpu": max(number("gpu"), int(gres[1] or 1) if gres else 0),
    }
