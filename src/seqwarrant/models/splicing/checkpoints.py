"""Reading a state dict from `torch.save`'s zip format, without torch and without running code."""

import io
import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from seqwarrant.spec.errors import UserError

StateDict = dict[str, NDArray[Any]]


def _tensor(
    storage: NDArray[Any], offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: Any
) -> NDArray[Any]:
    """NumPy refuses a view that leaves its storage."""
    size = storage.itemsize
    return np.ndarray(shape, storage.dtype, storage, offset * size, [n * size for n in strides])


# Every name that a file may use, and what stands in for it.
_ADMITTED = {
    "collections.OrderedDict": OrderedDict,
    "torch._utils._rebuild_tensor_v2": _tensor,
    "torch.FloatStorage": "<f4",
    "torch.LongStorage": "<i8",
}


class _Unpickler(pickle.Unpickler):
    def __init__(self, archive: ZipFile) -> None:
        (index,) = (name for name in archive.namelist() if name.endswith("/data.pkl"))
        self._archive, self._storages = archive, index.removesuffix(".pkl")
        super().__init__(io.BytesIO(archive.read(index)))

    def find_class(self, module: str, name: str) -> Any:
        if (dotted := f"{module}.{name}") not in _ADMITTED:
            raise pickle.UnpicklingError(f"it asks for {dotted!r}")
        return _ADMITTED[dotted]

    def persistent_load(self, saved: Any) -> NDArray[Any]:
        _, kind, key, *_ = saved
        return np.frombuffer(self._archive.read(f"{self._storages}/{key}"), kind)


def read_state_dict(path: Path) -> StateDict:
    try:
        with ZipFile(path) as archive:
            return dict(_Unpickler(archive).load())
    except (BadZipFile, pickle.UnpicklingError, EOFError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{path.name} is not a torch file of plain tensors ({error}). Give the maker's file."
        ) from None
