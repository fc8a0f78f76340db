"""A stand-in for Enigma's package: its names and signatures, over a model that counts bases."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import pandas as pd
import torch

MODULES = [
    "enigma",
    "enigma.data",
    "enigma.data.sequences",
    "enigma.data.tracks_mapping",
    "enigma.models",
]


@dataclass(frozen=True)
class Sequence:
    tensor: torch.Tensor

    @classmethod
    def from_string(cls, seq_string):
        return cls(torch.tensor([["ACGTN".index(base) for base in seq_string]]))

    @classmethod
    def batch(cls, seq_list):
        return cls(torch.cat([each.tensor for each in seq_list]))

    def to(self, device):
        return Sequence(self.tensor.to(device))


class TrackDatasetMapping:
    def __init__(self, metadata_file=None, tracks_to_load=("rna",), gtex_only=False):
        table = pd.read_csv(metadata_file)
        parts = [table[table.track_type == kind] for kind in tracks_to_load]
        self._metadata_df = pd.concat(parts, ignore_index=True)
        self._loaded_tracks, self.gtex_only = list(tracks_to_load), gtex_only
        self.num_tracks = len(self._metadata_df)
        self.gtex_tissues = self._metadata_df.gtex_tissue.dropna().tolist()

    def indices_by_gtex_rna(self, tissue):
        table = self._metadata_df
        return table[(table.gtex_tissue == tissue) & (table.track_type == "rna")].index.values


@dataclass(frozen=True, kw_only=True)
class EnigmaConfig:
    tracks_mapping: Any
    species: str = "multi-species"
    output_dim_human: int = 1190


class Enigma(torch.nn.Module):
    """Each base has its own coverage in each track. Undoing the transform squares it."""

    def __init__(self, config):
        super().__init__()
        self.tracks_mapping = config.tracks_mapping
        self.output_dim = {"hg38": config.output_dim_human}
        self.coverage = torch.nn.Embedding(5, config.output_dim_human)

    def predict(
        self,
        x,
        cropped_length=None,
        example_id=None,
        pred_reverse_complement=False,
        reverse_transform=False,
    ):
        tracks = self.coverage(x.tensor)[:, cropped_length:-cropped_length]
        return SimpleNamespace(tracks=tracks**2 if reverse_transform else tracks)
