"""Building Enigma from its checkpoint, without running what the checkpoint holds.

The maker's `from_ckpt` unpickles its configuration, with pandas tables inside. Here each class and
function that the file names is replaced by one that does nothing. The configuration's plain values
are kept, and its tables are read again from the maker's CSV files.
"""

import pickle
from dataclasses import fields
from pathlib import Path
from typing import Any

import torch

from seqwarrant.spec.errors import UserError

CHECKPOINT = "model.ckpt"
_PREFIX = "model."


class _Inert:
    state: Any = None

    def __init__(self, *_: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _read(path: Path) -> Any:
    names = torch.serialization.get_unsafe_globals_in_checkpoint(path)
    with torch.serialization.safe_globals([(_Inert, name) for name in names]):
        try:
            return torch.load(path, map_location="cpu", weights_only=True)
        except pickle.UnpicklingError:  # torch's own message advises running it.
            raise ValueError("it cannot be read without running code") from None


def load_model(folder: Path) -> Any:
    from enigma.data.tracks_mapping import TrackDatasetMapping
    from enigma.models import Enigma, EnigmaConfig

    def mapping(species: str, saved: _Inert) -> Any:
        table = folder / f"tracks_mapping_{species}.csv"
        return TrackDatasetMapping(
            table, saved.state["_loaded_tracks"], saved.state.get("gtex_only", False)
        )

    try:
        checkpoint = _read(folder / CHECKPOINT)
        saved = checkpoint["hyper_parameters"]["model_config"].state
        values = {
            each.name: saved[each.name] for each in fields(EnigmaConfig) if each.name in saved
        }
        tables = values["tracks_mapping"]
        values["tracks_mapping"] = (
            {species: mapping(species, table) for species, table in tables.items()}
            if isinstance(tables, dict)
            else mapping(values["species"], tables)
        )
        model = Enigma(EnigmaConfig(**values))
        if model.tracks_mapping["hg38"].num_tracks != model.output_dim["hg38"]:
            raise ValueError("its table does not list as many tracks as it predicts")
        tensors = checkpoint["state_dict"].items()
        model.load_state_dict({k[len(_PREFIX) :]: v for k, v in tensors if k.startswith(_PREFIX)})
    except (
        AttributeError,
        KeyError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
        pickle.UnpicklingError,
    ) as error:
        raise UserError(
            f"{folder} does not hold Enigma's weights ({type(error).__name__}: {error!s:.200}). "
            "Give the maker's files to `seqwarrant models fetch enigma --from FOLDER`."
        ) from None
    return model.eval()
