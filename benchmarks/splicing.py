"""Times `seqwarrant score` beside spliceai 1.3.1, on isolated SNVs at -D 50 and one thread.

    python benchmarks/splicing.py REFERENCE GENES

seqwarrant is timed whole, start-up included. The peer is timed on a sample, less its start-up, in
an environment that this script makes under build/peers. Both need the non-commercial weights:
`seqwarrant models fetch spliceai --accept-licence`.
"""

import argparse
import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from seqwarrant.genome.genes import read_genes
from seqwarrant.genome.reference import Reference, unpack, write_index
from seqwarrant.genome.vcf_writing import contig_lines, write_vcf

PEER = Path(__file__).parents[1] / "build" / "peers" / "spliceai"
PEER_PACKAGES = ["spliceai==1.3.1", "tensorflow-cpu==2.15.1", "numpy<2", "setuptools<81"]
ONE_THREAD = ["OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"]
SPACING = 10_200  # More than a window's width, so that no two variants share any work.
REQUIRED = 8


def peer() -> Path:
    program = PEER / "bin" / "spliceai"
    if not program.exists():
        subprocess.run([sys.executable, "-m", "venv", PEER], check=True)
        subprocess.run([PEER / "bin" / "pip", "install", "--quiet", *PEER_PACKAGES], check=True)
    return program


def write_gene_table(genes: pl.DataFrame, path: Path) -> None:
    lines = ["#NAME\tCHROM\tSTRAND\tTX_START\tTX_END\tEXON_START\tEXON_END"]
    for gene in genes.iter_rows(named=True):
        starts, ends = [start - 1 for start in gene["exon_starts"]], gene["exon_ends"]
        lists = ["".join(f"{at}," for at in side) for side in (starts, ends)]
        fields = [gene["gene"], gene["chrom"], gene["strand"], starts[0], ends[-1], *lists]
        lines.append("\t".join(map(str, fields)))
    path.write_text("\n".join(lines) + "\n")


def isolated_snvs(genes: pl.DataFrame, reference: Reference, most: int) -> pl.DataFrame:
    """Beside exons where there are any, so that the scores compared are not all zero."""
    places = {
        (chrom, pos)
        for chrom, starts, ends in genes.select("chrom", "exon_starts", "exon_ends").iter_rows()
        for pos in [*(end + 1 for end in ends[:-1]), *range(starts[0], ends[-1], SPACING)]
    }
    rows: list[tuple] = []
    for chrom, pos in sorted(places):
        ref = reference.fetch(chrom, pos - 1, pos)
        crowded = rows and rows[-1][0] == chrom and pos - rows[-1][1] < SPACING
        if ref in "ACGT" and not crowded and SPACING < pos < reference.lengths[chrom] - SPACING:
            rows.append((chrom, pos, ".", ref, "A" if ref == "C" else "C", ".", ".", "."))
    return pl.DataFrame(rows[:most], orient="row")


def cpu_seconds(command: list) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | dict.fromkeys(ONE_THREAD, "1")
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def entries(vcf: Path) -> dict[tuple[str, ...], list[float]]:
    """Four scores and four offsets, by contig, position and gene."""
    found = {}
    for line in vcf.read_text().splitlines():
        if not line.startswith("#"):
            columns = line.split("\t")
            for entry in columns[7].split(";")[0].split(","):
                _, gene, *numbers = entry.split("|")
                found[*columns[:2], gene] = [float(number) for number in numbers]
    return found


def agree(ours: list[float], theirs: list[float]) -> bool:
    """The offset of a score of zero is decided by rounding error."""
    return ours[:4] == theirs[:4] and all(ours[i + 4] == theirs[i + 4] for i in range(4) if ours[i])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("reference", type=Path, help="FASTA")
    parser.add_argument("genes", type=Path, help="GTF or GFF3")
    parser.add_argument("--variants", type=int, default=300, help="at most")
    parser.add_argument("--sample", type=int, default=30, help="how many the peer scores")
    arguments = parser.parse_args()

    reference = Reference(arguments.reference)
    genes = read_genes(arguments.genes, reference).filter(biotype="protein_coding")
    snvs = isolated_snvs(genes, reference, arguments.variants)
    sample = snvs.gather_every(-(-len(snvs) // arguments.sample))
    with TemporaryDirectory() as scratch:
        fasta, table = Path(scratch, "ref.fa"), Path(scratch, "genes.tsv")
        unpack(arguments.reference, fasta)
        write_index(fasta, Path(f"{fasta}.fai"))
        write_gene_table(genes, table)

        def run(program: list, records: pl.DataFrame) -> tuple[float, dict]:
            given, scored = Path(scratch, "in.vcf"), Path(scratch, "out.vcf")
            write_vcf(given, contig_lines(reference), [], [records])
            options = ["-I", given, "-O", scored, "-R", fasta, "-A", table, "-D", "50"]
            return cpu_seconds([*program, *options]), entries(scored)

        seqwarrant = [sys.executable, "-m", "seqwarrant", "score", "--model", "spliceai"]
        run(seqwarrant, snvs[:1])  # Fills Numba's cache.
        our_time, ours = run(seqwarrant, snvs)
        # The peer builds its graphs for the first variant, which is start-up too.
        start_up, first = run([peer()], sample[:1])
        their_time, theirs = run([peer()], sample)

    # Per variant and gene: a variant in two genes is twice the work for both programs.
    our_rate, their_rate = (
        our_time / len(ours),
        (their_time - start_up) / (len(theirs) - len(first)),
    )
    differing = [key for key in theirs if not agree(ours[key], theirs[key])]
    ratio = their_rate / our_rate
    print(
        f"spliceai    {1000 * their_rate:6.0f} CPU ms each, on {len(theirs)}, less {start_up:.1f} s"
    )
    print(f"seqwarrant  {1000 * our_rate:6.0f} CPU ms each, on {len(ours)}, start-up included")
    print(f"{len(theirs) - len(differing)} of {len(theirs)} agree; {ratio:.1f} times as fast")
    if differing or ratio < REQUIRED:
        sys.exit(f"Wanted equal scores at {REQUIRED} times the speed. Differing: {differing}")


if __name__ == "__main__":
    main()
