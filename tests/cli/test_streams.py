"""The step commands' files: pipes, and names that a library could take for something else."""

import gzip
import io
import os
import shutil
from pathlib import Path

import polars as pl
import pysam.bcftools
import pytest

from seqwarrant.cli.annotate import annotate as command
from tests.builders.genome import transcript_lines, write_fasta, write_gtf, write_vcf
from tests.builders.project import seqwarrant

ANNOTATED = "chr1\t4\t.\tT\tA\t.\t.\tCONSEQUENCE=A|G|id_G|G.t|missense_variant|moderate|S2T\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write_fasta(tmp_path / "r.fa", {"chr1": "ATGTCAAAATAA"})
    write_gtf(tmp_path / "g.gtf", transcript_lines("G", "1", "+", [(1, 12)], [(1, 12)]))
    write_vcf(tmp_path / "v.vcf", ["chr1 4 . T A"], contigs={"chr1": 12})
    return tmp_path


def annotate(folder, variants, out, reference="r.fa", genes="g.gtf"):
    options = {"input": variants, "output": out, "reference": reference, "genes": genes}
    return seqwarrant(folder, "annotate", *(f"--{key}={value}" for key, value in options.items()))


def pipe(content):
    reading, writing = os.pipe()
    os.write(writing, content)
    os.close(writing)
    return os.fdopen(reading)


def test_variants_can_be_piped_in_and_out(folder, monkeypatch):
    with pipe(gzip.compress((folder / "v.vcf").read_bytes())) as given:
        monkeypatch.setattr("sys.stdin", given)
        monkeypatch.setattr("sys.stdout", out := io.TextIOWrapper(io.BytesIO()))
        command(Path("-"), Path("-"), reference=folder / "r.fa", genes=folder / "g.gtf")
    assert out.buffer.getvalue().decode().endswith(ANNOTATED)


def test_a_substituted_process_is_read_or_refused_by_its_name(folder):
    with pipe((folder / "v.vcf").read_bytes()) as given:
        annotate(folder, name := f"/dev/fd/{given.fileno()}", "o.vcf").ok()
        assert (folder / "o.vcf").read_text().endswith(ANNOTATED)
        assert f"{name} is not a VCF" in annotate(folder, name, "o.vcf").text
        assert f"{name} is a pipe" in annotate(folder, "v.vcf", "o.vcf", genes=name).text


@pytest.mark.parametrize("name", ["-a 'é\" [1]*{x}", "data:x", "~"])
def test_a_name_is_only_a_name(folder, name):
    pysam.bcftools.view("-Ob", f"-o{folder}/{name}.bcf", f"{folder}/v.vcf", catch_stdout=False)
    shutil.copy(folder / "r.fa", folder / f"{name}.fa")
    annotate(folder, f"{name}.bcf", f"{name}.vcf.gz", f"{name}.fa").ok()
    assert gzip.decompress((folder / f"{name}.vcf.gz").read_bytes()).decode().endswith(ANNOTATED)
    annotate(folder, f"{name}.bcf", f"{name}.parquet").ok()
    annotate(folder, f"{name}.parquet", "o.tsv").ok()
    assert pl.read_csv(folder / "o.tsv", separator="\t")["protein_change"].item() == "S2T"


def test_records_on_no_contig_of_the_reference_are_refused(folder):
    write_vcf(folder / "v.vcf", ["scaffold1 4 . T A"])
    for out in ("o.vcf", "o.tsv"):
        assert "no record on a contig of the reference" in annotate(folder, "v.vcf", out).text


def test_pgx_does_not_write_over_its_input(folder):
    shutil.copy(folder / "v.vcf", folder / "v.tsv")
    refusal = seqwarrant(folder, "pgx", "-I", "v.tsv", "-O", "v.tsv", "--definitions", ".")
    assert "v.tsv is an input" in refusal.text
