import gzip
import tempfile

import pysam
import pytest

from seqwarrant.spec.errors import UserError
from seqwarrant.steps.calling.call import bcftools, gather
from seqwarrant.steps.calling.reads import index
from tests.builders.reads import genome, write_fasta, write_reads


def call(folder, reads, fasta, *, bed=None, par=None, sex=None, shards=1, **options):
    folder.mkdir()
    index(reads=reads, reference=fasta, out=folder / "index")
    beds = {"regions": bed and folder / "regions.bed", "par": par and folder / "par.bed"}
    for path, text in zip(beds.values(), (bed, par), strict=True):
        if path:
            path.write_text(text)
    parts = [folder / f"{shard}.vcf.gz" for shard in range(shards)]
    common = {"reads": reads, "index": folder / "index", "reference": fasta, "sample": "007"}
    for shard, part in enumerate(parts):
        bcftools(**common, **beds, sex=sex, shard=shard, shards=shards, vcf=part, **options)
    gather(shards=parts, reference=fasta, out=folder / "calls.vcf.gz")
    return folder / "calls.vcf.gz"


def genotypes(vcf):
    with pysam.VariantFile(vcf) as calls:
        assert list(calls.header.samples) == ["007"]
        return [(row.chrom, row.pos, row.samples[0]["GT"]) for row in calls.fetch()]


@pytest.fixture(scope="module")
def hg19(data, tmp_path_factory):
    fasta = tmp_path_factory.mktemp("hg19") / "ref.fa"
    fasta.write_bytes(gzip.decompress((data / "na12878-hg19/ref.fa.gz").read_bytes()))
    pysam.faidx(str(fasta))
    return fasta


def confident_snvs(vcf, bed):
    spans = [tuple(map(int, line.split()[1:3])) for line in bed.read_text().splitlines()]
    return {
        (row.pos, row.ref, row.alleles[allele], sample["GT"].count(allele))
        for row in pysam.VariantFile(vcf)
        for sample in row.samples.values()
        for allele in sample["GT"]
        if allele and len(row.ref) == len(row.alleles[allele]) == 1
        if set(row.filter) <= {"PASS"} and any(start < row.pos <= end for start, end in spans)
    }


def test_na12878_is_called_accurately_and_alike_from_bam_and_from_sharded_cram(
    data, hg19, tmp_path
):
    folder, bed = data / "na12878-hg19", "chr20\t9980000\t10040000\n"
    from_bam = call(tmp_path / "bam", folder / "NA12878.bam", hg19, bed=bed)
    from_cram = call(tmp_path / "cram", folder / "NA12878.cram", hg19, bed=bed, shards=4)
    truth = confident_snvs(folder / "truth.vcf.gz", folder / "truth.confident.bed")
    assert len(truth) == 44
    for calls in (from_bam, from_cram):
        found = confident_snvs(calls, folder / "truth.confident.bed")
        assert 2 * len(found & truth) / (len(found) + len(truth)) >= 0.98
        assert ("chr20", 10_030_188, (0, 1)) in genotypes(calls)
    assert from_bam.read_bytes() == from_cram.read_bytes()


def test_calls_on_each_side_of_a_cut_appear_once_however_many_shards(tmp_path):
    contigs, sites = genome(chr1=51_000), [24_990, 25_000, 25_001, 50_000, 50_001]
    fasta = write_fasta(tmp_path / "ref.fa", contigs)
    reads = write_reads(tmp_path / "r.bam", contigs, snvs={"chr1": sites}, step=8)
    whole, split = (call(tmp_path / str(n), reads, fasta, shards=n) for n in (1, 5))
    assert [pos for _, pos, _ in genotypes(split)] == sites
    assert whole.read_bytes() == split.read_bytes()


@pytest.mark.parametrize("cram", [False, True])
def test_output_has_the_references_contigs_the_sheets_name_and_nothing_private(
    tmp_path, monkeypatch, capfd, cram
):
    folder = tmp_path / 'Zoë\'s "data", 1'
    (folder / "tmp").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(folder / "tmp"))
    theirs = genome(decoy=300, **{"2": 600, "1": 900})
    their_fasta = write_fasta(folder / "theirs.fa", theirs)
    snvs = {"1": [400], "2": [300], "decoy": [150]}
    reads = write_reads(
        folder / "r", theirs, snvs=snvs, samples=["Jane"], cram_reference=cram and their_fasta
    )
    their_fasta.unlink()
    ours = {"chr1": theirs["1"].lower(), "chr2": theirs["2"], "chr3": "ACGT" * 50}
    calls = call(folder / "out", reads, write_fasta(folder / "ours.fa", ours))
    assert genotypes(calls) == [("chr1", 400, (1, 1)), ("chr2", 300, (1, 1))]
    written = gzip.decompress(calls.read_bytes()).decode() + "".join(capfd.readouterr())
    assert not any(word in written for word in ("Jane", "Zo", "Date"))
    assert not list((folder / "tmp").iterdir())


@pytest.mark.parametrize(("sex", "copies"), [("male", 1), ("female", 2), (None, 2)])
def test_a_males_x_and_y_are_haploid_outside_the_par(tmp_path, sex, copies):
    contigs = genome(chr1=400, chrX=900, chrY=400)
    snvs = {"chr1": [200], "chrX": [300, 301, 700], "chrY": [200]}
    spelled = {name[3:]: bases for name, bases in contigs.items()}
    reads = write_reads(tmp_path / "r.bam", spelled, snvs={n[3:]: at for n, at in snvs.items()})
    fasta = write_fasta(tmp_path / "ref.fa", contigs)
    calls = call(tmp_path / "out", reads, fasta, sex=sex, par="chrX\t0\t300\n")
    assert [len(alleles) for *_, alleles in genotypes(calls)] == [2, 2, copies, copies, copies]


@pytest.mark.parametrize("platform", ["pacbio", "ont"])
def test_long_read_platforms_are_called_with_their_presets(tmp_path, platform):
    contigs = genome(chr1=600)
    reads = write_reads(tmp_path / "r.bam", contigs, snvs={"chr1": [300]})
    calls = call(tmp_path / "out", reads, write_fasta(tmp_path / "f", contigs), platform=platform)
    assert genotypes(calls) == [("chr1", 300, (1, 1))]


def test_a_call_on_one_read_is_filtered(tmp_path):
    contigs = genome(chr1=600)
    reads = write_reads(tmp_path / "r.bam", contigs, snvs={"chr1": [350]}, step=100)
    calls = call(tmp_path / "out", reads, write_fasta(tmp_path / "ref.fa", contigs))
    assert [list(row.filter) for row in pysam.VariantFile(calls)] == [["LowQual"]]


def test_no_calls_give_a_valid_empty_file(tmp_path):
    contigs = genome(chr1=600)
    reads = write_reads(tmp_path / "r.bam", contigs, samples=())
    assert genotypes(call(tmp_path / "out", reads, write_fasta(tmp_path / "f", contigs))) == []


def test_a_cram_is_not_decoded_with_the_reference_that_its_header_names(tmp_path):
    contigs = genome(chr1=600)
    right = write_fasta(tmp_path / "right.fa", contigs)
    reads = write_reads(tmp_path / "r.cram", contigs, cram_reference=right)
    index(reads=reads, reference=right, out=tmp_path / "index")
    wrong = write_fasta(tmp_path / "wrong.fa", genome(2, chr1=600))
    nothing = dict.fromkeys(["regions", "par", "sex"])
    files = {"reads": reads, "index": tmp_path / "index", "vcf": tmp_path / "out.vcf.gz"}
    with pytest.raises(UserError, match="another sequence"):
        bcftools(**files, **nothing, reference=wrong, sample="S", shard=0, shards=1)


def test_reads_damaged_after_indexing_give_no_partial_calls(tmp_path):
    contigs = genome(chr1=20_000)
    files = {
        "reads": write_reads(tmp_path / "r.bam", contigs),
        "reference": write_fasta(tmp_path / "ref.fa", contigs),
    }
    index(**files, out=tmp_path / "index")
    with files["reads"].open("r+b") as file:
        file.seek(files["reads"].stat().st_size // 2)
        file.write(bytes(200))
    nothing, vcf = dict.fromkeys(["regions", "par", "sex"]), tmp_path / "out.vcf.gz"
    with pytest.raises(UserError, match=r"bcftools failed on .*r\.bam"):
        bcftools(
            **files, **nothing, index=tmp_path / "index", sample="S", shard=0, shards=1, vcf=vcf
        )
    assert not vcf.exists()
