"""Checking that the device asked for is there."""

from importlib.util import find_spec

from seqwarrant.spec.errors import UserError


def require_device(device: str) -> None:
    if device == "cpu":
        return
    if device != "cuda":
        raise UserError(
            f"--device is {device!r}. Give cpu or cuda; CUDA_VISIBLE_DEVICES chooses among GPUs."
        )
    if not find_spec("torch"):
        raise UserError("--device cuda needs torch. Run `pip install torch`, or omit the option.")
    import torch

    if not torch.cuda.is_available():
        raise UserError(
            f"--device is cuda, but torch {torch.__version__} finds no GPU. Run where there is "
            "one, with a CUDA build of torch, or omit the option."
        )
