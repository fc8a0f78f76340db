"""What holds for many samples is said a few times, so that it buries nothing else."""

import re
from collections import defaultdict

from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.sheet import Sample

_IN_FULL, _ROWS = 2, 100


def folded(messages: list[str], sheet: str, samples: list[Sample]) -> list[str]:
    """Two are alike if they differ only in their sample's row, file and names."""
    by_place = {f"{sheet} row {sample.row}": sample for sample in samples}
    alike: dict[str, list[tuple[Sample | None, str]]] = defaultdict(list)
    for message in messages:
        kind, (place, _, said) = message, message.partition(": ")
        if sample := by_place.get(place):
            kind = said.replace(str(typed_path(sample.path)), "")
            kind = re.sub(rf"'[^']*'|\b{re.escape(sample.sample)}(?!\w)", "", kind)
        alike[kind].append((sample, message))
    result = []
    for group in alike.values():
        rows = [str(sample.row) for sample, _ in group[_IN_FULL:] if sample]
        result += [message for _, message in (group[:_IN_FULL] if rows[1:] else group)]
        if rows[1:]:
            listed = ", ".join(rows[:_ROWS]) + ", and on" * bool(rows[_ROWS:])
            result.append(f"{sheet}: the same holds for {len(rows):,} more rows: {listed}.")
    return result
