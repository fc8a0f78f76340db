"""Genotypes at the defining positions, from reads and from a sample's calls."""

import json

import pysam
import pytest

from seqwarrant.steps import prepare
from seqwarrant.steps.calling import callset, defining, reads
from seqwarrant.steps.calling.imported import import_vcf
from seqwarrant.steps.pgx.report import report
from tests.builders import pgx

HEADER = (
    "##fileformat=VCFv4.2\n##bcftoolsVersion=1.21+htslib /home/Doe\n"
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS\n"
)


@pytest.fixture
def lab(lab, data):
    pgx.add_pgx(lab, data)
    return lab


def genotypes(lab, step, **given):
    """By position, the rows' cells."""
    prepare.reference(fasta=lab / "data/genome.fa", out=lab / "ref.fa")
    shared = {"reference": lab / "ref.fa", "regions": None, "sample": "S"}
    if "vcf" in given:
        import_vcf(**shared, vcf=given.pop("vcf"), out=lab / "S.vcf.gz")
        given["calls"] = lab / "S.vcf.gz"
    else:
        reads.index(reads=given["reads"], reference=lab / "ref.fa", out=lab / "S.index")
        given = {"index": lab / "S.index", "par": None, "sex": None, "platform": None} | given
    folder, out = lab / pgx.SECTION["definitions"], lab / "out.vcf.gz"
    step(**shared | given, definitions=folder, genes=[], min_depth=10, out=out)
    rows = [line.split() for line in callset.records(out)]
    assert len({row[1] for row in rows}) == len(rows)
    return {int(row[1]): row for row in rows}


def test_reads_give_reference_calls_where_they_are_deep_enough(lab):
    bam = pgx.write_bam(lab, lab / "S.bam", shallow=["rs12248560"])
    rows = genotypes(lab, defining.from_reads, reads=bam)
    found = {rsid: rows[site["position"]][9][:3] for rsid, site in pgx.sites(lab).items()}
    expected = dict.fromkeys(pgx.STAR_2, "1/1") | {"rs12248560": "./."}
    assert found == dict.fromkeys(found, "0/0") | expected


def test_a_deletion_is_not_contradicted_by_its_own_bases_and_its_allele_is_uncertain(lab):
    at = pgx.sites(lab)["rs12248560"]["position"]
    bam = pgx.write_bam(lab, lab / "S.bam", carried={"rs3758581": "G"})
    with (
        pysam.AlignmentFile(str(bam)) as old,
        pysam.AlignmentFile(str(lab / "D.bam"), "wb", template=old) as new,
    ):
        for number, read in enumerate(old):
            if number % 2 and 0 < (kept := at - read.reference_start) < 100:
                read.query_sequence = read.query_sequence[:kept] + read.query_sequence[kept + 3 :]
                read.query_qualities, read.cigarstring = [30] * 97, f"{kept}M3D{97 - kept}M"
            new.write(read)
    rows = genotypes(lab, defining.from_reads, reads=lab / "D.bam")
    ((start, row),) = ((pos, row) for pos, row in rows.items() if len(row[3]) > 1)
    assert row[9].startswith("0/1") and len(row[3]) - len(row[4]) == 3
    assert not rows.keys() & range(start + 1, start + len(row[3]))

    # CYP2C19 has no indel, so this one defines *17 in place of its SNV.
    folder = lab / pgx.SECTION["definitions"]
    gene = json.loads((path := folder / "alleles/CYP2C19_translation.json").read_text())
    index = [site["position"] for site in gene["variants"]].index(at)
    spelled = {None: None, gene["variants"][index]["ref"]: row[3]}
    gene["variants"][index] |= {"position": start, "ref": row[3], "alts": [row[4]]}
    for allele in gene["namedAlleles"]:
        allele["alleles"][index] = spelled.get(allele["alleles"][index], row[4])
    path.write_text(json.dumps(gene))
    genotypes(lab, defining.from_reads, reads=lab / "D.bam")
    report(lab / "out.vcf.gz", lab / "S.json", "S", folder, lab / pgx.SECTION["recommendations"])
    found = json.loads((lab / "S.json").read_text())
    (call,) = found["calls"]
    assert call["diplotypes"] == ["*1/*17"]
    assert call["uncertainty"] == [f"It rests on an indel called by bcftools, at chr10:{start}."]
    assert {each["uncertain"] for each in found["recommendations"] if each["text"]} == {True}


def test_a_males_x_is_haploid(lab):
    path = lab / pgx.SECTION["definitions"] / "alleles/CYP2C19_translation.json"
    bam, at = pgx.write_bam(lab, lab / "S.bam"), pgx.sites(lab)["rs4244285"]["position"]
    path.write_text(json.dumps(json.loads(path.read_text().replace("chr10", "chrX"))))
    lab.replace("data/genome.fa", "chr10", "chrX")
    (lab / "X.sam").write_text(pysam.view("-h", str(bam)).replace("chr10", "chrX"))
    (lab / "X.bam").write_bytes(pysam.view("-b", str(lab / "X.sam")))
    (lab / "par.bed").write_text("chrX\t0\t100\n")
    rows = genotypes(lab, defining.from_reads, reads=lab / "X.bam", sex="male", par=lab / "par.bed")
    assert [rows[pos][9].split(":")[0] for pos in (at - 1, at)] == ["0", "1"]


def test_blocks_and_phase_come_through_but_not_past_the_regions_or_under_the_depth(lab):
    first = (lab / "data/genome.fa").read_text().split(">chr10\n")[1][0]
    (lab / "S.vcf").write_text(
        f"{HEADER}chr10\t1\t.\t{first}\t<NON_REF>\t.\t.\tEND=15366\tGT:MIN_DP\t0/0:30\n"
        "chr10\t15367\t.\tA\tG\t50\tPASS\t.\tGT:PS\t0|1:77\n"
        "chr10\t15416\t.\tT\t.\t50\tPASS\t.\tGT:DP\t0/0:30\n"
        "chr10\t15423\t.\tA\t<*>\t.\t.\tEND=15460\tGT:MIN_DP\t0/0:2\n"
    )
    (lab / "regions.bed").write_text("chr10\t1850\t2000\nchr10\t15300\t16000\n")
    rows = genotypes(lab, defining.from_calls, vcf=lab / "S.vcf", regions=lab / "regions.bed")
    assert rows[1851][7:] == ["END=2000", "GT:MIN_DP", "0/0:30"]
    found = [rows[pos][9] for pos in (15367, 15416, 15423, 2706, 92914)]
    assert found == ["0|1:77", "0/0:30", "./.", "./.", "./."]
    assert "##bcftoolsVersion=1.21\n" in callset.header(lab / "out.vcf.gz")


def test_a_vcf_that_is_said_to_cover_does_so_only_inside_the_regions(lab):
    vcf = pgx.write_vcf(lab, lab / "S.vcf", variants_only=True)
    (lab / "regions.bed").write_text("chr10\t2000\t95000\n")
    genotypes(lab, defining.from_calls, vcf=vcf, regions=lab / "regions.bed")
    folder = lab / pgx.SECTION["definitions"]
    report(lab / "out.vcf.gz", lab / "S.json", "S", folder, absent_is_reference=True)
    (call,) = json.loads((lab / "S.json").read_text())["calls"]
    assert (call["diplotypes"], call["missing_positions"]) == (["*2/*2"], ["chr10:1900"])


def test_a_list_of_sites_shows_no_position(lab):
    (lab / "S.vcf").write_text(
        HEADER.replace("\tFORMAT\tS", "") + "chr10\t15367\t.\tA\tG\t.\t.\t.\n"
    )
    rows = genotypes(lab, defining.from_calls, vcf=lab / "S.vcf")
    assert [row[9] for row in rows.values()] == ["./."] * 35
