"""The ChromBPNet adapter beside bpnet-lite's `predict`, on the tutorial BPNet."""

import shutil
import sys
import time

import numpy as np
import torch
from safetensors.torch import load_file

from benchmarks.measure import Row
from seqwarrant.genome.reference import Reference
from seqwarrant.registry.cards import model_card
from tests.builders.tracks import TUTORIAL, libraries, plain_pair, scored


def plain(weights, genome, alleles):
    from bpnetlite.bpnet import BPNet
    from tangermeme.predict import predict

    model = BPNet(**TUTORIAL["architecture"])
    model.load_state_dict(load_file(weights))
    pairs = [
        plain_pair(genome.fetch(chrom, pos - 2000, pos + 2000), 2000, ref, alt, 2114)
        for chrom, pos, ref, alt in alleles
    ]
    bases = torch.tensor(np.concatenate(pairs)).transpose(1, 2).contiguous()
    counts = predict(model, bases, device="cpu")[1].numpy().reshape(-1, 2)
    return (counts[:, 1] - counts[:, 0]) / np.log(2)


def rows(data, scratch):
    sys.path.append(str(libraries("chrombpnet")))
    torch.set_num_threads(1)
    card = model_card("chrombpnet-k562").model_copy(update={"settings": TUTORIAL})
    weights = shutil.copy(data / "bpnet" / TUTORIAL["members"][0], scratch)
    (scratch / "genes.gtf").write_text('chr19\t.\texon\t1\t9\t.\t+\t.\tgene_id "G";\n')
    genome = Reference(data / "splicing" / "ref.fa.gz")
    sites = enumerate(genome.fetch("chr19", 770_400, 770_520), 770_401)
    snvs = [("chr19", pos, ref, alt) for pos, ref in sites for alt in "ACGT" if alt != ref]
    plain(weights, genome, snvs[:1])  # Imports are left out of both times.
    for work, alleles in (("every SNV of 40 bases", snvs[:120]), ("120 separate SNVs", snvs[::3])):
        started = time.process_time()
        wanted = plain(weights, genome, alleles)
        theirs = time.process_time() - started
        scores, _ = scored(card, scratch, alleles, genome.path)
        ours = time.process_time() - started - theirs
        if not np.allclose(scores.filter(metric="score")["value"], wanted, atol=1e-5):
            sys.exit("bpnet-lite's scores differ from ours.")
        yield Row(
            "models",
            {
                "Model": "ChromBPNet's adapter, tutorial BPNet",
                "Work": work,
                "Maker's loop, CPU s": f"{theirs:.1f}",
                "seqwarrant, CPU s": f"{ours:.1f}",
                "Times as fast": f"{theirs / ours:.1f}",
            },
        )
