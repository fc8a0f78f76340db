"""Star alleles of a large cohort, of samples with many unphased variants, and from a whole gVCF."""

import random
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pysam

from benchmarks.measure import SEQWARRANT, Row, run
from seqwarrant.genome.contigs import BUILDS
from seqwarrant.steps.pgx.definitions import Gene, read_genes

BLOCK = 300  # Bases in each of the gVCF's rows, which makes ten million of them.


def header(samples: int) -> str:
    contigs = "".join(
        f"##contig=<ID=chr{n},length={size}>\n" for n, size in BUILDS["GRCh38"].items()
    )
    names = "\t".join(f"S{number}" for number in range(samples))
    columns = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"
    return f"##fileformat=VCFv4.2\n{contigs}{columns}\t{names}\n"


def cohort(path: Path, genes: list[Gene], samples: int, heterozygous: float = 0) -> Path:
    """Two named alleles of each gene, drawn evenly, and that share of all sites made 0/1."""
    chance = random.Random(1)
    with path.open("w") as file:
        file.write(header(samples))
        for gene in genes:
            pairs = [chance.choices(gene.alleles, k=2) for _ in range(samples)]
            for index, site in enumerate(gene.sites):
                spellings, cells = [site.ref, *site.alts], []
                for pair in pairs:
                    low, high = sorted(
                        spellings.index(min(a.bases[index])) if index in a.variants else 0
                        for a in pair
                    )
                    gt = "0/1" if chance.random() < heterozygous else f"{low}/{high}"
                    cells.append(f"{gt}:{chance.randint(20, 60)}")
                fixed = [site.chrom, str(site.pos), ".", site.ref, ",".join(site.alts)]
                file.write("\t".join([*fixed, ".", "PASS", ".", "GT:DP", *cells]) + "\n")
    return path


def gvcf(path: Path) -> Path:
    with pysam.BGZFile(str(path), "wb") as file:
        file.write(header(1).encode())
        for name, size in BUILDS["GRCh38"].items():
            pos = pl.int_range(1, size - BLOCK, BLOCK)
            line = f"chr{name}\t{{}}\t.\tN\t<*>\t0\t.\tEND={{}}\tGT:GQ:MIN_DP\t0/0:50:30\n"
            file.write(
                pl.select(pl.format(line, pos, pos + BLOCK - 1).str.join("")).item().encode()
            )
    return path


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    folder = data / "pgx"
    genes = read_genes(folder / "definitions")
    options = ["--definitions", folder / "definitions", "--cpic", folder / "cpic"]
    options += ["-O", scratch / "calls.tsv", "--recommendations", scratch / "cpic.tsv"]
    for name, vcf in {
        "1 sample": cohort(scratch / "a.vcf", genes, 1),
        "1 sample, every site heterozygous": cohort(scratch / "b.vcf", genes, 1, 1),
        "1,000 samples": cohort(scratch / "c.vcf", genes, 1000),
        "1,000 samples, a tenth of sites heterozygous": cohort(scratch / "d.vcf", genes, 1000, 0.1),
        "A genome's gVCF, 10 million rows": gvcf(scratch / "e.g.vcf.gz"),
    }.items():
        used = run([*SEQWARRANT, "pgx", "-I", vcf, *options])
        yield Row("pgx", {"Input": name, "CPU s": f"{used.cpu:.1f}"})
