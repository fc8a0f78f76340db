"""`seqwarrant score` beside openspliceai 0.0.7 and Pangolin, on isolated SNVs of chr19:1-1.5 Mb.

It needs both models' weights: see docs/models.md. docs/performance.md has the method.
"""

import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from benchmarks.measure import PEERS, SEQWARRANT, Row, run
from benchmarks.splicing import Allele, Entries, agree, entries, isolated_snvs
from seqwarrant.genome.genes import read_genes
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf_writing import contig_lines, write_vcf

SAMPLE = 3  # A peer takes seconds for each.
REQUIREMENTS = {
    "openspliceai": ["openspliceai==0.0.7", "pyfaidx"],
    "pangolin": [
        "git+https://github.com/tkzeng/Pangolin@5cf94b8",
        *("PyVCF3", "gffutils", "pyfaidx", "pyfastx", "simplejson", "setuptools<81"),
    ],
}
# Its `variant` command, without the imports of its commands for training.
OPENSPLICEAI = """
import argparse, sys
from openspliceai.variant.variant import variant
files = dict(zip(["input_vcf", "output_vcf", "ref_genome", "annotation", "model"], sys.argv[1:]))
options = dict(distance=50, mask=0, flanking_size=10000, model_type="pytorch", precision=2)
variant(argparse.Namespace(**files, **options))
"""
GENE_DATABASE = """
import gffutils, sys
gffutils.create_db(*sys.argv[1:], disable_infer_genes=True, disable_infer_transcripts=True)
"""


def run_peer(model: str, code: str, *arguments: object) -> float:
    """CPU seconds. A peer uses this environment's torch."""
    if not (PEERS / model).exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
        subprocess.run([*pip, PEERS / model, *REQUIREMENTS[model]], check=True)
    environment = {"PYTHONPATH": str(PEERS / model), "OMP_NUM_THREADS": "1"}
    return run([sys.executable, "-c", code, *arguments], environment).cpu


def pangolin_entries(path: Path) -> Entries:
    """From a VCF or a CSV."""
    found = {}
    for line in path.read_text().splitlines():
        for gene, *peaks in re.findall(r"[=,]([^=,|]+)\|(\S+?):(\S+?)\|(\S+?):(\S+?)\|Warn", line):
            if not line.startswith("#"):
                chrom, pos, ref, alt = [f for f in re.split("[\t,]", line) if f != "."][:4]
                numbers = [round(float(peaks[index]), 2) for index in (1, 3, 0, 2)]
                found[(chrom, int(pos), ref, alt), gene] = numbers
    return found


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    folder, fasta = data / "splicing", scratch / "ref.fa"
    reference, genes = Reference(folder / "ref.fa.gz"), folder / "genes.gtf"
    bases = reference.fetch("chr19", 0, reference.lengths["chr19"])  # Pangolin needs upper case.
    fasta.write_text(f">chr19\n{bases}\n")
    snvs, scored = isolated_snvs(read_genes(genes, reference), reference), scratch / "out.vcf"

    def vcf(alleles: list[Allele]) -> Path:
        records = [(chrom, pos, ".", ref, alt, ".", ".", ".") for chrom, pos, ref, alt in alleles]
        parts = [pl.DataFrame(records, orient="row")] if records else []
        write_vcf(scratch / "in.vcf", contig_lines(reference), [], parts)
        return scratch / "in.vcf"

    def openspliceai(alleles: list[Allele]) -> tuple[float, Entries]:
        files = vcf(alleles), scored, fasta, folder / "genes.tsv", folder / "weights/openspliceai"
        return run_peer("openspliceai", OPENSPLICEAI, *files), entries(scored)

    def pangolin(alleles: list[Allele]) -> tuple[float, Entries]:
        table = pl.DataFrame(alleles, ["CHROM", "POS", "REF", "ALT"], orient="row")
        table.write_csv(scratch / "in.csv")
        files = scratch / "in.csv", fasta, scratch / "genes.db", scratch / "out"
        seconds = run_peer("pangolin", "from pangolin.pangolin import main; main()", *files)
        return seconds, pangolin_entries(scratch / "out.csv")

    def compare(title: str, peer: Callable, read: Callable[[Path], Entries]) -> Row:
        files = ["-I", vcf(snvs), "-O", scored, "-R", folder / "ref.fa.gz", "-A", genes]
        seconds = run([*SEQWARRANT, "score", "--model", title.lower(), *files]).cpu
        ours = read(scored)
        strongest = sorted(ours, key=lambda key: max(map(abs, ours[key][: len(ours[key]) // 2])))
        total, theirs = peer(sorted({allele for allele, _ in strongest[-SAMPLE:]}))
        if not theirs or not all(agree(ours[key], theirs[key]) for key in theirs):
            sys.exit(f"{title}: the scores differ: {[(ours[k], v) for k, v in theirs.items()]}")
        before, after = (total - peer([])[0]) / len(theirs), seconds / len(ours)
        cells = {"Model": title, "Work": f"each of {len(ours)} isolated SNVs"}
        cells |= {"Maker's loop, CPU s": f"{before:.2f}", "seqwarrant, CPU s": f"{after:.3f}"}
        return Row("models", cells | {"Times as fast": f"{before / after:.0f}"})

    yield compare("OpenSpliceAI", openspliceai, entries)
    run_peer("pangolin", GENE_DATABASE, genes, scratch / "genes.db")
    yield compare("Pangolin", pangolin, pangolin_entries)
