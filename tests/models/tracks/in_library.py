"""Checks that need a library whose pins conflict with the tests': `in_library.py MODEL FOLDER`."""

import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import torch

from seqwarrant.models.adapter import adapter_for
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.errors import UserError
from tests.builders.splicing import random_bases, write_genome
from tests.builders.tracks import plain_pair, scored

POS = 7000
BASES = random_bases(POS - 1) + "CATG" + random_bases(7000, seed=1)


def shrunk(name, context, **settings):
    card = model_card(name)
    return card.model_copy(update={"context": context, "settings": card.settings | settings})


def stir(model):
    """The libraries start attention's output at zero, which would hide its faults."""
    for name, tensor in model.named_parameters():
        if "to_out" in name:
            torch.nn.init.normal_(tensor, std=0.1)
    return model.eval()


def metrics(scores, **where):
    return dict(scores.filter(**where).select("metric", "value").rows())


def enformer(folder):
    from enformer_pytorch import Enformer
    from enformer_pytorch.modeling_enformer import Attention

    # TensorFlow's positional encoding fixes the attention's length and width.
    shape = {"dim": 192, "heads": 1, "depth": 1, "num_downsamples": 3, "dim_divisible_by": 32}
    model = stir(Enformer.from_hparams(**shape, target_length=16, output_heads={"human": 5}))
    model.config.save_pretrained(folder)
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    for module in model.modules():
        if isinstance(module, Attention):
            module.use_tf_gamma = True
    described = [
        "DNASE:HepG2",
        "DNASE:K562",
        "CAGE:a:K562 ENCODE",
        "DNASE:K562 G1",
        "CAGE:K562 ENCODE",
    ]
    table = pl.DataFrame({"description": described}).with_row_index()
    table.write_csv(folder / "targets_human.txt", separator="\t")
    write_genome(folder, BASES, {"G": ("+", [(1, 9)])})

    card, rows = shrunk("enformer", 12288, bins=16, step=8), [("chr1", POS, "C", "T")]
    scores, raw = scored(card, folder, rows, tissue="K562", tracks=True)
    ref, alt = (
        (model(bases)["human"] + model(bases.flip(0, 1))["human"].flip(0)).numpy() / 2
        for bases in map(torch.tensor, plain_pair(BASES, POS, "C", "T", 12288))
    )
    change = (alt - ref).mean(axis=0)
    wanted = {"score": change[[2, 4]].mean(), "dnase": change[1]}
    assert metrics(scores, pos=POS) == pytest.approx(wanted, rel=0.01)
    assert raw.select("start", "step").row(0) == (POS - 64, 8)
    np.testing.assert_allclose(raw["alt_dnase"][0], alt[:, 1], rtol=2e-6)

    with pytest.raises(UserError, match="no CAGE track described as 'liver"):
        scored(card, folder, rows, tissue="liver")
    table.reverse().write_csv(folder / "targets_human.txt", separator="\t")
    with pytest.raises(UserError, match="does not describe the 5 tracks"):
        scored(card, folder, rows, tissue="K562")
    tensors = {key: value for key, value in model.state_dict().items() if "_heads" not in key}
    torch.save(tensors, folder / "pytorch_model.bin")
    with pytest.raises(UserError, match=r"_heads\S+ is missing"):
        scored(card, folder, rows, tissue="K562")


def borzoi(folder):
    from borzoi_pytorch.gene_utils import Gene
    from borzoi_pytorch.pytorch_borzoi_model import DIR, TRACKS_DF, Borzoi
    from borzoi_pytorch.pytorch_borzoi_utils import undo_squashed_scale

    shape = {"dim": 32, "heads": 2, "depth": 1, "attn_dim_key": 8, "attn_dim_value": 8}
    model = stir(Borzoi.from_hparams(**shape, bins_to_return=12))
    sample = torch.tensor(plain_pair(BASES, POS, "C", "T", 512)[0].T[None])
    spread = model.human_head(model(sample, return_embeddings=True)[1]).std()
    model.human_head.weight *= 150 / spread  # So that some bins pass the soft clip.
    model.save_pretrained(folder)
    genes = {
        "PLUS": ("+", [(6500, 6850), (6990, 7031)], [(7000, 7033)]),
        "MINUS": ("-", [(6960, 7010), (7150, 7400)]),
        "AROUND": ("+", [(6000, 6807), (7192, 7300)]),
    }
    write_genome(folder, BASES, genes)

    card = shrunk("borzoi", 512, bins=12)
    rows = [("chr1", POS, "C", "T"), ("chr1", POS, "CATG", "C"), ("chr1", 1, BASES[0], "N")]
    scores, raw = scored(card, folder, rows, tissue="K562", tracks=True)
    assert scores.filter(metric="score").select("pos", "gene", "status").rows() == [
        (1, None, "no gene"),
        *[(POS, "PLUS", "scored"), (POS, "MINUS", "scored")] * 2,
    ]
    pairs = TRACKS_DF.strand_pair.tolist()
    ref, alt = (
        (model(bases.T[None])[0] + model(bases.flip(0, 1).T[None])[0][pairs].flip(1)) / 2
        for bases in map(torch.tensor, plain_pair(BASES, POS, "C", "T", 512))
    )
    rna = TRACKS_DF[TRACKS_DF.description == "RNA:K562"]
    assert (ref[rna.index.tolist()] > 0.3 * 384).any()
    for name in ("PLUS", "MINUS"):
        strand, *transcripts = genes[name]
        gene = Gene("chr1", strand, {})
        for start, end in (exon for exons in transcripts for exon in exons):
            gene.add_exon(start - 1, end)
        bins = sorted(set(gene.output_slice(POS - 1 - 192, 384, 32)))
        own = rna[rna.identifier.str.endswith(strand) | (rna.strand_pair == rna.index)]
        before, after = (
            torch.stack([undo_squashed_scale(x[i], track_scale=s) for i, s in own.scale.items()])
            for x in (ref, alt)
        )
        sed = (after[:, bins].sum(1) + 1).log2() - (before[:, bins].sum(1) + 1).log2()
        found = metrics(scores, alt="T", gene=name)
        assert found["score"] == pytest.approx(sed.mean().item(), rel=1e-3)
        assert set(found) == {"score", "cage", "dnase"}
        saved = raw.filter(alt="T", gene=name)["ref_rna"][0]
        np.testing.assert_allclose(saved, before.mean(0), rtol=1e-3, atol=1e-3)

    for name in ("borzoi", "enformer"):  # Their CAGE and DNase experiments are the same.
        for tissue in (card := model_card(name)).tissues:
            adapter = adapter_for(card, {"tissue": tissue}, pl.DataFrame())
            chosen = adapter.choose(DIR / "precomputed/targets.txt", 7611)
            assert set(chosen["strand_pair"]) == set(chosen["track"])
            assert all(tissue in text for text in chosen["description"])


if __name__ == "__main__":
    torch.manual_seed(0)
    with torch.no_grad():
        {"enformer": enformer, "borzoi": borzoi}[sys.argv[1]](Path(sys.argv[2]))
