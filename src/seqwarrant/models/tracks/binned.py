"""What Enformer and Borzoi share: a tissue's tracks, picked from the maker's table of targets."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from seqwarrant.models.adapter import FLOATS, SUBJECT
from seqwarrant.models.dna import DnaAdapter, Floats, Output, Window
from seqwarrant.models.tracks.bins import rebinned
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError


class Settings(Frozen):
    bins: int
    step: int  # Bases a bin.
    # By tissue and assay: a pattern for the whole of a description, after `ASSAY:`.
    tracks: dict[str, dict[str, str]]


class BinnedAdapter(DnaAdapter):
    """An output has `tracks` (bins, chosen tracks)."""

    batch = 1

    def __init__(self, card: ModelCard, parameters: Mapping[str, Any], genes: pl.DataFrame) -> None:
        super().__init__(card, parameters, genes)
        settings = Settings.parse(card.settings, f"The settings of {card.name}")
        self.bins, self.step = settings.bins, settings.step
        self.margin = (card.context - self.bins * self.step) // 2
        if (tissue := parameters.get("tissue")) not in settings.tracks:
            raise UserError(f"{card.name} has no tracks for {tissue}. Add them to its settings.")
        self.assays = settings.tracks[tissue]
        tracks = {f"{allele}_{assay}": FLOATS for assay in self.assays for allele in ("ref", "alt")}
        self.predictions = pl.Schema({**SUBJECT, "start": pl.Int32(), "step": pl.Int32(), **tracks})

    def choose(self, table: Path, outputs: int) -> pl.DataFrame:
        """The tissue's rows of the table, with `track`, the output's index, and `assay`."""
        try:
            rows = pl.read_csv(table, separator="\t", infer_schema_length=None, glob=False)
            rows = rows.with_columns(pl.col("description").str.strip_chars(), track=pl.nth(0))
        except (OSError, pl.exceptions.PolarsError):
            rows = pl.DataFrame({"track": []})
        if rows["track"].to_list() != list(range(outputs)):
            raise UserError(
                f"{table} does not describe the {outputs:,} tracks of {self.card.title}, in order. "
                f"Run: seqwarrant models fetch {self.card.name}"
            )
        chosen = []
        for assay, pattern in self.assays.items():
            described = pl.col("description").str.contains(f"^{assay.upper()}:(?:{pattern})$")
            chosen.append(rows.filter(described).with_columns(assay=pl.lit(assay)))
            if chosen[-1].is_empty():
                raise UserError(
                    f"{table} has no {assay.upper()} track described as {pattern!r}. Choose "
                    f"another tissue, or correct settings.tracks in the card of {self.card.name}."
                )
        return pl.concat(chosen)

    def pretrained(self, kind: Any, weights: Path, **config: Any) -> Any:
        """transformers would fill in a missing tensor at random, with only a warning."""
        from safetensors import SafetensorError

        try:
            model, report = kind.from_pretrained(
                weights,
                local_files_only=True,
                weights_only=True,
                output_loading_info=True,
                **config,
            )
            if missing := [key for key in report["missing_keys"] if "num_batches" not in key]:
                raise ValueError(f"{missing[0]} is missing")
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            raise UserError(
                f"{weights} does not hold the weights of {self.card.title} ({error}). "
                f"Run: seqwarrant models fetch {self.card.name}"
            ) from None
        return model.eval()

    def outputs(self, tracks: Floats) -> list[Output]:
        """From (sequences, bins, chosen tracks)."""
        if tracks.shape[1] != self.bins:
            raise UserError(
                f"{self.card.title} gave {tracks.shape[1]:,} bins, not its card's {self.bins:,}. "
                "Use the weights that the card names."
            )
        return [{"tracks": each} for each in tracks]

    def aligned(self, target: Mapping[str, Any], seen: Window, ref: Floats, alt: Floats) -> Floats:
        kept = seen.at - self.margin + min(len(target["ref"]), len(target["alt"]))
        return rebinned(alt, ref, kept, seen.shift, self.step)

    def saved(self, seen: Window, ref: Floats, alt: Floats, columns: Mapping[str, Any]) -> Any:
        """Each assay's mean over its `columns`, where tracks are asked for."""
        if not self.parameters.get("tracks"):
            return {}
        return {"start": seen.start + self.margin, "step": self.step} | {
            f"{allele}_{assay}": tracks[:, chosen].mean(axis=1)
            for assay, chosen in columns.items()
            for allele, tracks in (("ref", ref), ("alt", alt))
        }


def mean_change(ref: Floats, alt: Floats, columns: Any) -> float:
    return float((alt - ref)[:, columns].mean(dtype=np.float64))
