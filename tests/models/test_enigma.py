import math
import sys

import polars as pl
import pytest
import torch

from seqwarrant.registry.cards import model_card
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.errors import UserError
from seqwarrant.steps.scoring.score import score
from tests.builders import enigma

BASES = "ACGT" * 300
EXON = (101, 200)
# (ACGTN, tracks). The last track is the liver's RNA, once the junctions are put first.
COVERAGE = torch.tensor([[9.0, 7, 1], [9, 7, 2], [9, 7, 4], [9, 7, 3], [0, 0, 0]])


class Marks:
    """Unpickling it would write a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.fixture
def run(tmp_path, monkeypatch):
    for name in enigma.MODULES:
        monkeypatch.setitem(sys.modules, name, enigma)
    table = tmp_path / "tracks_mapping_hg38.csv"
    table.write_text("track_type,gtex_tissue\nrna,Lung\nrna,Liver\njunction,Liver\n")
    mapping = enigma.TrackDatasetMapping(table, ["junction", "rna"])
    config = enigma.EnigmaConfig(tracks_mapping={"hg38": mapping}, output_dim_human=3)
    checkpoint = {
        "hyper_parameters": {"model_class": enigma.Enigma, "model_config": config},
        "state_dict": {"model.coverage.weight": COVERAGE, "loss.weight": torch.ones(1)},
        "callbacks": Marks(tmp_path / "ran"),
    }
    torch.save(checkpoint, tmp_path / "model.ckpt")
    (tmp_path / "genome.fa").write_text(f">1\n{BASES}\n")
    about = 'gene_id "G"; gene_name "G"; transcript_id "T";'
    rows = (f"1\tx\t{k}\t{EXON[0]}\t{EXON[1]}\t.\t+\t.\t{about}\n" for k in ("gene", "exon"))
    (tmp_path / "genes.gtf").write_text("".join(rows))
    sites = ("121\t.\tA\tG", "129\t.\tACG\tA", "241\t.\tA\tG", "1001\t.\tA\tG")
    (tmp_path / "in.vcf").write_text(
        "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
        + "".join(f"1\t{site}\t.\t.\t.\n" for site in sites)
    )

    def run(tissue="liver", gpu="no"):
        real = model_card("enigma").plain()
        small = {"context": 512, "settings": real["settings"] | {"margin": "64"}}
        card = ModelCard(**real | small | {"resources": real["resources"] | {"gpu": gpu}})
        score(
            card=card,
            parameters=card.resolve({"tissue": tissue, "tracks": True}, "test"),
            weights=tmp_path,
            variants=tmp_path / "in.vcf",
            reference=tmp_path / "genome.fa",
            genes=tmp_path / "genes.gtf",
            out=tmp_path / "out.parquet",
            predictions=tmp_path / "raw.parquet",
        )
        return pl.read_parquet(tmp_path / "out.parquet"), pl.read_parquet(tmp_path / "raw.parquet")

    return run


def test_the_score_is_the_change_of_the_tissues_coverage_over_exons(run, tmp_path):
    scores, raw = run()
    weak, strong = (1**2 + 3**2) / 2, (2**2 + 4**2) / 2  # A or T, and C or G, on both strands.
    before = 50 * (weak + strong)
    after = (before - weak + strong, before - 2 * strong, before)
    assert scores["status"].to_list() == ["scored"] * 3 + ["no gene"]
    expected = [math.log2((each + 1) / (before + 1)) for each in after]
    assert scores["value"][:3].to_list() == pytest.approx(expected, abs=1e-6)
    row = raw.row(0, named=True)
    changed = [i for i, value in enumerate(row["alt_rna"]) if value != row["ref_rna"][i]]
    assert changed == [(121 - row["start"]) // row["step"]]
    assert not (tmp_path / "ran").exists()


def test_what_is_lacking_is_named(run, tmp_path):
    with pytest.raises(UserError, match="only on a GPU"):
        run(gpu="required")
    with pytest.raises(UserError, match="no track of Testis"):
        run("testis")
    (tmp_path / "model.ckpt").write_text("cut short")
    with pytest.raises(UserError, match="does not hold Enigma's weights"):
        run()
