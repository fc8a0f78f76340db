import csv
import gzip

import pytest

from seqwarrant.genome import gff
from seqwarrant.genome.genes import read_genes
from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import UserError
from seqwarrant.steps import prepare
from tests.builders.genome import transcript_lines, write_fasta, write_gtf

GENCODE_GTF = """\
1 gene 11 90 . gene_id "ENSG01.7"; gene_type "protein_coding"; gene_name "ABC";
1 exon 61 90 . gene_id "ENSG01.7"; transcript_id "T1";
1 CDS 61 70 0 gene_id "ENSG01.7"; transcript_id "T1";
1 exon 11 40 . gene_id "ENSG01.7"; transcript_id "T1";
1 CDS 24 40 2 gene_id "ENSG01.7"; transcript_id "T1";
1 stop_codon 21 23 0 gene_id "ENSG01.7"; transcript_id "T1";
"""
PARTS = """\
1 exon 11 40 . Parent={0}
1 exon 61 90 . Parent={0}
1 CDS 21 40 2 ID=cds;Parent={0}
1 CDS 61 70 0 ID=cds;Parent={0}
"""
GENCODE_GFF = """\
1 gene 11 90 . ID=ENSG01.7;gene_id=ENSG01.7;gene_type=protein_coding;gene_name=ABC
1 transcript 11 90 . ID=T1;Parent=ENSG01.7;transcript_id=T1
1 stop_codon 21 23 0 Parent=T1
""" + PARTS.format("T1")
ENSEMBL_GFF = """\
1 biological_region 1 99 . logic_name=cpg
1 gene 11 90 . ID=gene:ENSG01;Name=ABC;biotype=protein_coding
1 mRNA 11 90 . ID=transcript:T1;Parent=gene:ENSG01;Name=ABC-201;biotype=other
""" + PARTS.format("transcript:T1")
REFSEQ_GFF = """\
NC_000001.11 region 1 99 . ID=NC_000001.11:1..99;Name=1
NC_000001.11 gene 11 90 . ID=gene-ENSG01;Name=ABC;gene=ABC;gene_biotype=protein_coding
NC_000001.11 mRNA 11 90 . ID=rna-T1;Parent=gene-ENSG01;gene=ABC;tag=MANE Select
""" + PARTS.format("rna-T1").replace("1 exon", "NC_000001.11 exon").replace(
    "1 CDS", "NC_000001.11 CDS"
)
EXPECTED = (
    *("ENSG01", "ABC", "chr1", "-", 11, 90, "protein_coding", "T1"),
    *([11, 61], [40, 90], [21, 61], [40, 70], [2, 0], [11, 61], [40, 90]),
)


@pytest.fixture
def reference(tmp_path):
    return Reference(write_fasta(tmp_path / "r.fa", {"chr1": "A" * 200, "chrY": "A" * 200}))


def nine_columns(lines):
    rows = (line.split(" ", 5) for line in lines.splitlines())
    return "".join(f"{c}\t.\t{t}\t{s}\t{e}\t.\t-\t{p}\t{a}\n" for c, t, s, e, p, a in rows)


@pytest.mark.parametrize("lines", [GENCODE_GTF, GENCODE_GFF, ENSEMBL_GFF, REFSEQ_GFF])
def test_every_style_gives_the_same_gene(tmp_path, reference, lines):
    content = f"#comment\n\n{nine_columns(lines)}##FASTA\n>1\nACGT\n".replace("\n", "\r\n")
    (tmp_path / "g").write_bytes(gzip.compress(content.encode()))
    prepare.genes(genes=tmp_path / "g", reference=reference.path, out=tmp_path / "g.parquet")
    assert read_genes(tmp_path / "g.parquet", reference).rows() == [EXPECTED]


def test_mane_comes_before_canonical_before_longest_coding_before_longest(tmp_path, reference):
    transcripts = {
        "short": {"exons": [(1, 9)]},
        "longest": {"exons": [(1, 190)]},
        "coding": {"exons": [(1, 99)], "cds": [(1, 9)]},
        "longest coding": {"exons": [(1, 30)], "cds": [(1, 30)]},
        "canonical": {"exons": [(1, 20)], "tag": "Ensembl_canonical"},
        "mane": {"exons": [(1, 10)], "tag": "MANE_Select"},
    }
    lines = []
    for name, parts in transcripts.items():
        lines += transcript_lines("G", "chr1", "+", transcript=name, **parts)
        genes = read_genes(write_gtf(tmp_path / "g.gtf", lines), reference)
        assert genes["transcript"].to_list() == [name]
    assert genes["all_exon_ends"].to_list() == [[9, 10, 20, 30, 99, 190]]


def test_genes_stay_apart_across_contigs_and_numbered_names(tmp_path, reference):
    places = [("AC1.1", "chr1"), ("AC1.2", "chr1"), ("AC1.1", "chrY"), ("other", "chr9")]
    path = write_gtf(tmp_path / "g", *(transcript_lines(*at, "+", [(5, 9)]) for at in places))
    assert read_genes(path, reference).select("gene", "chrom").rows() == places[:3]


@pytest.mark.parametrize(
    ("table", "all_exons"),
    [
        (
            "#NAME\tCHROM\tSTRAND\tTX_START\tTX_END\tEXON_START\tEXON_END\n"
            "G\t1\t+\t10\t90\t10,60,\t40,90,\n",
            ([11, 61], [40, 90]),
        ),
        (
            'gene_id,chr,strand,start,end,jn_start,jn_end\nG,chr1,+,11,90,40,"61,65"\n',
            ([11, 61, 65], [40, 90, 90]),
        ),
    ],
)
def test_the_splicing_models_own_tables_are_read(tmp_path, reference, table, all_exons):
    (tmp_path / "g").write_text(table)
    columns = ["gene", "start", "end", "exon_starts", "all_exon_starts", "all_exon_ends"]
    assert read_genes(tmp_path / "g", reference).select(columns).rows() == [
        ("G", 11, 90, [11, 61], *all_exons)
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "cannot be read as genes"),
        ("chr1\t10\t20\n", "cannot be read as genes"),
        (nine_columns(GENCODE_GTF)[:-60], "cannot be read as genes"),
        ("".join(transcript_lines("G", "2L", "+", [(1, 9)])), "no gene on a contig"),
    ],
)
def test_a_file_with_no_usable_genes_is_refused(tmp_path, reference, content, message):
    (tmp_path / "g.gtf").write_text(content)
    with pytest.raises(UserError, match=rf"g\.gtf .*{message}"):
        read_genes(tmp_path / "g.gtf", reference)


@pytest.mark.parametrize("content", [GENCODE_GTF, ENSEMBL_GFF])
def test_genes_that_passed_through_a_spreadsheet_read_the_same(tmp_path, reference, content):
    rows = [line.split("\t") for line in nine_columns(content).splitlines()]
    with (tmp_path / "g").open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file, delimiter="\t", quoting=csv.QUOTE_ALL)
        table.writerow(["##source: a, b"])
        table.writerows([*row[:6], *(f"{cell} " for cell in row[6:7]), *row[7:]] for row in rows)
    assert read_genes(tmp_path / "g", reference).rows() == [EXPECTED]


def test_a_gtf_cut_inside_a_name_is_refused(tmp_path, reference):
    whole = "".join(transcript_lines("G", "1", "+", [(1, 9), (12, 19)]))
    (tmp_path / "g.gtf").write_text(whole[: whole.rindex("id_G") + 2])
    with pytest.raises(UserError, match=r"g\.gtf .*truncated"):
        read_genes(tmp_path / "g.gtf", reference)


def test_genes_of_another_build_are_refused(data, tmp_path):
    rows = gzip.decompress((data / "hg002-grch38/genes.gtf.gz").read_bytes()).decode().splitlines()
    cells = (row.split("\t") for row in rows)
    moved = ([*c[:3], str(int(c[3]) + 641), str(int(c[4]) + 641), *c[5:]] for c in cells)
    (tmp_path / "g.gtf").write_text("\n".join(map("\t".join, moved)))
    with pytest.raises(UserError, match=r"another build.*genes of GRCh38"):
        read_genes(tmp_path / "g.gtf", Reference(data / "hg002-grch38/ref.fa.gz"))


def test_a_contig_with_no_gene_does_no_harm(tmp_path, reference, monkeypatch):
    monkeypatch.setattr(gff, "_GROUP_LINES", 1)
    (tmp_path / "g").write_text(nine_columns(f"{ENSEMBL_GFF}Y region 1 9 . ID=Y\nZ x 1 9 . a=b\n"))
    assert read_genes(tmp_path / "g", reference).rows() == [EXPECTED]
