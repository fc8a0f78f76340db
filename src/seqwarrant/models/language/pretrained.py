"""Loading a folder in the Hugging Face hub's format, with nothing from outside that folder."""

import atexit
import functools
import json
import os
import shutil
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from seqwarrant.models.devices import require_device
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.errors import UserError


def require_imports(card: ModelCard) -> None:
    if lacking := [name for name in card.imports if not find_spec(name)]:
        raise UserError(
            f"{card.title} needs {' and '.join(lacking)}. Install the packages of "
            f"envs/{card.environment}.yaml, or run the plan with --sdm conda."
        )


def load_pretrained(card: ModelCard, folder: Path, device: str, head: str) -> tuple[Any, Any]:
    """The model and its tokenizer. `head` names a class such as AutoModelForMaskedLM."""
    require_device(device)
    require_imports(card)
    # By default transformers 5 fetches compiled kernels from the hub, and runs them.
    os.environ["USE_HUB_KERNELS"] = "NO"
    import transformers

    transformers.logging.disable_progress_bar()

    def read(name: str, file: str, **options: Any) -> Any:
        if own := _own_class(card, folder, name, file):
            return own.from_pretrained(folder, local_files_only=True, **options)
        stock = getattr(transformers, name)
        return stock.from_pretrained(
            folder, local_files_only=True, trust_remote_code=False, **options
        )

    again = f"Run: seqwarrant models fetch {card.name}"
    try:
        tokenizer = read("AutoTokenizer", "tokenizer_config.json")
        config = read("AutoConfig", "config.json")
        model, loaded = read(
            head, "config.json", config=config, use_safetensors=True, output_loading_info=True
        )
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise UserError(f"{folder} does not hold {card.title} ({reason}). {again}") from None
    except ImportError as error:
        raise UserError(
            f"The code of {card.title} does not run with transformers {transformers.__version__} "
            f"({error}). Use the environment envs/{card.environment}.yaml."
        ) from None
    if missing := sorted(loaded["missing_keys"]):  # transformers would fill them at random.
        raise UserError(f"{folder} lacks weights of {card.title}, such as {missing[0]}. {again}")
    return model.to(device).float().eval(), tokenizer


def _own_class(card: ModelCard, folder: Path, name: str, file: str) -> Any:
    """What the model's own code has in place of one of transformers' classes, or None."""
    from transformers import dynamic_module_utils

    entry = json.loads((folder / file).read_text()).get("auto_map", {}).get(name)
    if not (entry := next(filter(None, entry), None) if isinstance(entry, list) else entry):
        return None
    # In REPOSITORY--module.Class, the repository would lead out of the folder.
    reference = entry.rpartition("--")[2]
    source = f"{reference.partition('.')[0]}.py"
    if not card.weights or source not in card.weights.files:
        raise UserError(
            f"{folder / file} asks to run {source}, which the card of {card.name} does not list. "
            f"Run: seqwarrant models fetch {card.name}"
        )
    dynamic_module_utils.HF_MODULES_CACHE = _module_cache()
    return dynamic_module_utils.get_class_from_dynamic_module(
        reference, str(folder), local_files_only=True
    )


@functools.cache
def _module_cache() -> str:
    """transformers runs a copy of the code. The user's cache may be read-only, shared or stale."""
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
