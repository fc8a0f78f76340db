import gzip

import pysam
import pytest

from seqwarrant.spec.errors import UserError
from tests.builders.cohort import sample_genotypes
from tests.builders.genome import write_fasta, write_vcf

#        12345678901234567890
BASES = "ACGTCAAAAGTCGATCGATC"


@pytest.fixture
def run(tmp_path):
    reference = write_fasta(tmp_path / "r.fa", {"chr2": BASES, "chr1": BASES})

    def run(records, samples=("column",), contigs=None, bed=None, **options):
        vcf = write_vcf(tmp_path / "in.vcf", records, samples=samples, contigs=contigs)
        if bed:
            options["regions"] = tmp_path / "regions.bed"
            options["regions"].write_text(bed)
        return sample_genotypes(tmp_path, vcf, reference, **options)

    return run


def test_alleles_are_split_respelled_and_sorted_with_their_own_depths(run):
    table, counts = run(
        [
            "1 10 . G A,C,T . PASS . GT:AD:GQ 1|3:1,7,0,9:40",
            "1 8 . aa a . . . GT:DP 1/1:30",
            "2 3 . G *,<DEL> . . END=9 GT 1/2",
            "2 1 . A G . . . GT:GQ:AD 1:12.6:.",
        ],
        sample="007",
    )
    assert table.rows() == [
        ("chr2", 1, "A", "G", 1, "007", "hemizygous", None, None, 13),
        ("chr2", 3, "G", "*", 3, "007", "heterozygous", None, None, None),
        ("chr2", 3, "G", "<DEL>", 9, "007", "heterozygous", None, None, None),
        ("chr1", 5, "CA", "C", 6, "007", "homozygous", 30, None, None),
        ("chr1", 10, "G", "A", 10, "007", "heterozygous", 17, 7, 40),
        ("chr1", 10, "G", "T", 10, "007", "heterozygous", 17, 9, 40),
    ]
    assert (counts.records, counts.snvs, counts.indels, counts.others) == (4, 3, 1, 2)
    assert (counts.transitions, counts.transversions, counts.heterozygous) == (2, 1, 4)


def test_each_record_that_carries_nothing_is_counted_with_its_reason(run):
    records = {
        "RefCall": "chr1 1 . A G . RefCall . GT ./.",
        "reference": "chr1 2 . C G . PASS . GT 0/0",
        "no call": "chr1 3 . G A . . . GT ./.",
        "failed filter": "chr1 4 . T G . q10 . GT 0/1",
        "gVCF block": "chr1 11 . T <*> . . END=14 GT 0/0",
        "outside the regions": "chr2 1 . A G . . . GT 0/1",
        "contig not in the reference": "decoy 1 . A G . . . GT 0/1",
        "duplicate": "chr1 7 . AA A . . . GT:GQ 0/1:5",
    }
    kept = "chr1 5 . CA C,<*> . . . GT:GQ 1/1:50"
    table, counts = run([*records.values(), kept], bed="1\t0\t20\n")
    assert table.select("alt", "zygosity").rows() == [("C", "homozygous")]
    assert counts.left_out == dict.fromkeys(records, 1)
    assert counts.records == 9


@pytest.mark.parametrize("record", ["chr1 5 . CA C", "chr1 8 . AA A"])
@pytest.mark.parametrize(("bed", "carried"), [("chr1\t0\t6\n", 1), ("chr1\t7\t20\n", 0)])
def test_spelling_does_not_decide_whether_an_indel_is_in_a_region(run, record, bed, carried):
    assert run([record], samples=(), bed=bed)[1].carried == carried


def test_a_list_of_candidates_is_a_sample_with_no_zygosity(run):
    table, _ = run(["chr1 1 . A G,T"], samples=())
    assert table.select("alt", "zygosity").rows() == [("G", None), ("T", None)]


@pytest.mark.parametrize("records", [[], ["chr1 1 . A G . . . GT 0/0"]])
def test_a_sample_with_no_calls_gives_an_empty_table(run, records):
    table, counts = run(records)
    assert (table.height, table.width, counts.carried) == (0, 10, 0)


@pytest.mark.parametrize("options", [{"sample": "NA"}, {"sample": "s", "vcf_sample": "NA"}])
def test_one_column_is_taken_and_no_other_name_comes_along(run, tmp_path, options):
    record = "1 1 . A G,T . . AC=3;SEEN=Ann GT:XX 1/1:4 0/2:5"
    table, _ = run([record], samples=["Ann", "NA"], **options)
    assert table["alt"].to_list() == ["T"]
    calls = tmp_path / f"{options['sample']}.calls.vcf.gz"
    assert b"Ann" not in gzip.decompress(calls.read_bytes())
    with pysam.VariantFile(calls) as file:
        assert [each.samples[options["sample"]]["GT"] for each in file.fetch("chr1")] == [(0, 2)]


@pytest.mark.parametrize(
    ("record", "options", "message"),
    [
        ("chr1 2 . A G . . . GT 0/1", {}, "REF A at chr1:2, where the reference has C"),
        ("chr1 99 . A G . . . GT 0/1", {}, "where the reference has no base"),
        ("chr1 1 . A G . . . GT 0/1", {"contigs": {"1": 248956422}}, "is from GRCh38"),
        ("2L 1 . A G . . . GT 0/1", {}, "no record on a contig"),
        ("chr1 1 . A G . . . DP 30", {}, "has no genotypes"),
        ("chr1 1 . A G . . . GT 0/2", {}, "names an allele that the record lacks"),
        ("chr1 1 . A G . . . GT 0/1 0/1", {"samples": "ab"}, "vcf_sample"),
    ],
)
def test_what_would_give_a_wrong_or_empty_result_is_refused(run, record, options, message):
    with pytest.raises(UserError, match=message):
        run([record], **options)


def test_deepvariant_s_gvcf_carries_what_its_vcf_does(data, tmp_path):
    folder = data / "na12878-hg19"
    (plain, counts), (blocks, _) = (
        sample_genotypes(tmp_path, folder / name, folder / "ref.fa.gz")
        for name in ("deepvariant.vcf.gz", "deepvariant.g.vcf.gz")
    )
    assert (counts.records, counts.left_out) == (78, {"RefCall": 7})
    assert plain.equals(blocks)
