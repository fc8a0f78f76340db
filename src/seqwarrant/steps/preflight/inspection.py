"""What is learnt about one input."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # Snakemake's head imports this module.
    import polars as pl


@dataclass
class Inspection:
    """Filled as the checks go, so that one that must stop loses nothing found before it."""

    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    contigs: dict[str, str] = field(default_factory=dict)  # The file's to the reference's.
    records: int = 0
    alleles: "pl.DataFrame | None" = None  # A VCF's first ones in the regions.
