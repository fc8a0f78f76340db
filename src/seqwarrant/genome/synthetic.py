"""The demo's synthetic data: a small genome, its genes, and reads with planted variants.

The genes carry real splicing signals (donor, branch point, pyrimidine tract, acceptor), so a
splicing model finds them as it finds a human gene's.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pysam

SEED = 7
SAMPLES = ("A", "B")
MARGIN = 7_000  # A splicing model reads 5,000 bases on each side of a variant.
SPACER = 2_000
FLANK = 600  # Reads cover each gene and this much on each side, as a panel's would.
READ, DEPTH, ERROR_RATE = 100, 40, 0.002

_LAYOUT = {"chr1": {"DEMO1": "+", "DEMO2": "-"}, "chr2": {"DEMO3": "-", "DEMO4": "+"}}
_CODONS = "GAA GAG AAG GAC CTG GCC ATC AAC CAG TTC GTG ACC TAC GGC GAT GCT"
_CODON_CHANGES = {
    "missense": {"GAC": "GTC", "GCC": "CCC", "ATC": "ACC"},
    "stop": {"TAC": "TAA", "CAG": "TAG", "AAG": "TAG"},
    "synonymous": {"CTG": "CTC", "GCT": "GCC", "ACC": "ACT"},
}
# Kind, gene, exon (or the intron after it), carriers (twice: homozygous), population frequency.
_WANTED = (
    ("splice_donor", "DEMO1", 2, "A", None),
    ("synonymous", "DEMO1", 1, "AB", 0.31),
    ("intron", "DEMO1", 3, "AAB", 0.62),
    ("missense", "DEMO1", 4, "B", 0.0004),
    ("stop", "DEMO2", 2, "B", 0.00002),
    ("missense", "DEMO2", 3, "ABB", 0.44),
    ("intron", "DEMO2", 1, "A", 0.08),
    ("intergenic", "DEMO2", 0, "AB", 0.27),
    ("frameshift", "DEMO3", 1, "A", None),
    ("synonymous", "DEMO3", 3, "B", 0.12),
    ("intron_insertion", "DEMO3", 2, "AB", 0.19),
    ("intron", "DEMO3", 0, "B", None),
    ("missense", "DEMO4", 2, "A", None),
    ("synonymous", "DEMO4", 0, "AABB", 0.83),
    ("intron", "DEMO4", 3, "A", 0.003),
    ("intergenic", "DEMO4", 0, "B", 0.05),
)


class Planted(NamedTuple):
    chrom: str
    pos: int
    ref: str
    alt: str
    kind: str
    gene: str | None
    carriers: tuple[str, ...]
    homozygous: tuple[str, ...]
    frequency: float | None


@dataclass(frozen=True)
class _Gene:
    name: str
    chrom: str
    strand: str
    start: int
    bases: str  # As transcribed; `exons` are half-open offsets into it.
    exons: list[tuple[int, int]]

    def placed(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of `bases` lies on the contig."""
        if self.strand == "-":
            start, end = len(self.bases) - end, len(self.bases) - start
        return self.start + start, self.start + end

    def forward(self, bases: str) -> str:
        return bases if self.strand == "+" else bases[::-1].translate(str.maketrans("ACGT", "TGCA"))


def simulate(folder: Path) -> list[Planted]:
    """Write genome.fa, genes.gtf, population.vcf.gz, A.bam and B.bam into folder/data."""
    chance, data = random.Random(SEED), folder / "data"
    data.mkdir(parents=True, exist_ok=True)
    genome, genes = _genome(chance)
    planted = sorted(
        _plant(genome, genes[gene], kind, exon, copies, frequency)
        for kind, gene, exon, copies, frequency in _WANTED
    )
    (data / "genome.fa").write_text("".join(_fasta(genome)))
    (data / "genes.gtf").write_text("".join(row for gene in genes.values() for row in _gtf(gene)))
    with pysam.BGZFile(str(data / "population.vcf.gz"), "wb", index=None) as sites:
        sites.write("".join(_sites(genome, planted)).encode())
    for sample in SAMPLES:
        _write_reads(data / f"{sample}.bam", sample, genome, genes, planted, chance)
    return planted


def _background(chance: random.Random, length: int) -> str:
    return "".join(chance.choices("ACGT", (3, 2, 2, 3), k=length))


def _gene(chance: random.Random, name: str, chrom: str, strand: str, start: int) -> _Gene:
    bases, exons = "", []
    for number in range(5):
        if number:
            tract = "".join(chance.choices("CT", k=20))
            bases += f"GTAAGT{_background(chance, chance.randint(400, 800))}TACTAAC{tract}CAG"
        codons = "".join(chance.choices(_CODONS.split(), k=chance.randint(35, 48)))
        exon = ("GAA" if number else "ATG") + codons + ("CAG" if number < 4 else "TAA")
        exons.append((len(bases), len(bases) + len(exon)))
        bases += exon
    return _Gene(name, chrom, strand, start, bases, exons)


def _genome(chance: random.Random) -> tuple[dict[str, str], dict[str, _Gene]]:
    genome, genes = {}, {}
    for chrom, strands in _LAYOUT.items():
        bases = _background(chance, MARGIN)
        for name, strand in strands.items():
            gene = genes[name] = _gene(chance, name, chrom, strand, len(bases))
            bases += gene.forward(gene.bases) + _background(chance, SPACER)
        genome[chrom] = bases + _background(chance, MARGIN - SPACER)
    return genome, genes


def _plant(
    genome: dict[str, str], gene: _Gene, kind: str, exon: int, copies: str, frequency: float | None
) -> Planted:
    contig, (first, last) = genome[gene.chrom], gene.exons[exon]
    if kind in _CODON_CHANGES:
        changes = _CODON_CHANGES[kind]
        codon = next(i for i in range(first + 45, last, 3) if gene.bases[i : i + 3] in changes)
        changed = changes[gene.bases[codon : codon + 3]]
        offset = next(i for i in range(3) if changed[i] != gene.bases[codon + i])
        at, _ = gene.placed(codon + offset, codon + offset + 1)
        ref, alt = contig[at], gene.forward(changed[offset])
    elif kind == "splice_donor":
        at, _ = gene.placed(last, last + 1)
        ref, alt = contig[at], gene.forward("C")
    elif kind == "frameshift":
        # A deletion whose last base differs from its anchor cannot shift left.
        middle, _ = gene.placed(first + 60, first + 61)
        at = next(i for i in range(middle, len(contig)) if contig[i] != contig[i + 2])
        ref, alt = contig[at : at + 3], contig[at]
    else:
        offset = -FLANK // 2 if kind == "intergenic" else last + 200
        at, _ = gene.placed(offset, offset + 1)
        ref = contig[at]
        other = {"A": "G", "G": "A", "C": "T", "T": "C"}[ref]
        alt = f"{ref}GA{other}" if kind == "intron_insertion" else other
    carriers = tuple(sample for sample in SAMPLES if sample in copies)
    homozygous = tuple(sample for sample in SAMPLES if copies.count(sample) == 2)
    name = None if kind == "intergenic" else gene.name
    return Planted(gene.chrom, at + 1, ref, alt, kind, name, carriers, homozygous, frequency)


def _fasta(genome: dict[str, str]) -> Iterator[str]:
    for chrom, bases in genome.items():
        yield f">{chrom}\n"
        yield from (f"{bases[at : at + 60]}\n" for at in range(0, len(bases), 60))


def _gtf(gene: _Gene) -> Iterator[str]:
    about = f'gene_id "{gene.name}G"; gene_name "{gene.name}"; gene_type "protein_coding";'
    transcript = f'{about} transcript_id "{gene.name}T"; transcript_type "protein_coding";'
    size = len(gene.bases)
    features = [("gene", 0, size), ("transcript", 0, size)]
    for start, end in gene.exons:
        features += [("exon", start, end), ("CDS", start, min(end, size - 3))]
    for feature, first, last in [*features, ("stop_codon", size - 3, size)]:
        start, end = gene.placed(first, last)
        phase = "0" if feature in ("CDS", "stop_codon") else "."
        notes = about if feature == "gene" else f'{transcript} tag "Ensembl_canonical";'
        cells = (gene.chrom, "synthetic", feature, start + 1, end, ".", gene.strand, phase, notes)
        yield "\t".join(map(str, cells)) + "\n"


def _sites(genome: dict[str, str], planted: list[Planted]) -> Iterator[str]:
    yield "##fileformat=VCFv4.2\n"
    yield from (f"##contig=<ID={chrom},length={len(bases)}>\n" for chrom, bases in genome.items())
    yield '##INFO=<ID=AF,Number=A,Type=Float,Description="Synthetic allele frequency">\n'
    yield "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
    for number, site in enumerate((site for site in planted if site.frequency), 1):
        allele = f"{site.chrom}\t{site.pos}\tdemo{number}\t{site.ref}\t{site.alt}"
        yield f"{allele}\t.\tPASS\tAF={site.frequency:g}\n"


def _read(contig: str, start: int, variants: list[Planted]) -> tuple[str, str]:
    """The bases and CIGAR of a read of one haplotype."""
    bases, cigar, at, matched = "", "", start, start
    for variant in variants:
        if at < variant.pos <= start + READ - len(variant.ref):
            bases += contig[at : variant.pos - 1] + variant.alt
            at = variant.pos - 1 + len(variant.ref)
            if gained := len(variant.alt) - len(variant.ref):
                cigar += f"{variant.pos - matched}M{abs(gained)}{'I' if gained > 0 else 'D'}"
                matched = at
    end = start + READ + 1
    return bases + contig[at:end], f"{cigar}{end - matched}M"


def _write_reads(
    path: Path,
    sample: str,
    genome: dict[str, str],
    genes: dict[str, _Gene],
    planted: list[Planted],
    chance: random.Random,
) -> None:
    header = pysam.AlignmentHeader.from_dict(
        {
            "HD": {"VN": "1.6", "SO": "coordinate"},
            "SQ": [{"SN": chrom, "LN": len(bases)} for chrom, bases in genome.items()],
            "RG": [{"ID": sample, "SM": sample, "PL": "ILLUMINA"}],
        }
    )
    with pysam.AlignmentFile(str(path), "wb", header=header) as out:
        for gene in genes.values():
            here = [variant for variant in planted if variant.chrom == gene.chrom]
            haplotypes = (
                [variant for variant in here if sample in variant.carriers],
                [variant for variant in here if sample in variant.homozygous],
            )
            span = range(gene.start - FLANK, gene.start + len(gene.bases) + FLANK - READ)
            for number, start in enumerate(
                sorted(chance.choices(span, k=len(span) * DEPTH // READ))
            ):
                bases, cigar = _read(genome[gene.chrom], start, chance.choice(haplotypes))
                if chance.random() < ERROR_RATE * READ:
                    at = chance.randrange(len(bases))
                    bases = bases[:at] + chance.choice("ACGT") + bases[at + 1 :]
                line = (
                    f"{gene.name}.{number}\t{chance.choice((0, 16))}\t{gene.chrom}\t{start + 1}\t60"
                    f"\t{cigar}\t*\t0\t0\t{bases}\t{'?' * len(bases)}\tRG:Z:{sample}"
                )
                out.write(pysam.AlignedSegment.fromstring(line, header))
