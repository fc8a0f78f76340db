"""A plain SpliceAI in torch, random weights for it, and a small locus to score."""

import random

import numpy as np
import torch
from safetensors.numpy import save_file
from torch.nn import functional

from seqwarrant.models.splicing import CONTEXT, WEIGHTS_FILE
from seqwarrant.registry.cards import model_card
from seqwarrant.steps.scoring.score import score

STAGES = ((11, 1), (11, 4), (21, 10), (41, 25))


def random_bases(length, seed=0):
    return "".join(random.Random(seed).choices("ACGT", k=length))


def write_random_weights(folder, members=1):
    """In the layout that `convert` writes. Returns each member's tensors."""
    rng = np.random.default_rng(0)
    each = [_random_member(rng) for _ in range(members)]
    stacked = {name: np.array([one[name] for one in each], np.float32) for name in each[0]}
    save_file(stacked, folder / WEIGHTS_FILE)
    return [{name: torch.tensor(all_[m]) for name, all_ in stacked.items()} for m in range(members)]


def _random_member(rng):
    stages = [shape for width, _ in STAGES for shape in [(width, 32, 32)] * 8 + [(1, 32, 32)]]
    tensors = {}
    for number, shape in enumerate([(1, 4, 32), (1, 32, 32), *stages, (1, 32, 3)], 1):
        tensors[f"conv.{number}.kernel"] = rng.normal(0, 0.7 / np.sqrt(shape[0] * shape[1]), shape)
        tensors[f"conv.{number}.bias"] = rng.normal(0, 0.1, shape[2])
    for number in range(1, 33):
        for part, centre in {"gamma": 1, "beta": 0, "mean": 0, "variance": 1}.items():
            tensors[f"norm.{number}.{part}"] = rng.normal(centre, 0.1, 32)
    return tensors


def one_hot(sequences):
    letters = np.array([np.frombuffer(bases.encode(), np.uint8) for bases in sequences])
    return torch.tensor(letters[:, None] == np.frombuffer(b"ACGT", np.uint8)[:, None]).float()


def plain_forward(tensors, bases):
    """(positions, 3) for bases[CONTEXT:-CONTEXT], computing every layer everywhere."""
    return plain_batch(tensors, one_hot([bases]))[0].numpy()


def plain_batch(tensors, sequences):
    convs, norms = iter(range(1, 40)), iter(range(1, 33))

    def conv(x, dilation=1):
        number = next(convs)
        kernel, bias = (tensors[f"conv.{number}.{part}"] for part in ("kernel", "bias"))
        return functional.conv1d(
            x, kernel.permute(2, 1, 0), bias, padding="same", dilation=dilation
        )

    def activate(x):
        number = next(norms)
        parts = (tensors[f"norm.{number}.{part}"] for part in ("mean", "variance", "gamma", "beta"))
        return functional.batch_norm(x, *parts, eps=1e-3).relu()

    x = conv(sequences)
    skip = conv(x)
    for _, dilation in STAGES:
        for _ in range(4):
            x = x + conv(activate(conv(activate(x), dilation)), dilation)
        skip = skip + conv(x)
    return conv(skip)[..., CONTEXT:-CONTEXT].softmax(1).transpose(1, 2)


def write_genome(folder, bases, genes):
    """One contig, chr1. `genes` maps a name to its strand and its transcripts' exons."""
    (folder / "ref.fa").write_text(f">chr1\n{bases}\n")
    lines = [
        f'chr1\t.\texon\t{start}\t{end}\t.\t{strand}\t.\tgene_id "{name}"; '
        f'transcript_id "{name}.{index}";{" tag Ensembl_canonical;" * (index == 0)}\n'
        for name, (strand, *transcripts) in genes.items()
        for index, exons in enumerate(transcripts)
        for start, end in exons
    ]
    (folder / "genes.gtf").write_text("".join(lines))


def write_variants(path, rows):
    """Rows of chrom, pos, ref and alt."""
    lines = ["##fileformat=VCFv4.2", "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO"]
    lines += [f"{chrom}\t{pos}\t.\t{ref}\t{alt}\t.\t.\t." for chrom, pos, ref, alt in rows]
    path.write_text("\n".join(lines) + "\n")
    return path


def score_in_reference(data, model, weights, variants, out, **parameters):
    """On the genome of the makers' own outputs. Predictions go beside `out`, in raw.parquet."""
    card = model_card(model)
    score(
        card=card,
        parameters=card.resolve(parameters, "test"),
        weights=weights,
        variants=variants,
        reference=data / "splicing" / "ref.fa.gz",
        genes=data / "splicing" / "genes.gtf",
        out=out,
        predictions=out.with_name("raw.parquet"),
    )


def info_values(vcf, key):
    """By position, for the records that have the field."""
    records = [line.split("\t") for line in vcf.read_text().splitlines() if line[0] != "#"]
    return {
        int(record[1]): field.removeprefix(f"{key}=")
        for record in records
        for field in record[7].split(";")
        if field.startswith(f"{key}=")
    }
