"""The engine for a device. Each one's compiler or library is imported only when it is chosen."""

from importlib.util import find_spec
from pathlib import Path

from seqwarrant.models.splicing.cones import Engine
from seqwarrant.models.splicing.network import load_ensemble
from seqwarrant.spec.errors import UserError


def load_engine(weights: Path, device: str) -> Engine:
    if device == "cpu":
        from seqwarrant.models.splicing.cpu import CpuEngine

        return CpuEngine(load_ensemble(weights))
    if device != "cuda":
        raise UserError(
            f"--device is {device!r}. Give cpu or cuda; CUDA_VISIBLE_DEVICES chooses among GPUs."
        )
    if not find_spec("torch"):
        raise UserError("--device cuda needs torch. Run `pip install torch`, or omit the option.")
    import torch

    from seqwarrant.models.splicing.gpu import TorchEngine

    if not torch.cuda.is_available():
        raise UserError(
            f"--device is cuda, but torch {torch.__version__} finds no GPU. Run where there is "
            "one, with a CUDA build of torch, or omit the option."
        )
    return TorchEngine(load_ensemble(weights), device)
