"""Lists, counts and sizes, as a sentence gives them."""

from collections.abc import Iterable

_NAMED = 12


def some(names: Iterable[str]) -> str:
    items = list(names)
    more = f", and {len(items) - _NAMED:,} more" if items[_NAMED:] else ""
    return ", ".join(items[:_NAMED]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def pilot_caution(joined: int, planned: int) -> str | None:
    """So that what a pilot's table lacks is not taken to be absent from the cohort."""
    return f"Pilot: only {joined:,} of the plan's {planned:,} samples" if joined < planned else None


def size(count: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:.3g} TB"
