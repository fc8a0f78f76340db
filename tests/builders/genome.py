"""Small FASTA, VCF and GTF files."""

import random

import pysam

VCF_FORMATS = [
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
    '##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Depth">',
    '##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Allele depths">',
    '##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="Genotype quality">',
]


def random_bases(length, seed=0):
    return "".join(random.Random(seed).choices("ACGT", k=length))


def reverse_complement(bases):
    return bases[::-1].translate(str.maketrans("ACGT", "TGCA"))


def write_fasta(path, contigs):
    """`contigs` maps names to bases. The index is written too."""
    path.write_text("".join(f">{name}\n{bases}\n" for name, bases in contigs.items()))
    pysam.faidx(str(path))
    return path


def write_vcf(path, records, *, samples=(), info=(), contigs=None):
    """Records are lines with spaces for tabs, such as `chr1 5 . A T`; the rest is filled with dots.

    `info` holds declarations such as `AF A Float`, `contigs` lengths. A `.gz` file is bgzipped.
    """
    lines = ["##fileformat=VCFv4.2"]
    lines += [f"##contig=<ID={name},length={length}>" for name, length in (contigs or {}).items()]
    for key, number, kind in map(str.split, info):
        lines.append(f'##INFO=<ID={key},Number={number},Type={kind},Description="About {key}">')
    names = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO"]
    if samples:
        lines += VCF_FORMATS
        names += ["FORMAT", *samples]
    lines.append("\t".join(names))
    lines += ["\t".join(cells + ["."] * (8 - len(cells))) for cells in map(str.split, records)]
    with pysam.BGZFile(str(path), "wb") if path.suffix == ".gz" else path.open("wb") as file:
        file.write("".join(f"{line}\n" for line in lines).encode())
    return path


def transcript_lines(gene, chrom, strand, exons, cds=(), *, transcript=None, tag=None):
    """GTF lines. `exons` and `cds` hold (start, end), counted from 1. The id is `id_GENE`."""
    attributes = (
        f'gene_id "id_{gene}"; transcript_id "{transcript or f"{gene}.t"}"; gene_name "{gene}"; '
        f'gene_type "{"protein_coding" if cds else "lncRNA"}";' + (f' tag "{tag}";' if tag else "")
    )
    parts = [("exon", *exon) for exon in exons] + [("CDS", *part) for part in cds]
    return [
        f"{chrom}\ttest\t{kind}\t{start}\t{end}\t.\t{strand}\t.\t{attributes}\n"
        for kind, start, end in parts
    ]


def write_gtf(path, *transcripts):
    """Each of `transcripts` comes from `transcript_lines`."""
    path.write_text("".join(line for lines in transcripts for line in lines))
    return path
