import gzip

import pytest

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import Region, parse_region, read_bed, rejoined

WANTED = [Region("1", 1200, 100_000)]


@pytest.mark.parametrize(
    "text",
    [
        "1\t1200\t100000\tgene A\t0\t+\n",
        'browser position 1:1-9\ntrack name=x description="start and end"\n# A, b\n1 1200 100000',
        "chrom,start,end\r\n1,1200,1500\r\n,,\r\n1,1400,100000\r\n",
        "1 1,200 100,000\n",
        "1\t1 200\t100\xa0000\n",
        'sep=,\n1,"1,200","100,000"\n',
        "\t1\t1200\t100000\n",
        '"","chr","start","end"\n"1",1,1200,1e+05\n',  # R
        "\tchrom\tstart\tend\n0\t1\t1200.0\t100000.0\n",  # pandas
        "#bin\tname\tchrom\tstrand\ttxStart\ttxEnd\n585\tNM_1\t1\t+\t1200\t100000\n",  # UCSC
        "1:1,201-100,000\n",
    ],
    ids=range(11),
)
@pytest.mark.parametrize("save", [str.encode, lambda text: gzip.compress(text.encode("utf-16"))])
def test_every_form_of_a_bed_file_covers_the_same_bases(tmp_path, text, save):
    (bed := tmp_path / "regions").write_bytes(save(text))
    assert read_bed(bed) == WANTED


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("1\t0\t1\n1\t5\t5", "For base 5 alone, start at 4"),
        ("1\t0\t1\n1\t9\t5", "Swap start and end"),
        ("1\t0\t1\n1\t1.2E+06\t1.3E+06", "plain digits"),  # Excel has rounded them.
        ("1\t0\t1\n1\t0\t1.23457e+08", "plain digits"),  # So has awk.
        ("1\t0\t1\n1\t1.200\t2.000", "plain digits"),
        ("1\t0\t1\n1\t\t2000\t5000", "not a BED row"),
        ("1\t0\t1\n1\t10", "not a BED row"),
        ("1\t0\t1\n1\t0\t" + "9" * 5000, "not a BED row"),
        ("chr\tstart\tend\n1\t1\t1200\t100000", "row.names = FALSE"),
        ("\nseqnames,start,end,width\n1,1201,100000,98800", "count from 1"),
    ],
    ids=range(10),
)
def test_a_doubtful_bed_row_is_named(tmp_path, text, says):
    (bed := tmp_path / "r.bed").write_text(text)
    with pytest.raises(UserError, match=f"line 2: .*{says}"):
        read_bed(bed)


def test_a_plans_region_counts_from_one_and_may_have_commas_even_in_brackets():
    entries = rejoined(["1:1", "201-100", "000", "2", "3:5-1000", "100"])
    assert entries == ["1:1,201-100,000", "2", "3:5-1000", "100"]
    assert [parse_region(entries[0])] == WANTED
    with pytest.raises(UserError, match="is not like"):
        parse_region("1:1,5-2000")
