"""The real command with the real weights, against each maker's own program."""

import json
import os
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from seqwarrant.storage.locations import PACKAGE
from tests.builders.splicing import random_bases, write_genome, write_variants

pytestmark = pytest.mark.usefixtures("ci_spliceai", "spliceai")


def run(*arguments, python=(), **environment):
    """As a job runs it."""
    command = [
        sys.executable,
        "-I",
        *python,
        PACKAGE / "__main__.py",
        "score",
        *map(str, arguments),
    ]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def entries(vcf, key):
    """By position, REF, ALT and gene, in the file's order: four scores, then four offsets."""
    found = {}
    for line in vcf.read_text().splitlines():
        if not line.startswith("#"):
            _, pos, _, ref, _, _, _, info = line.split("\t")
            values = dict(pair.split("=") for pair in info.split(";") if "=" in pair)
            for entry in filter(None, values.get(key, "").split(",")):
                alt, gene, *numbers = entry.split("|")
                found[pos, ref, alt, gene] = None if "." in numbers else list(map(float, numbers))
    return found


def assert_same_scores(ours, theirs):
    assert list(ours) == list(theirs)
    for key, expected in theirs.items():
        assert ours[key] is not None
        if expected:  # SpliceAI gives dots for two long alleles.
            assert ours[key][:4] == expected[:4], key
            assert all(ours[key][i + 4] == expected[i + 4] for i in range(4) if expected[i]), key


def score_references(data, out, name, genes, *options):
    folder = data / "splicing"
    files = ["-I", folder / f"{name}.in.vcf", "-R", folder / "ref.fa.gz", "-A", folder / genes]
    done = run(*files, "-O", out, *options)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("name", "genes", "options"),
    [
        ("spliceai.d50", "genes.tsv", []),
        ("spliceai.d50", "genes.gtf", []),
        ("spliceai.d500-masked", "genes.tsv", ["-D", 500, "-M", 1]),
        ("spliceai.d500-masked", "genes.gtf", ["--parameters", '{"distance": 500, "mask": true}']),
    ],
)
def test_scores_and_probabilities_equal_spliceais(data, tmp_path, name, genes, options):
    out, raw = tmp_path / "out.vcf", tmp_path / "raw.parquet"
    score_references(data, out, name, genes, "--model", "spliceai", "--predictions", raw, *options)
    theirs = entries(data / "splicing" / f"{name}.out.vcf", "SpliceAI")
    assert_same_scores(entries(out, "SpliceAI"), theirs)

    saved = {
        "{pos}|{ref}|{alt}|{gene}".format(**row): row
        for row in pl.read_parquet(raw).iter_rows(named=True)
    }
    arrays = np.load(data / "splicing" / f"{name}.raw.npz")
    assert len(arrays) >= 40
    for key, expected in arrays.items():
        subject, _, side = key.rpartition("|")
        row = saved[subject]
        acceptor, donor = np.array([row[f"{side}_acceptor"], row[f"{side}_donor"]])
        found = np.stack([1 - acceptor - donor, acceptor, donor], axis=1)
        np.testing.assert_allclose(found[:: int(row["strand"] + "1")], expected, rtol=0, atol=1e-5)


def as_gtf(table, path):
    """A transcript for each junction border of CI-SpliceAI's table."""
    lines = []
    for gene in pl.read_csv(table, infer_schema=False).iter_rows(named=True):
        exons = [(gene["start"], end) for end in gene["jn_start"].split(",")]
        exons += [(start, gene["end"]) for start in gene["jn_end"].split(",")]
        for index, (start, end) in enumerate(exons):
            names = f'gene_id "{gene["gene_id"]}.7"; transcript_id "{gene["gene_id"]}t{index}";'
            lines.append(
                f"{gene['chr']}\t.\texon\t{start}\t{end}\t.\t{gene['strand']}\t.\t{names}\n"
            )
    path.write_text("".join(lines))
    return path


@pytest.mark.parametrize("kind", ["table", "gtf"])
def test_scores_equal_ci_spliceais(data, tmp_path, kind):
    genes = data / "splicing" / "ci-spliceai.genes.csv"
    if kind == "gtf":
        genes = as_gtf(genes, tmp_path / "genes.gtf")
    score_references(data, tmp_path / "out.vcf", "ci-spliceai.d50", genes, "-D", 50)
    theirs = entries(data / "splicing" / "ci-spliceai.d50.out.vcf", "CISpliceAI")
    assert_same_scores(entries(tmp_path / "out.vcf", "CISpliceAI"), theirs)


@pytest.fixture
def files(tmp_path):
    bases = random_bases(40_000)
    write_genome(tmp_path, bases, {"G": ("+", [(100, 900)]), "H": ("-", [(800, 30_000)])})
    rows = [("chr1", pos, bases[pos - 1], bases[pos - 1] + "GT") for pos in (500, 850, 20_000)]
    vcf = write_variants(tmp_path / "in.vcf", [*rows, ("chr1", 9, bases[8], "*")])
    return ["-I", vcf, "-R", tmp_path / "ref.fa", "-A", tmp_path / "genes.gtf", "-D", 20]


def test_threads_change_no_byte(files, tmp_path):
    def outputs(threads):
        paths = [tmp_path / f"{name}{threads}.parquet" for name in ("scores", "raw")]
        done = run(
            *files, "-O", paths[0], "--predictions", paths[1], "--threads", threads, "--json"
        )
        assert json.loads(done.stdout)["alleles"] == {"scored": 3, "spanning deletion": 1}
        return [path.read_bytes() for path in paths]

    assert outputs(1) == outputs(3)


def test_scoring_needs_no_torch_and_keeps_its_machine_code_in_the_users_cache(files, tmp_path):
    cache = tmp_path / "cache"
    done = run(
        *files, "-O", tmp_path / "out.tsv", python=["-X", "importtime"], NUMBA_CACHE_DIR=str(cache)
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert imported & {"numba", "torch", "h5py"} == {"numba"}
    assert len(list(cache.glob("*/*/kernel.convolve*.nbc"))) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--parameters", "distance=5"], "--parameters is 'distance=5'. Give JSON"),
        (["--device", "tpu"], "Give cpu or cuda"),
    ],
)
def test_a_bad_option_gets_a_message_and_no_output(files, tmp_path, options, message):
    done = run(*files, "-O", tmp_path / "out.vcf", *options)
    assert done.returncode == 1
    assert message in done.stderr
    assert not (tmp_path / "out.vcf").exists()
