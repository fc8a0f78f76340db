"""The torch engine beside a plain batched forward pass, on a GPU, with their answers compared.

    python -m benchmarks.gpu WEIGHTS

WEIGHTS is a folder that `seqwarrant models fetch` made. Both are timed warm, from bases to
probabilities in the host's memory. Speed does not depend on the bases, so they are random.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from benchmarks.__main__ import publish
from benchmarks.measure import Row
from seqwarrant.models.splicing import CONTEXT, WEIGHTS_FILE
from seqwarrant.models.splicing.cones import Window
from seqwarrant.models.splicing.edits import Edit
from seqwarrant.models.splicing.engines import load_engine
from tests.builders.splicing import one_hot, plain_batch, random_bases

TOLERANCE = 1e-5
PLAIN_BATCH = 64  # Sequences.
# The label, the distance, each window's alleles, and the bases between them.
WORK = [
    ("Isolated alleles, `-D 50`", 50, 1, 0),
    ("An allele every 800 bases, `-D 50`", 50, 32, 800),
    ("An allele at every base, `-D 50`", 50, 32, 1),
    ("An allele every 800 bases, `-D 1000`", 1000, 32, 800),
]


def window(seed: int, distance: int, alleles: int, gap: int) -> Window:
    edits = []
    for index in range(alleles):
        deleted, alt = [(1, "A"), (1, "C"), (4, "G"), (1, "TTA")][(seed + index) % 4]
        first = CONTEXT + index * gap
        scored = range(first, first + 2 * distance + 1 + len(alt) - deleted)
        edits.append(Edit(first + distance, deleted, alt, scored))
    return Window(random_bases(first + 2 * distance + 1 + CONTEXT, seed), edits)


def plain(members: list[dict], windows: list[Window]) -> list[np.ndarray]:
    """Each allele's REF and ALT go through every layer of every member, as in the makers' code."""
    sequences = [
        text[edit.scored.start - CONTEXT : edit.scored.stop + CONTEXT - shift]
        for bases, edits in windows
        for edit in edits
        for text, shift in ((bases, edit.shift), (edit.applied(bases), 0))
    ]
    longest, found = max(map(len, sequences)), []
    for start in range(0, len(sequences), PLAIN_BATCH):
        batch = sequences[start : start + PLAIN_BATCH]
        x = one_hot([bases.ljust(longest, "N") for bases in batch]).cuda()
        mean = torch.stack([plain_batch(member, x) for member in members]).mean(0).cpu().numpy()
        found += [rows[: len(bases) - 2 * CONTEXT] for rows, bases in zip(mean, batch, strict=True)]
    return found


def timed(work: Callable[[], list]) -> tuple[float, list]:
    """The best of three, since the first includes warming up."""
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        found = work()
        seconds.append(time.perf_counter() - started)
    return min(seconds), found


def rows(weights: Path) -> Iterator[Row]:
    engine = load_engine(weights, "cuda")
    tensors = load_file(weights / WEIGHTS_FILE, "cuda")
    members = [
        dict(zip(tensors, each, strict=True)) for each in zip(*tensors.values(), strict=True)
    ]
    torch.backends.cudnn.benchmark = True
    for label, distance, alleles, gap in WORK:
        windows = [window(seed, distance, alleles, gap) for seed in range(engine.batch // alleles)]
        seconds, pairs = timed(partial(engine.predict, windows))
        ours = np.concatenate([side for pair in pairs for side in pair])
        cells = {torch.cuda.get_device_name(): label}
        cells["seqwarrant, ms an allele"] = f"{1000 * seconds / len(pairs):.2f}"
        for name, tf32 in (("Plain, float32", False), ("Plain, TF32", True)):
            torch.backends.cudnn.allow_tf32 = tf32
            theirs, found = timed(partial(plain, members, windows))
            error = np.abs(np.concatenate(found) - ours).max()
            if error > TOLERANCE and not tf32:
                sys.exit(f"{label}: the probabilities differ by {error}")
            each = 1000 * theirs / len(pairs)
            cells[name] = f"{each:.1f} ({theirs / seconds:.1f}x), differs by {error:.0e}"
        print(*cells.values(), sep=" | ", flush=True)
        yield Row("gpu", cells)


if __name__ == "__main__":
    publish("gpu", list(rows(Path(sys.argv[1]))))
