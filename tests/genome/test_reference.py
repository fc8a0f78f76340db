import gzip
import os
from pathlib import Path

import pysam
import pytest

from seqwarrant.genome.contigs import build_of
from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import Region, parse_region
from seqwarrant.steps import prepare
from tests.builders.genome import write_fasta

FASTA = b">chr1 first\nACGTac\ngtNN\n>chrM\nGGCC\n"


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def reference(tmp_path):
    return Reference(
        write_fasta(tmp_path / "r.fa", {"chr2": "A" * 30, "chr1": "C" * 20, "chrM": "G"})
    )


@pytest.mark.parametrize("opener", [open, gzip.open, pysam.BGZFile])
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_any_packing_is_read_and_nothing_is_written_beside_it(tmp_path, opener, mark):
    path = tmp_path / "génome 'one'.fasta"
    with opener(str(path), "wb") as file:
        file.write(mark + FASTA.replace(b"\n", b"\r\n"))
    reference = Reference(path)
    assert reference.lengths == {"chr1": 10, "chrM": 4}
    assert reference.fetch("chr1", -5, 50) == "ACGTACGTNN"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("opener", [open, pysam.BGZFile])
@pytest.mark.parametrize(
    ("older", "dated"),
    [
        (FASTA.replace(b"chr1", b"chr7"), (2**33, 2**33)),
        # A download keeps its server's date, which may be before the index's.
        (FASTA.replace(b"chr", b""), (0, 0)),
        (FASTA.replace(b"chrM", b"chrX"), (0, 0)),
        (FASTA[: FASTA.index(b">chrM")], (0, 0)),
        (FASTA + b"AA\n", (0, 0)),
    ],
)
def test_a_stale_index_is_not_believed(tmp_path, opener, older, dated):
    path = tmp_path / "r.fa"
    with opener(str(path), "wb") as file:
        file.write(older)
    pysam.faidx(str(path))
    with opener(str(path), "wb") as file:
        file.write(FASTA)
    os.utime(path, dated)
    assert Reference(path).lengths == {"chr1": 10, "chrM": 4}


@pytest.mark.parametrize("opener", [open, pysam.BGZFile])
def test_a_sound_index_is_used(tmp_path, opener):
    with opener(str(tmp_path / "r.fa"), "wb") as file:
        file.write(b">a\n" + b"ACGT\r\n" * 30_000 + FASTA)
    pysam.faidx(str(tmp_path / "r.fa"))
    assert Reference(tmp_path / "r.fa").fetch("chrM", 0, 9) == "GGCC"
    assert not list(Path(os.environ["XDG_CACHE_HOME"]).iterdir())


def test_preparing_gives_a_plain_indexed_fasta_whatever_windows_did(tmp_path):
    (tmp_path / "in").write_bytes(gzip.compress(b"\xef\xbb\xbf" + FASTA.replace(b"\n", b"\r\n")))
    prepare.reference(fasta=tmp_path / "in", out=tmp_path / "out.fa")
    assert (tmp_path / "out.fa").read_bytes() == FASTA
    assert (tmp_path / "out.fa.fai").read_text().startswith("chr1\t10\t")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"@read\nACGT\n", "not a FASTA"),
        (b">a\nAC\nACGT\nAC\n", "differ in length"),
        (gzip.compress(FASTA, mtime=0)[:-9], "truncated"),
    ],
)
def test_a_faulty_fasta_is_refused(tmp_path, content, message):
    (tmp_path / "r.fa").write_bytes(content)
    with pytest.raises(UserError, match=rf"r\.fa .*{message}"):
        Reference(tmp_path / "r.fa")


def test_contigs_match_under_other_spellings(reference):
    given = {"1": 20, "NC_000002.12": None, "MT": 1, "decoy": 5}
    assert reference.match(given, "f") == {"1": "chr1", "NC_000002.12": "chr2", "MT": "chrM"}


def test_another_mitochondrion_is_left_unmatched(reference):
    assert reference.match({"1": 20, "MT": 16569}, "f") == {"1": "chr1"}


def test_another_build_is_named(reference):
    with pytest.raises(UserError, match=r"a\.vcf is from GRCh37: its contig 1 has 249,250,621"):
        reference.match({"1": 249250621}, "a.vcf")
    assert build_of({"chrX": 156040895}) == "GRCh38"


def test_regions_take_the_spelling_order_and_ends_of_the_reference(reference):
    given = map(parse_region, ["1:5-99", "chr1:1-6", "2"])
    assert reference.regions(given) == [Region("chr2", 0, 30), Region("chr1", 0, 20)]


@pytest.mark.parametrize(("region", "message"), [("chr9", "no contig"), ("1:21", "past the end")])
def test_a_region_off_the_reference_is_refused(reference, region, message):
    with pytest.raises(UserError, match=message):
        reference.regions([parse_region(region)])
