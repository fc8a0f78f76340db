import gzip
from pathlib import Path

import openpyxl
import pysam
import pysam.bcftools
import pytest

from seqwarrant.spec.plan import Plan
from seqwarrant.spec.regions import parse_region
from seqwarrant.spec.sheet import Sample
from seqwarrant.steps.preflight import variants
from seqwarrant.steps.preflight.plan import preflight
from tests.builders.reads import genome, truncate, write_fasta, write_reads, write_unaligned

CONTIGS = genome(chr1=6_000, chrX=2_000)
OTHER = genome(2, chr1=6_000, chrX=2_000)
FASTQ = gzip.compress(b"@r\nACGT\n+\n????\n", mtime=0)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    folder = tmp_path / "Zoë's project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    write_fasta(Path("ref.fa"), CONTIGS)
    write_genes("chr1")


def write_genes(contig):
    names = 'gene_id "G"; gene_name "G"; transcript_id "T";'
    rows = (f"{contig}\t.\t{kind}\t1001\t3000\t.\t+\t.\t{names}\n" for kind in ("gene", "exon"))
    Path("genes.gtf").write_text("".join(rows))


def write_vcf(path, bases=CONTIGS["chr1"], contig="chr1", length=None, samples=("S",), step=100):
    columns = ["FORMAT", *samples] if samples else []
    lines = [
        "##fileformat=VCFv4.2",
        '##INFO=<ID=AF,Number=A,Type=Float,Description="Frequency">',
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
        *([f"##contig=<ID={contig},length={length}>"] if length else []),
        "\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO", *columns]),
    ]
    for pos in range(step, len(bases) + 1, step):
        calls = ["GT", *["0/1"] * len(samples)] if samples else []
        lines.append("\t".join([f"{contig}\t{pos}\t.\t{bases[pos - 1]}\tNN\t.\t.\tAF=0.1", *calls]))
    path.write_text("\n".join(lines) + "\n")
    return path


def written(path, content):
    path.write_bytes(content)
    return path


def bgzipped(path):
    pysam.tabix_compress(str(path), f"{path}.gz")
    return Path(f"{path}.gz")


def gzipped(path):
    return written(path, gzip.compress(path.read_bytes()))


def check(*rows, regions=None, **changes):
    plan = {
        "purpose": "test",
        "data_class": "public",
        "samples": "sheet.tsv",
        "reference": {"fasta": "ref.fa", "genes": "genes.gtf"},
        "call": {"caller": "bcftools"},
    }
    samples = [
        Sample.parse({"sample": "S", "row": row, **{k: str(v) for k, v in cells.items()}}, "sheet")
        for row, cells in enumerate(rows, 2)
    ]
    chosen = None if regions is None else list(map(parse_region, regions))
    return preflight(Plan.parse(plan | changes, "plan"), samples, chosen)


def source(path, *fields):
    return [{"name": "kg", "vcf": str(path), "fields": fields or ["ID", "AF"]}]


def test_sound_inputs_are_measured_and_left_untouched():
    reads = write_reads(Path("a.cram"), CONTIGS, cram_reference="ref.fa")
    rows = [{"reads": reads}, {"sample": "V", "vcf": write_vcf(Path("v.vcf"), samples=["V"])}]
    before = set(Path().iterdir())
    found = check(*rows, regions=["1:2001-6000"], annotate=source("v.vcf"))
    assert (found.problems, found.notes, found.renamed) == ([], [], {})
    assert (found.bases, found.records["V"]) == (4_000, 40)
    assert 0 < found.records["S"] < 20
    assert set(Path().iterdir()) == before


def cram(path, contigs=CONTIGS, **options):
    fasta = write_fasta(Path("theirs.fa"), contigs)
    return write_reads(path, contigs, cram_reference=fasta, **options)


FAULTY_READS = {
    "has 6,001 bases": lambda path: write_reads(path, genome(chr1=6_001)),
    "shares no contig": lambda path: write_reads(path, genome(scaffold=200)),
    "is not sorted": lambda path: write_reads(path, CONTIGS, shuffled=True),
    "not sorted. Sort": lambda path: cram(path, shuffled=True),
    "sorted by read name": lambda path: write_reads(path, CONTIGS, order="queryname"),
    "holds unaligned reads": write_unaligned,
    "unaligned reads only": lambda path: write_unaligned(path, CONTIGS),
    "no base qualities": lambda path: write_reads(path, CONTIGS, qualities=False),
    "base qualities, which": lambda path: cram(path, qualities=False),
    "is truncated": lambda path: truncate(write_reads(path, CONTIGS)),
    "truncated or damaged": lambda path: truncate(cram(path), 0.99),
    "another sequence of chr1": lambda path: cram(path, OTHER),
    "reads of 2 samples": lambda path: write_reads(path, CONTIGS, samples=["S", "T"]),
    "is FASTQ. Align it": lambda path: written(path, FASTQ),
    "Is a directory": Path.mkdir,
}
FAULTY_VCFS = {
    "has 7,000 bases": lambda path: write_vcf(path, length=7_000),
    "another build: REF differs": lambda path: write_vcf(path, OTHER["chr1"]),
    "shares no contig": lambda path: write_vcf(path, contig="scaffold"),
    "is truncated": lambda path: truncate(bgzipped(write_vcf(path))).rename(path),
    "truncated or damaged": lambda path: truncate(gzipped(write_vcf(path)), 0.95),
    "may be truncated": lambda path: written(path, write_vcf(path).read_bytes()[:-12]),
    "none of them named S": lambda path: write_vcf(path, samples=["A", "B"]),
    "is FASTQ. Align it": lambda path: written(path, FASTQ),
    "`reads` column": lambda path: write_reads(path, CONTIGS),
    "is not a VCF": lambda path: written(path, b""),
}


@pytest.mark.parametrize(("column", "faults"), [("reads", FAULTY_READS), ("vcf", FAULTY_VCFS)])
def test_every_faulty_file_is_reported_at_once_with_its_row(column, faults):
    for number, make in enumerate(faults.values()):
        make(Path(f"{number}.in"))
    problems = check(*({column: f"{number}.in"} for number in range(len(faults)))).problems
    assert len(problems) == len(faults), problems
    for number, (problem, expected) in enumerate(zip(problems, faults, strict=True)):
        assert problem.startswith(f"sheet.tsv row {number + 2}: {number}.in")
        assert expected in problem


def test_a_cram_is_checked_without_the_file_that_its_header_names():
    reads = cram(Path("a.cram"))
    Path("theirs.fa").unlink()
    assert check({"reads": reads}).problems == []


def test_other_spellings_are_matched_and_recorded():
    reads = write_reads(Path("a.bam"), {"1": CONTIGS["chr1"], "decoy": "ACGT" * 50})
    sites = write_vcf(Path("kg.vcf"), contig="1", samples=())
    found = check({"reads": reads}, {"sample": "V", "vcf": sites}, annotate=source(sites))
    assert found.problems == []
    assert found.renamed == {name: {"1": "chr1"} for name in ("S", "V", "kg")}
    assert any("(chrX), so they are not called" in note for note in found.notes)
    [problem] = check({"reads": reads}, regions=["chrX"]).problems
    assert "not aligned to the reference's chrX" in problem


def test_deepvariant_needs_a_platform_and_notes_sex_and_read_group():
    reads = write_reads(Path("a.bam"), CONTIGS, samples=["other"])
    found = check({"reads": reads}, call={"caller": "deepvariant"}, regions=["chr1"])
    assert len(found.problems) == 1
    assert found.problems[0].startswith("sheet.tsv row 2: S has no platform")
    assert "has no sex" in found.notes[0]
    assert "names the sample 'other'" in found.notes[1]


def test_faults_of_the_plan_are_reported_together():
    write_genes("scaffold")
    problems = check(
        {"reads": write_reads(Path("a.bam"), CONTIGS), "sex": "male"},
        regions=["chr9", "chr1:7000-8000", "chrX"],
        call=None,
        annotate=source(write_vcf(Path("kg.vcf"), OTHER["chr1"]), "af"),
    ).problems
    expected = [
        "starts past the end",
        "chr9 is on no contig",
        "genes.gtf has no gene on a contig",
        "Set call.par",
        "declares no INFO field af. Choose from: AF",
        "annotate kg: kg.vcf seems to be from another build",
        "row 2 gives reads, but the plan has no `call` section",
    ]
    assert [text for text, found in zip(expected, problems, strict=True) if text not in found] == []


def test_samples_are_still_checked_when_the_reference_is_absent():
    Path("ref.fa").unlink()
    found = check({"reads": written(Path("a.bam"), FASTQ)}, annotate=source("absent.vcf"))
    assert len(found.problems) == 1
    assert "is FASTQ" in found.problems[0]


def test_the_column_of_a_shared_vcf_can_be_named():
    vcf = write_vcf(Path("v.vcf"), samples=["A", "B"])
    assert check({"vcf": vcf, "vcf_sample": "B"}).problems == []
    assert "none of them named C" in check({"vcf": vcf, "vcf_sample": "C"}).problems[0]


def test_one_wrong_ref_is_a_problem_and_an_empty_vcf_only_a_note():
    bases = CONTIGS["chr1"]
    typo = write_vcf(Path("a.vcf"), bases[:99] + "CGTA"["ACGT".index(bases[99])] + bases[100:])
    found = check({"vcf": typo}, {"vcf": write_vcf(Path("b.vcf"), "")})
    (problem,) = found.problems
    assert "a.vcf gives REF G at chr1:100" in problem
    assert "b.vcf has no variant" in found.notes[0]


def as_bcf(path):
    pysam.bcftools.view("-Ob", "-o", "v.bcf", str(path), catch_stdout=False)
    return Path("v.bcf")


@pytest.mark.parametrize("packed", [Path, gzipped, bgzipped, as_bcf])
def test_a_large_vcf_is_estimated_from_its_start_and_checked_at_its_end(monkeypatch, packed):
    monkeypatch.setattr(variants, "SMALL_BYTES", 0)
    contigs = genome(chr1=120_000)
    write_fasta(Path("ref.fa"), contigs)
    vcf = packed(write_vcf(Path("v.vcf"), contigs["chr1"], length=120_000, step=1))
    assert 60_000 < check({"vcf": vcf}).records["S"] < 150_000
    written(vcf, vcf.read_bytes()[:-2])
    assert "truncated" in check({"vcf": vcf}).problems[0]


def test_a_large_vcf_needs_no_final_newline_nor_a_workbook_any(monkeypatch):
    monkeypatch.setattr(variants, "SMALL_BYTES", 0)
    vcf = write_vcf(Path("v.vcf"))
    found = check({"vcf": written(vcf, vcf.read_bytes().rstrip())})
    assert not found.problems and "lacks its final newline" in " ".join(found.notes)
    cut = vcf.read_bytes().rsplit(b"\t", 3)[0]
    assert "truncated" in check({"vcf": written(vcf, cut)}).problems[0]
    book = openpyxl.Workbook()
    book.active.append(["chrom", "pos", "ref", "alt"])
    book.active.append(["chr1", 1, "N", "A"])
    book.save("list.xlsx")
    found = check({"vcf": "list.xlsx"})
    assert (found.problems, found.records) == ([], {"S": 1})


def test_real_reads_pass_and_a_real_vcf_of_another_build_does_not(data):
    folder = data / "na12878-hg19"
    found = check(
        {"sample": "NA12878", "reads": folder / "NA12878.cram"},
        {"sample": "BAM", "reads": folder / "NA12878.bam"},
        {"sample": "HG002", "vcf": data / "hg002-grch38/HG002.vcf.gz"},
        reference={"fasta": str(folder / "ref.fa.gz"), "genes": str(folder / "genes.gtf.gz")},
        annotate=source(folder / "population.vcf.gz"),
    )
    [problem] = found.problems
    assert problem.startswith("sheet.tsv row 4") and "GRCh38" in problem and "GRCh37" in problem
