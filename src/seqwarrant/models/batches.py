"""Running a model over many inputs, in batches that fit the memory."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from seqwarrant.spec.errors import UserError

_In = TypeVar("_In")
_Out = TypeVar("_Out")


def _is_out_of_memory(error: Exception) -> bool:
    """torch raises a RuntimeError for it, in other words on a CPU than on a GPU."""
    said = str(error).lower()
    return isinstance(error, MemoryError) or "out of memory" in said or "allocate memory" in said


class Batches(Generic[_In, _Out]):
    """Halves its size when memory runs out, and keeps the size that fitted."""

    def __init__(self, predict: Callable[[Sequence[_In]], Sequence[_Out]], size: int) -> None:
        self._predict, self.size = predict, size

    def __call__(self, inputs: Sequence[_In]) -> list[_Out]:
        outputs: list[_Out] = []
        while batch := inputs[len(outputs) : len(outputs) + self.size]:
            try:
                found = self._predict(batch)
            except (MemoryError, RuntimeError) as error:
                if not _is_out_of_memory(error):
                    raise
                if len(batch) == 1:
                    raise UserError(
                        "The model ran out of memory on a single sequence. Give the job more, "
                        "fewer threads or a larger GPU."
                    ) from None
                self.size = len(batch) // 2
                continue
            if len(found) != len(batch):
                raise UserError(f"The model gave {len(found)} outputs for {len(batch)} inputs.")
            outputs += found
        return outputs
