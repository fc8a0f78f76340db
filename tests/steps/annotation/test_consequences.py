import random
import re

import polars as pl
import pysam
import pysam.bcftools
import pytest

from seqwarrant.genome.alleles import ALLELE, normalise
from seqwarrant.genome.consequences import with_consequences
from seqwarrant.genome.genes import read_genes
from seqwarrant.genome.reference import Reference
from tests.builders.genome import (
    reverse_complement,
    transcript_lines,
    write_fasta,
    write_gtf,
    write_vcf,
)

# M E L K W Q | D L K K D *. The exons are 21-43 and 98-125, and the CDS 26-43 and 98-115.
FIRST, INTRON, SECOND = (
    "GGGGCATGGAACTGAAGTGGCAG",
    f"GTAAGT{'ACTG' * 10}TTTTTCAG",
    "GATCTGAAGAAGGACTAA",
)
BASES = "C" * 20 + FIRST + INTRON + SECOND + "GGGGGCCCCC" + "CT" * 10
EXONS, CDS = [(21, 43), (98, 125)], [(26, 43), (98, 115)]


def effects(folder, bases, transcripts, allele, chrom="chr1"):
    reference = Reference(write_fasta(folder / "r.fa", {chrom: bases}))
    genes = read_genes(write_gtf(folder / "g.gtf", *transcripts), reference)
    frame = pl.DataFrame([(chrom, *allele)], ALLELE[: len(allele) + 1], orient="row")
    return with_consequences(normalise(frame, reference), genes, reference)


def effect(folder, allele, bases=BASES, strand="+", exons=EXONS, cds=CDS, chrom="chr1"):
    found = effects(
        folder, bases, [transcript_lines("G", chrom, strand, exons, cds)], allele, chrom
    )
    return found["consequence"].item().replace("_variant", ""), found["protein_change"].item()


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize(
    ("allele", "expected"),
    [
        ((33, "T", "A"), ("missense", "L3Q")),
        ((31, "A", "G"), ("synonymous", "E2=")),
        ((40, "G", "A"), ("stop_gained", "W5*")),
        ((33, "TGA", "GGC"), ("missense", "L3_K4delinsRQ")),
        ((26, "A", "C"), ("start_lost", "M1?")),
        ((23, "GGCAT", "G"), ("start_lost&5_prime_UTR", None)),
        ((28, "G", "GCCC"), ("inframe_insertion", "M1_E2insP")),
        ((103, "GAAG", "G"), ("inframe_deletion", "K10del")),
        ((32, "CT", "C"), ("frameshift", "L3fs")),
        ((34, "G", "GT"), ("stop_gained&frameshift", "K4*")),
        ((113, "T", "C"), ("stop_lost", "*12Q")),
        ((114, "A", "G"), ("stop_retained", "*12=")),
        ((43, "G", "A"), ("splice_region&synonymous", "Q6=")),
        ((44, "G", "C"), ("splice_donor", None)),
        ((97, "G", "A"), ("splice_acceptor", None)),
        ((51, "C", "A"), ("splice_region&intron", None)),
        ((52, "T", "A"), ("intron", None)),
        ((43, "GG", "G"), ("frameshift&splice_region", "D7fs")),
        ((22, "G", "T"), ("5_prime_UTR", None)),
        ((118, "G", "T"), ("3_prime_UTR", None)),
        ((33, "T", "N"), ("coding_sequence", None)),
        ((5, "C", "T"), ("intergenic", None)),
    ],
)
def test_an_allele_has_its_consequence_on_either_strand(tmp_path, strand, allele, expected):
    if strand == "+":
        assert effect(tmp_path, allele) == expected
        return
    pos, ref, alt = allele
    flipped = (len(BASES) + 2 - pos - len(ref), reverse_complement(ref), reverse_complement(alt))
    exons, cds = ([(len(BASES) + 1 - e, len(BASES) + 1 - s) for s, e in p] for p in (EXONS, CDS))
    assert effect(tmp_path, flipped, reverse_complement(BASES), "-", exons, cds) == expected


@pytest.mark.parametrize(
    ("allele", "expected"),
    [
        ((10, "C", "<DEL>", 140), "transcript_ablation"),
        ((10, "C", BASES[9:10] + "[chr2:9[", 10), "intergenic"),
        ((10, BASES[9:140], "C", 140), "transcript_ablation"),
        ((60, "T", "<DEL>", 70), "intron"),
        ((60, "T", "<DEL>", 100), "splice_acceptor&coding_sequence&intron"),
        ((10, "C", "<DUP>", 140), "transcript_amplification"),
        ((30, "A", "<INV>", 60), "coding_sequence"),
        ((33, "T", "*", 33), "gene"),
        ((33, "T", "<DEL>", 33), "coding_sequence"),
    ],
)
def test_structural_alleles_are_judged_by_their_span(tmp_path, allele, expected):
    assert effect(tmp_path, allele) == (expected, None)


def test_the_mitochondrion_has_its_own_code(tmp_path):
    assert effect(tmp_path, (40, "G", "A"), chrom="chrM") == ("synonymous", "W5=")


def test_a_non_coding_transcript_has_splice_sites(tmp_path):
    assert effect(tmp_path, (44, "G", "C"), cds=()) == ("splice_donor", None)
    assert effect(tmp_path, (33, "T", "A"), cds=()) == ("non_coding_transcript_exon", None)


def test_a_cds_with_no_start_is_read_in_its_stated_phase(tmp_path):
    lines = transcript_lines("G", "chr1", "+", [(27, 43)], [(27, 43)])
    lines[1] = lines[1].replace("+\t.", "+\t2")
    assert effects(tmp_path, BASES, [lines], (33, "T", "A"))["protein_change"].item() == "L3Q"


def test_each_overlapping_gene_has_a_row(tmp_path):
    transcripts = [
        transcript_lines("A", "chr1", "+", EXONS, CDS),
        transcript_lines("B", "chr1", "-", [(1, 9)]),
        transcript_lines("B", "chr1", "-", [(100, 140)], transcript="chosen"),
    ]
    assert effects(tmp_path, BASES, transcripts, (33, "T", "A")).select(
        "gene", "transcript", "consequence", "impact"
    ).rows() == [
        ("A", "A.t", "missense_variant", "moderate"),
        ("B", "chosen", "downstream_transcript_variant", "modifier"),
    ]


def test_snvs_in_real_genes_agree_with_bcftools_csq(data, tmp_path):
    fasta, gff = data / "hg002-grch38/ref.fa.gz", data / "hg002-grch38/genes.gff3.gz"
    reference, rng = Reference(fasta), random.Random(0)
    genes = read_genes(gff, reference)
    parts = genes.select("cds_starts", "cds_ends").explode(pl.all()).drop_nulls().rows()
    snvs = []
    for pos in sorted({rng.randint(start - 2, end + 2) for start, end in parts * 3}):
        ref = reference.fetch("chr20", pos - 1, pos)
        snvs.append(("chr20", pos, ref, rng.choice("ACGT".replace(ref, "")), pos))
    records = [f"chr20 {pos} . {ref} {alt}" for _, pos, ref, alt, _ in snvs]
    vcf, out = write_vcf(tmp_path / "v.vcf", records, contigs=reference.lengths), tmp_path / "o.vcf"
    arguments = ["-l", "-n", 99, "-f", fasta, "-g", gff, "-o", out, vcf]
    pysam.bcftools.csq(*map(str, arguments), catch_stdout=False)
    with pysam.VariantFile(out) as file:
        entries = [(record.pos, *e.split("|")) for record in file for e in record.info["BCSQ"]]
    theirs = {(e[0], e[3]): (e[1], e[6]) for e in entries if len(e) > 6}
    found = with_consequences(pl.DataFrame(snvs, ALLELE, orient="row"), genes, reference)
    coding = found.filter(pl.col("consequence").str.contains("missense|stop_gained|synonymous"))
    assert len(coding) > 2000
    for pos, transcript, terms, change in coding[
        "pos", "transcript", "consequence", "protein_change"
    ].rows():
        term, residues = theirs[pos, transcript]
        number, old, new = re.fullmatch(r"(\d+)(.)(?:>\d+(.))?", residues).groups("=")
        assert change == f"{old}{number}{new}"
        assert term.lstrip("*").split("&")[0] in terms
