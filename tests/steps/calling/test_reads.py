import gzip

import pysam
import pytest

from seqwarrant.spec.errors import UserError
from seqwarrant.steps.calling.reads import index
from tests.builders.reads import genome, truncate, write_fasta, write_reads, write_unaligned

CONTIGS = genome(chr1=30_000, chr2=500)


@pytest.fixture
def fasta(tmp_path):
    return write_fasta(tmp_path / "ref.fa", CONTIGS)


@pytest.mark.parametrize("cram", [False, True])
def test_the_index_is_made_away_from_the_reads(tmp_path, fasta, cram):
    (tmp_path / "in").mkdir()
    reads = write_reads(tmp_path / "in/S.reads", CONTIGS, cram_reference=cram and fasta)
    out = tmp_path / "work/S.index"
    index(reads=reads, reference=fasta, out=out, threads=2)
    with pysam.AlignmentFile(reads, index_filename=str(out), reference_filename=str(fasta)) as file:
        assert file.count("chr2") == 81
    assert list(reads.parent.iterdir()) == [reads]


@pytest.mark.parametrize("cram", [False, True])
@pytest.mark.parametrize("fault", ["truncated", "holed", "not sorted"])
def test_damaged_or_unsorted_reads_are_refused_by_name(tmp_path, fasta, cram, fault):
    reads = write_reads(
        tmp_path / "S.reads", CONTIGS, cram_reference=cram and fasta, shuffled=fault == "not sorted"
    )
    ending = reads.read_bytes()[-38 if cram else -28 :]
    if fault != "not sorted":
        reads.write_bytes(truncate(reads).read_bytes() + ending * (fault == "holed"))
    expected = fault.replace("holed", "truncated")
    with pytest.raises(UserError, match=f"S.reads is {expected}"):
        index(reads=reads, reference=fasta, out=tmp_path / "index")
    assert not (tmp_path / "index").exists()


def test_a_cram_made_with_another_sequence_is_refused(tmp_path, fasta):
    other = genome(2, chr1=30_000, chr2=500)
    reads = write_reads(tmp_path / "r", other, cram_reference=write_fasta(tmp_path / "o.fa", other))
    with pytest.raises(UserError, match="another sequence of chr1"):
        index(reads=reads, reference=fasta, out=tmp_path / "index")


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"@r1 1:N:0\nACGT\n+\n????\n", "is FASTQ. Align it"),
        (gzip.compress(b"@r1\n" + b"ACGT" * 9_000 + b"\n+\n", mtime=0), "is FASTQ. Align it"),
        (b"@HD\tVN:1.6\n@SQ\tSN:chr1\tLN:5\n", "is SAM text"),
        (b"##fileformat=VCFv4.2\n", "`vcf` column"),
        (b"", "not a BAM or CRAM"),
    ],
    ids=["fastq", "long fastq", "sam", "vcf", "empty"],
)
def test_other_formats_are_told_by_content(tmp_path, fasta, content, advice):
    (tmp_path / "S.bam").write_bytes(content)
    with pytest.raises(UserError, match=advice):
        index(reads=tmp_path / "S.bam", reference=fasta, out=tmp_path / "index")


def test_unaligned_reads_must_be_aligned_first(tmp_path, fasta):
    with pytest.raises(UserError, match=r"unaligned reads\. Align"):
        index(reads=write_unaligned(tmp_path / "u.bam"), reference=fasta, out=tmp_path / "index")
