"""The engine for a device. Each one's compiler or library is imported only when it is chosen."""

from pathlib import Path

from seqwarrant.models.devices import require_device
from seqwarrant.models.splicing.cones import Engine
from seqwarrant.models.splicing.network import load_ensemble


def load_engine(weights: Path, device: str) -> Engine:
    if device == "cpu":
        from seqwarrant.models.splicing.cpu import CpuEngine

        return CpuEngine(load_ensemble(weights))
    require_device(device)
    from seqwarrant.models.splicing.gpu import TorchEngine

    return TorchEngine(load_ensemble(weights), device)
