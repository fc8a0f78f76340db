"""What was found in sound samples before, so that a changed plan opens only its new files."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from seqwarrant.steps.preflight.inspection import Inspection
from seqwarrant.storage.atomic import write_bytes
from seqwarrant.storage.digests import canonical


class Memory:
    def __init__(self, file: Path, keys: Mapping[str, str]) -> None:
        """`keys` has, for each sample in turn, a digest of all that its inspection depends on."""
        self._file, self._keys = file, keys
        self._kept: dict[str, dict[str, Any]] = {}
        with suppress(OSError, ValueError):  # Losing it costs time, and nothing else.
            stored = json.loads(file.read_bytes())
            # What is not of today's samples is forgotten, so the file does not grow.
            self._kept = {key: stored[key] for key in keys.values() if key in stored}
        # The largest is opened again, since the cost of scoring is judged by its alleles.
        if self._kept:
            del self._kept[max(self._kept, key=lambda key: self._kept[key]["records"])]

    def recall(self, sample: str, found: Inspection) -> bool:
        vars(found).update(kept := self._kept.get(self._keys[sample], {}))
        return bool(kept)

    def note(self, sample: str, found: Inspection) -> None:
        if not found.problems:
            # Only these are reported, and GRCh38 with its decoys has over 3,000 contigs.
            respelled = {its: ours for its, ours in found.contigs.items() if its != ours}
            self._kept[self._keys[sample]] = vars(found) | {"alleles": None, "contigs": respelled}

    def save(self) -> None:
        with suppress(OSError):  # The folder may be read-only.
            write_bytes(self._file, canonical(self._kept))
