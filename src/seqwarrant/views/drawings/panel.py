"""A heading, its plots, and the rows that a reader would otherwise have to guess from them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from seqwarrant.views.drawings.plots import Plot


class Panel(NamedTuple):
    title: str
    note: str
    plots: list[Plot]
    rows: tuple[dict[str, Any], ...] = ()


def bases(text: str) -> str:
    """A long REF or ALT, cut."""
    if text.isalpha() and len(text) > 10:
        return f"{text[:4]}…({len(text):,})"
    return text if len(text) <= 30 else f"{text[:29]}…"


def spelled(row: Mapping[str, Any]) -> str:
    return f"{row['chrom']}:{row['pos']} {bases(row['ref'])}>{bases(row['alt'])}"
