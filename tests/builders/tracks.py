"""The track models' libraries, kept apart as their pins conflict, and small files for them."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import numpy as np
import polars as pl

from seqwarrant.steps.scoring.score import score
from tests.builders.splicing import write_variants

ROOT = Path(__file__).parents[2]
# A card's settings for bpnet-lite's tutorial model, which has two strands of output.
TUTORIAL = {
    "members": ["bpnet_example.safetensors"],
    "architecture": {"n_outputs": 2, "n_control_tracks": 0, "trimming": 557},
    "both_strands": False,
}
_HUB = ["transformers", "tokenizers", "huggingface-hub", "einops"]
# What each environment has, and the tests' own lacks, that its adapter imports.
_NEEDED = {
    "chrombpnet": ["bpnet-lite", "tangermeme"],
    "enformer": ["enformer-pytorch", "pyfaidx", *_HUB],
    "borzoi": ["borzoi-pytorch", "intervaltree", *_HUB],
}


def libraries(environment):
    """A folder with them, at the environment's pins. It is kept between runs."""
    words = (ROOT / "envs" / f"{environment}.yaml").read_text().split()
    pins = [word for word in words if word.partition("==")[0] in _NEEDED[environment]]
    key = hashlib.sha256(f"{sys.version} {pins}".encode()).hexdigest()[:8]
    folder = ROOT / "build" / "libraries" / f"{environment}-{key}"
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as scratch:
            pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile"]
            subprocess.run([*pip, "--target", f"{scratch}/new", *pins], check=True)
            if not folder.is_dir():
                Path(scratch, "new").rename(folder)
    return folder


def variables(environment):
    """For a process that sees those libraries first."""
    path = [str(libraries(environment)), str(ROOT), *filter(None, [os.getenv("PYTHONPATH")])]
    return os.environ | {"PYTHONPATH": os.pathsep.join(path), "OMP_NUM_THREADS": "1"}


def scored(card, folder, rows, reference=None, **parameters):
    """Scores and predictions, with the weights, genes.gtf and ref.fa in `folder`."""
    out, raw = folder / "out.parquet", folder / "raw.parquet"
    score(
        card=card,
        parameters=card.resolve(parameters, "test"),
        weights=folder,
        variants=write_variants(folder / "in.vcf", rows),
        reference=reference or folder / "ref.fa",
        genes=folder / "genes.gtf",
        out=out,
        predictions=raw,
    )
    return pl.read_parquet(out), pl.read_parquet(raw)


def plain_pair(bases, pos, ref, alt, length):
    """REF's and ALT's windows, one-hot (bases, ACGT), for an allele far from the contig's ends."""
    first = pos - 1 - length // 2
    changed = bases[: pos - 1] + alt + bases[pos - 1 + len(ref) :]
    letters = (np.array(list(each[first : first + length])) for each in (bases, changed))
    return [(each[:, None] == np.array(list("ACGT"))).astype(np.float32) for each in letters]


def write_fold(path, seed, filters=8):
    """Random weights, laid out as Keras saves ChromBPNet's bias-free model."""
    shapes = {
        "1st_conv": (21, 4, filters),
        **{f"{layer}conv": (3, filters, filters) for layer in range(1, 9)},
        "prof_out_precrop": (75, filters, 1),
        "logcount_predictions": (filters, 1),
    }
    random = np.random.default_rng(seed)
    with h5py.File(path, "w") as file:
        for name, shape in shapes.items():
            layer = file.create_group("model_weights/" + f"wo_bias_bpnet_{name}/" * 2)
            spread = np.prod(shape[:-1]) ** -0.5
            layer["kernel:0"] = random.normal(0, spread, shape).astype(np.float32)
            layer["bias:0"] = random.normal(0, 0.1, shape[-1]).astype(np.float32)
