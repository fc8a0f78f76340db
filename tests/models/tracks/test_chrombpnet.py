import io
import json
import shutil
import sys
import tarfile

import numpy as np
import polars as pl
import pytest
import torch

from seqwarrant.models.tracks.archives import FOLDS
from seqwarrant.registry import weights
from seqwarrant.registry.cards import model_card
from seqwarrant.registry.routing import Need, route
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.yaml_text import parse_yaml
from tests.builders.splicing import random_bases, write_genome
from tests.builders.tracks import TUTORIAL, libraries, plain_pair, scored, write_fold

BASES = random_bases(1999) + "CATGCA" + random_bases(2000, seed=1)


@pytest.fixture(scope="module")
def bpnet():
    sys.path.append(path := str(libraries("chrombpnet")))
    from bpnetlite.bpnet import BPNet

    yield BPNet
    sys.path.remove(path)


def test_a_trained_bpnet_gives_its_reference_outputs(bpnet, data, tmp_path):
    settings = parse_yaml(json.dumps(TUTORIAL), "card")  # As a card's are read: all of it text.
    card = model_card("chrombpnet-k562").model_copy(update={"settings": settings})
    shutil.copy(data / "bpnet" / TUTORIAL["members"][0], tmp_path)
    (tmp_path / "genes.gtf").write_text('chr19\t.\texon\t1\t9\t.\t+\t.\tgene_id "G";\n')
    wanted = pl.read_csv(data / "bpnet/reference.tsv", separator="\t")
    rows = wanted.select("chrom", "pos", "ref", "alt").rows()
    scores, _ = scored(card, tmp_path, rows, data / "splicing/ref.fa.gz")
    found = scores.pivot("metric", index="pos", values="value")
    assert found["score"].to_list() == pytest.approx(wanted["logfc"].to_list(), abs=1e-5)
    assert found["jsd"].to_list() == pytest.approx(wanted["jsd"].to_list(), abs=1e-5)
    assert found["ref_counts"].log().to_list() == pytest.approx(wanted["logcount_ref"].to_list())


def plainly(fold, ref, alt):
    counts, profiles = [], []
    for window in plain_pair(BASES, 2000, ref, alt, 2114):
        bases = torch.tensor(window.T[None])
        with torch.no_grad():
            plus, minus = fold(bases), fold(bases.flip(1, 2))
        counts.append((plus[1].exp() + minus[1].exp()).item() / 2)
        profiles.append(((plus[0] + minus[0].flip(2)) / 2).double().flatten().softmax(0).numpy())
    coverage = profiles[0] * counts[0]
    if gap := len(alt) - len(ref):
        longer, shorter = profiles[::-1] if gap > 0 else profiles
        profiles = [np.delete(longer, range(501, 501 + abs(gap))), shorter[: -abs(gap)]]
    p, q = (each / each.sum() for each in profiles)
    divergence = sum((each * np.log2(2 * each / (p + q))).sum() for each in (p, q)) / 2
    return np.log2(counts[1] / counts[0]), divergence**0.5, coverage


def archive(path, members):
    with tarfile.open(path, "w:gz") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return path


def member(fold, folder="."):
    return f"{folder}/fold_{fold}/model.chrombpnet_nobias.fold_{fold}.ENCSR000AAA.h5"


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    monkeypatch.setenv("SEQWARRANT_HOME", str(tmp_path / "home"))
    card = model_card("chrombpnet-hepg2")
    return lambda members: weights.fetch(card, source=archive(tmp_path / "a.tar.gz", members))


def test_five_folds_from_an_archive_score_as_the_library_does(bpnet, fetch, tmp_path):
    members = {}
    for fold in range(5):
        write_fold(content := io.BytesIO(), fold)
        members[member(fold)] = content.getvalue()
    folder = shutil.copytree(fetch(members), tmp_path / "run")
    write_genome(folder, BASES, {"G": ("+", [(1, 9)])})
    alleles = [("C", "T"), ("CA", "GG"), ("CATG", "C"), ("C", "CGGTT")]
    rows = [("chr1", 2000, *allele) for allele in alleles]
    scores, raw = scored(model_card("chrombpnet-hepg2"), folder, rows, tracks=True)
    folds = [bpnet.from_chrombpnet(folder / name) for name in FOLDS]
    assert set(scores["tissue"]) == {"HepG2"}
    for ref, alt in alleles:
        wanted = zip(*(plainly(fold, ref, alt) for fold in folds), strict=True)
        logfc, jsd, coverage = (np.mean(each, axis=0) for each in wanted)
        found = dict(scores.filter(ref=ref, alt=alt).select("metric", "value").rows())
        assert (found["score"], found["jsd"]) == pytest.approx((logfc, jsd), abs=5e-6)
        assert abs(logfc) > 1e-4
        saved = raw.filter(ref=ref, alt=alt).row(0, named=True)
        assert saved["start"] == 1500
        np.testing.assert_allclose(saved["ref_coverage"], coverage, rtol=1e-4)
    assert raw.filter(ref="CATG")["alt_coverage"][0].is_null().arg_true().to_list() == [
        501,
        502,
        503,
    ]

    (folder / FOLDS[3]).write_bytes(b"cut short")
    with pytest.raises(UserError, match=r"fold_3\.h5 is not a model of ChromBPNet HepG2"):
        scored(model_card("chrombpnet-hepg2"), folder, rows)


def test_an_archive_cannot_choose_where_its_files_go(fetch, tmp_path):
    folder = fetch({member(fold, "../.."): b"weights" for fold in range(5)} | {"../x.h5": b"x"})
    assert sorted(tmp_path.rglob("*.h5")) == [folder / name for name in FOLDS]


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ({member(4): "elsewhere.h5"}, "no bias-free model for fold_4"),
        ({member(0, "b"): b"x"}, "doubled"),
    ],
)
def test_an_archive_needs_each_fold_once_as_a_plain_file(fetch, last, message):
    with pytest.raises(UserError, match=message):
        fetch({member(fold): b"weights" for fold in range(4)} | last)


@pytest.mark.parametrize(
    ("tissue", "cells"),
    [
        ("erythroid", "k562"),
        ("liver", "hepg2"),
        ("LCL", "gm12878"),
        ("imr90", "imr90"),
        ("stem cell", "h1"),
    ],
)
def test_a_tissue_finds_its_cell_line(tissue, cells):
    assert route(Need(task="accessibility", tissue=tissue), {}).card.name == f"chrombpnet-{cells}"
