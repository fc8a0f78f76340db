"""One rule scores with every model, so what a profile sets for it must bend to each card."""

from collections.abc import Callable
from typing import Any

from seqwarrant.registry.cards import environment_file
from seqwarrant.runner.wiring.resources import default_resource, overwritten_resources
from seqwarrant.spec.cards import ModelCard

_GPU = ("gpu", "gres", "gpu_model", "cpus_per_gpu", "device")
_GPU_QUEUE = ("slurm_partition", "slurm_qos", "constraint")


def own_gpus(card: ModelCard) -> int | None:
    return 1 if card.resources.gpu == "required" else None


def own_device(card: ModelCard) -> str:
    return "cuda" if own_gpus(card) else "cpu"


def environment(workflow: Any, rule: str, card: ModelCard) -> str:
    """A model that needs other packages on a GPU has a second file, NAME-gpu.yaml."""
    plain = environment_file(card)
    asked = card.resources.gpu == "optional" and "device" in overwritten_resources(workflow, rule)
    with_gpu = plain.with_stem(f"{plain.stem}-gpu")
    return str(with_gpu if (asked or own_gpus(card)) and with_gpu.is_file() else plain)


def spare_gpus(workflow: Any, rule: str, card_of: Callable[[Any], ModelCard]) -> None:
    """Keep a model that has no use for a GPU from waiting for one. Call it after the rule."""
    asked = overwritten_resources(workflow, rule)
    if not any(name in asked for name in _GPU) or not workflow.is_rule(rule):
        return

    def by_card(name: str) -> Callable[..., Any]:
        def value(wildcards: Any, **known: Any) -> Any:
            if card_of(wildcards).resources.gpu != "no":
                return asked[name].evaluate(wildcards, **known).value
            if name in _GPU:
                return "cpu" if name == "device" else None
            return default_resource(workflow, name).evaluate(wildcards, **known).value

        return value

    for name in (*_GPU, *_GPU_QUEUE):
        if name in asked:
            workflow.get_rule(rule).resources[name] = by_card(name)
