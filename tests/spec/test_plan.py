import pytest

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Plan
from seqwarrant.spec.regions import Region, parse_region, read_bed

PLAN = "purpose: é\ndata_class: public\nsamples: s.tsv\nreference: {fasta: a.fa, genes: g.gtf}\n"
BOMB = "a: &a [x,x,x,x,x,x,x,x,x]\n" + "".join(
    f"{new}: &{new} [{','.join(['*' + old] * 9)}]\n"
    for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


def read(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "plan.yaml").write_bytes(text.encode(encoding))
    return Plan.read(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_stays_text(tmp_path, encoding):
    text = PLAN + "regions: [1:30, 20]\nannotate: [{name: 007, vcf: v, fields: [NO]}]\nscore:\n"
    plan = read(tmp_path, text.replace("\n", "\r\n"), encoding)
    assert (plan.purpose, plan.regions, plan.source_columns) == ("é", ("1:30", "20"), ["007_NO"])


@pytest.mark.parametrize(
    ("extra", "says"),
    [
        ("anotate: []", "unknown key anotate. Did you mean annotate?"),
        ("purpose: twice", "line 5: purpose is given twice"),
        ("call: {caller: gatk}", "call.caller is 'gatk'"),
        ("score: [{model: m}, {model: m}]", "the name m is used twice"),
        ("rank: {by: [x_score]}", "rank.by names x_score"),
        ("call:\n\tcaller: bcftools", "indent with spaces"),
        (BOMB, "over the limit"),
        ("a: " + "[" * 5000, "over the limit"),
    ],
    ids=range(8),
)
def test_a_fault_is_named(tmp_path, extra, says):
    with pytest.raises(UserError) as error:
        read(tmp_path, PLAN + extra)
    assert says in str(error.value)


def test_a_region_counts_from_one_and_a_bed_row_from_zero(tmp_path):
    (bed := tmp_path / "r.bed").write_text("chrom,start,end\nchr1,999,1500\n\nchr1 1400 2000 x\n")
    assert read_bed(bed) == [parse_region("chr1:1,000-2,000")] == [Region("chr1", 999, 2000)]


@pytest.mark.parametrize("row", ["chr1\t5\t5", "chr1\t1.2E+06\t1.3E+06", "chr1\t10"])
def test_a_bad_bed_row_is_named(tmp_path, row):
    (bed := tmp_path / "r.bed").write_text(f"chr1\t0\t1\n{row}\n")
    with pytest.raises(UserError, match="line 2"):
        read_bed(bed)
