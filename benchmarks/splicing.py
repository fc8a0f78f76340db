"""`seqwarrant score` beside spliceai 1.3.1 and cispliceai 1.2.2, on HG002's chr20:1-4 Mb.

It needs both models' weights: see docs/models.md. docs/performance.md has the method.
"""

import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from benchmarks.measure import PEERS, SEQWARRANT, Row, Usage, run
from seqwarrant.genome.genes import read_genes
from seqwarrant.genome.reference import Reference, unpack, write_index
from seqwarrant.genome.vcf import read_alleles
from seqwarrant.genome.vcf_writing import contig_lines, write_vcf

TENSORFLOW = ["tensorflow-cpu==2.15.1", "numpy<2", "setuptools<81"]
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"], "1"
)
# The name alone changes only the scheduling: Numba would still use every feature of the host.
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
SPACING = 10_200  # More than a window's width, so that no two variants share any work.
FLANK = 100
SAMPLE = 10
PART = 400  # Of the genic alleles, for the slower settings.

Allele = tuple[str, int, str, str]  # chrom, pos, ref and alt
Entries = dict[tuple[Allele, str], list[float]]  # Scores, then their offsets, by allele and gene.


def installed(package: str, version: str, program: str) -> Path:
    path = PEERS / package / "bin" / program
    if not path.exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS / package], check=True)
        pip = [path.with_name("pip"), "install", "--quiet"]
        subprocess.run([*pip, f"{package}=={version}", *TENSORFLOW], check=True)
    return path


def write_spliceai_genes(genes: pl.DataFrame, path: Path) -> None:
    lines = ["#NAME\tCHROM\tSTRAND\tTX_START\tTX_END\tEXON_START\tEXON_END"]
    for gene in genes.iter_rows(named=True):
        starts, ends = [start - 1 for start in gene["exon_starts"]], gene["exon_ends"]
        lists = ["".join(f"{at}," for at in side) for side in (starts, ends)]
        fields = [gene["gene"], gene["chrom"], gene["strand"], starts[0], ends[-1], *lists]
        lines.append("\t".join(map(str, fields)))
    path.write_text("\n".join(lines) + "\n")


def write_ci_spliceai_genes(genes: pl.DataFrame, path: Path) -> None:
    def borders(column: str, but: str) -> pl.Expr:
        inner = pl.col(column).list.set_difference(pl.concat_list(but)).list.sort()
        return inner.cast(pl.List(pl.String)).list.join(",")

    genes.filter(pl.col("exon_starts").list.len() > 1).select(
        "gene_id",
        pl.col("chrom").alias("chr"),
        "strand",
        "start",
        "end",
        jn_start=borders("all_exon_ends", "end"),
        jn_end=borders("all_exon_starts", "start"),
    ).write_csv(path)


def isolated_snvs(genes: pl.DataFrame, reference: Reference) -> list[Allele]:
    """Beside exons where there are any, so that the scores compared are not all zero."""
    places = {
        (chrom, pos)
        for chrom, starts, ends in genes.select("chrom", "exon_starts", "exon_ends").iter_rows()
        for pos in [*(end + 1 for end in ends[:-1]), *range(starts[0], ends[-1], SPACING)]
    }
    rows: list[Allele] = []
    for chrom, pos in sorted(places):
        ref = reference.fetch(chrom, pos - 1, pos)
        crowded = rows and rows[-1][0] == chrom and pos - rows[-1][1] < SPACING
        if ref in "ACGT" and not crowded and SPACING < pos < reference.lengths[chrom] - SPACING:
            rows.append((chrom, pos, ref, "A" if ref == "C" else "C"))
    return rows


def saturated_exon(genes: pl.DataFrame, reference: Reference) -> list[Allele]:
    """The inner exon of median length."""
    exons = sorted(
        (end - start, chrom, start, end)
        for chrom, starts, ends in genes.select("chrom", "exon_starts", "exon_ends").iter_rows()
        for start, end in zip(starts[1:-1], ends[1:-1], strict=True)
    )
    _, chrom, start, end = exons[len(exons) // 2]
    bases = enumerate(reference.fetch(chrom, start - 1 - FLANK, end + FLANK), start - FLANK)
    return [(chrom, pos, ref, alt) for pos, ref in bases for alt in "ACGT" if alt != ref]


def genic_alleles(vcf: Path, genes: pl.DataFrame, reference: Reference) -> list[Allele]:
    spans = genes.select(contig="chrom", first="start", last="end")
    inside = pl.col("chrom") == pl.col("contig"), pl.col("pos").is_between("first", "last")
    alleles = read_alleles(vcf, reference).join_where(spans, *inside)
    return sorted(set(alleles.select("chrom", "pos", "ref", "alt").iter_rows()))


def entries(vcf: Path) -> Entries:
    found = {}
    for line in vcf.read_text().splitlines():
        if not line.startswith("#"):
            chrom, pos, _, ref, alt, _, _, info = line.split("\t")
            for entry in info.split(";")[0].split(","):
                fields = entry.split("|")
                if len(fields) == 10 and fields[2] != ".":
                    found[(chrom, int(pos), ref, alt), fields[1]] = list(map(float, fields[2:]))
    return found


def sample(scored: Entries) -> set[Allele]:
    """The highest scores, and an even spread."""
    keys, half = list(scored), SAMPLE // 2
    highest = sorted(keys, key=lambda key: max(scored[key][:4]))[-half:]
    return {allele for allele, _ in highest + keys[:: -(-len(keys) // half)]}


def agree(ours: list[float], theirs: list[float]) -> bool:
    """The offset of a score of zero is decided by rounding error."""
    n = len(ours) // 2
    return ours[:n] == theirs[:n] and all(ours[i + n] == theirs[i + n] for i in range(n) if ours[i])


@dataclass
class Contest:
    """One model, with the files that both programs read."""

    model: str
    reference: Reference
    fasta: Path
    genes: Path
    start_up: tuple[Usage, Entries] | None = field(init=False, default=None)

    def _files(self, alleles: list[Allele], name: str) -> tuple[Path, Path]:
        given, scored = (self.fasta.with_name(f"{name}.{end}.vcf") for end in ("in", "out"))
        records = [(chrom, pos, ".", ref, alt, ".", ".", ".") for chrom, pos, ref, alt in alleles]
        write_vcf(given, contig_lines(self.reference), [], [pl.DataFrame(records, orient="row")])
        return given, scored

    def ours(
        self, alleles: list[Allele], *options: object, env: dict | None = None, name: str = "ours"
    ) -> tuple[Usage, Entries]:
        given, scored = self._files(alleles, name)
        files = ["-I", given, "-O", scored, "-R", self.fasta, "-A", self.genes]
        usage = run([*SEQWARRANT, "score", "--model", self.model, *files, *options], env)
        return usage, entries(scored)

    def theirs(self, alleles: list[Allele], distance: int) -> tuple[Usage, Entries]:
        given, scored = self._files(alleles, "theirs")
        if self.model == "spliceai":
            command = [installed("spliceai", "1.3.1", "spliceai"), "-I", given, "-O", scored]
            command += ["-R", self.fasta, "-A", self.genes, "-D", distance]
        else:
            command = [installed("cispliceai", "1.2.2", "cis-vcf"), "-i", given, "-o", scored]
            command += [self.fasta, "-a", self.genes, "-d", distance, "--all"]
        return run(command, ONE_THREAD), entries(scored)

    def peer(self, alleles: list[Allele], distance: int) -> tuple[float, Entries]:
        """CPU seconds for each allele and gene."""
        if not self.start_up:  # A peer builds its graphs for the first allele: start-up too.
            self.start_up = self.theirs(alleles[:1], distance)
        usage, theirs = self.theirs(alleles, distance)
        return (usage.cpu - self.start_up[0].cpu) / (len(theirs) - len(self.start_up[1])), theirs

    def compare(self, distance: int, *works: tuple[str, list[Allele], dict]) -> Iterator[Row]:
        """A peer takes as long for any allele, so one run of it serves all the works."""
        runs = [self.ours(alleles, "-D", distance, env=env) for _, alleles, env in works]
        chosen = sorted(set().union(*(sample(ours) for _, ours in runs)))
        their_rate, theirs = self.peer(chosen, distance)
        for (label, alleles, _), (usage, ours) in zip(works, runs, strict=True):
            shared = [key for key in theirs if key[0] in alleles]
            differing = [k for k in shared if k not in ours or not agree(ours[k], theirs[k])]
            if differing or not shared:
                sys.exit(f"{label}: of {len(shared)} scores, these differ: {differing}")
            rate = usage.cpu / len(ours)
            times = (f"{1000 * their_rate:,.0f} CPU ms", f"{1000 * rate:.1f} CPU ms")
            yield row(label, len(ours), *times, their_rate / rate, charted=True)


def row(label: str, count: int, before: str, after: str, ratio: float, charted: bool) -> Row:
    cells = {"Work": label, "Alleles": f"{count:,}", "Against": before, "seqwarrant": after}
    cells["Speed-up"] = f"{ratio:.3g}x" if ratio < 100 else f"{ratio:.0f}x"
    return Row("splicing", cells, (label, ratio) if charted else None)


def threads(contest: Contest, alleles: list[Allele]) -> Iterator[Row]:
    """Two separate processes show what the machine's cores allow."""
    (one, expected), (two, found) = (contest.ours(alleles, "--threads", n) for n in (1, 2))
    if found != expected:
        sys.exit("Threads changed the scores")
    with ThreadPoolExecutor() as pool:
        both = pool.map(lambda name: contest.ours(alleles, name=name)[0].wall, "ab")
        halved = max(both) / 2
    for label, wall in (("Two threads", two.wall), ("Two processes, for the same work", halved)):
        times = (f"one thread, {one.wall:.1f} s", f"{wall:.1f} s")
        yield row(label, len(found), *times, one.wall / wall, charted=False)


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    folder, fasta = data / "hg002-grch38", scratch / "ref.fa"
    unpack(folder / "ref.fa.gz", fasta)
    write_index(fasta, Path(f"{fasta}.fai"))
    reference = Reference(fasta)
    genes = read_genes(folder / "genes.gtf.gz", reference).filter(biotype="protein_coding")
    spliceai = Contest("spliceai", reference, fasta, scratch / "genes.tsv")
    ci_spliceai = Contest("ci-spliceai", reference, fasta, scratch / "genes.csv")
    write_spliceai_genes(genes, spliceai.genes)
    write_ci_spliceai_genes(genes, ci_spliceai.genes)
    isolated, exon = isolated_snvs(genes, reference), saturated_exon(genes, reference)
    genic = genic_alleles(folder / "HG002.vcf.gz", genes, reference)

    for env in ({}, AVX2):  # Fills Numba's cache.
        spliceai.ours(isolated[:1], env=env)
    yield from spliceai.compare(
        50,
        ("SpliceAI, isolated SNVs", isolated, {}),
        ("SpliceAI, a genome's genic alleles", genic, {}),
        ("SpliceAI, every SNV of an exon", exon, {}),
        ("SpliceAI, isolated SNVs, AVX2", isolated[:80], AVX2),
        ("SpliceAI, genic alleles, AVX2", genic[:PART], AVX2),
    )
    yield from spliceai.compare(500, ("SpliceAI, genic alleles, -D 500", genic[:PART], {}))
    yield from ci_spliceai.compare(1000, ("CI-SpliceAI, genic alleles, -D 1000", genic[:PART], {}))
    yield from threads(spliceai, genic[: 3 * PART])
