"""Evo 2, by its own package. A card's settings: `model`, the embedding's `layer`, `seconds`."""

import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from pickle import UnpicklingError
from threading import Lock
from typing import Any

from seqwarrant.models.devices import require_device
from seqwarrant.models.dna import Output
from seqwarrant.models.language.likelihood import LikelihoodAdapter
from seqwarrant.models.language.pretrained import require_imports
from seqwarrant.spec.errors import UserError


class Adapter(LikelihoodAdapter):
    batch = 4
    both_strands = False  # As `score_sequences` does by default.

    def load(self, weights: Path, device: str) -> None:
        if device == "cpu":
            raise UserError(f"{self.card.title} runs only on a GPU. Give --device cuda.")
        require_device(device)
        require_imports(self.card)
        _forbid_pickled_code()
        from evo2 import Evo2

        name = self.card.settings["model"]
        path, self._turn = weights / f"{name}.pt", Lock()
        try:
            with redirect_stdout(sys.stderr):
                self._model = Evo2(name, local_path=str(path))
        except (FileNotFoundError, UnpicklingError):
            raise UserError(
                f"{path} is missing, or holds more than weights. "
                f"Run: seqwarrant models fetch {self.card.name}"
            ) from None

    def predict(self, sequences: Sequence[str]) -> Sequence[Output]:
        with self._turn:  # Embeddings are caught by hooks on the one model that threads share.
            found = self._model.score_sequences(list(sequences), batch_size=len(sequences))
            outputs = [{"likelihood": likelihood} for likelihood in found]
            if self.parameters["embeddings"]:
                for output, vector in zip(outputs, self._embeddings(sequences), strict=True):
                    output["embedding"] = vector
        return outputs

    def _embeddings(self, sequences: Sequence[str]) -> Any:
        import torch

        layer, device = self.card.settings["layer"], next(self._model.model.parameters()).device
        tokens = [self._model.tokenizer.tokenize(bases) for bases in sequences]
        ids = torch.tensor(tokens, dtype=torch.long, device=device)
        _, found = self._model(ids, return_embeddings=True, layer_names=[layer])
        return found[layer].float().mean(1).cpu().numpy()


def _forbid_pickled_code() -> None:
    """vortex reads the checkpoint with `weights_only`, but hands pickles within it to Transformer
    Engine where that can be imported. The 7B models run without it.
    """
    sys.modules["transformer_engine"] = None  # type: ignore[assignment]
    os.environ.pop("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", None)
    os.environ["TORCH_FORCE_WEIGHTS_ONLY_LOAD"] = "1"
