"""Seeded inputs shaped like a human study's, on a random genome a tenth of GRCh38's length."""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

from seqwarrant.genome.reference import Reference, write_index
from seqwarrant.genome.vcf import Field
from seqwarrant.genome.vcf_writing import contig_lines, index_vcf, write_vcf

# fmt: off
_MEGABASES = (
    249, 242, 198, 190, 182, 171, 159, 145, 138, 134, 135, 133, 114, 107, 102, 90, 83, 80, 59, 64,
    47, 51,
)
# fmt: on
LENGTHS = {f"chr{number}": size * 100_000 for number, size in enumerate(_MEGABASES, 1)}
_BASES = np.frombuffer(b"ACGT", np.uint8)
_SITE_INFO = {"AC": "A Integer", "AN": "1 Integer", "AF": "A Float", "nhomalt": "A Integer"} | {
    f"AF_{group}": "A Float" for group in ("afr", "eas", "nfe")
}
_CALL_INFO = {"DP": "1 Integer", "FS": "1 Float", "MQ": "1 Float", "QD": "1 Float"}
_FORMAT = {"GT": "1 String", "AD": "R Integer", "DP": "1 Integer", "GQ": "1 Integer"} | {
    "PL": "G Integer"
}
_CHROMOSOMES = 152_312  # In the population.


def apart(function: Callable, *arguments: object) -> object:
    """In a process of its own: a child's peak memory is never reported below its parent's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def write_genome(out: Path) -> None:
    random = np.random.default_rng(0)
    with out.open("wb") as file:
        for name, length in LENGTHS.items():
            lines = _BASES[random.integers(0, 4, (length // 100, 101), np.uint8)]
            lines[:, -1] = ord("\n")
            file.write(f">{name}\n".encode() + lines.tobytes())
    write_index(out, Path(f"{out}.fai"))


def variants(fasta: Path, count: int) -> Iterator[pl.DataFrame]:
    """For each contig, left-aligned alleles (13% indels), each with another ALT and a `draw`."""
    genome, random = Reference(fasta), np.random.default_rng(count)
    for name, length in LENGTHS.items():
        size = count * length // sum(LENGTHS.values())
        starts = np.sort(random.choice(length - 20, size, replace=False))
        bases = np.frombuffer(genome.fetch(name, 0, length).encode(), np.uint8)
        ahead = np.lib.stride_tricks.sliding_window_view(bases, 12)[starts]
        first = _BASES.searchsorted(ahead[:, 0])
        change = random.choice([1, 2, 3], size, p=[1 / 6, 2 / 3, 1 / 6])  # 2 is a transition.
        frame = pl.DataFrame(
            {
                "pos": starts + 1,
                "ahead": _text(ahead),
                "snv": _text(_BASES[first ^ change]),
                "other": _text(_BASES[first ^ (change % 3 + 1)]),
                "span": random.geometric(0.4, size).clip(1, 10) + 1,
                "kind": random.random(size),
                "draw": random.random(size),
            }
        )
        base, run = pl.col("ahead").str.head(1), pl.col("ahead").str.head("span")
        indel = (pl.col("kind") < 0.175) & (run.str.tail(1) != base)
        deletion = indel & (pl.col("kind") < 0.09)
        yield frame.select(
            chrom=pl.lit(name),
            pos=pl.col("pos").cast(pl.Int32),
            ref=pl.when(deletion).then(run).otherwise(base),
            alt=pl.when(deletion).then(base).when(indel).then(run).otherwise("snv"),
            other=pl.when(indel).then(run + run.str.slice(1)).otherwise("other"),
            indel=indel,
            draw="draw",
        )


def write_sites(out: Path, fasta: Path, count: int) -> None:
    """As gnomAD's: an ALT a record, mostly rare, with an ID and seven INFO fields."""
    random = np.random.default_rng(1)

    def records(sites: pl.DataFrame) -> pl.DataFrame:
        sites = sites.with_columns(
            id=random.integers(1, 2 * 10**9, len(sites)),
            AN=_CHROMOSOMES - 2 * random.geometric(0.02, len(sites)),
            AC=(1 + 140_000 * (1 - pl.col("draw")) ** 12).cast(pl.Int64),
        )
        frequency = pl.col("AC") / pl.col("AN")
        shares = (frequency * pl.Series(random.random(len(sites))) for _ in range(3))
        first, *rest = (each.round_sig_figs(6) for each in (frequency, *shares))
        values = ["AC", "AN", first, (pl.col("AC") * frequency / 2).cast(pl.Int64), *rest]
        return sites.select(
            "chrom",
            "pos",
            pl.format("rs{}", "id").alias("id"),
            "ref",
            "alt",
            qual=pl.lit("."),
            filter=pl.lit("PASS"),
            info=pl.format(";".join(f"{key}={{}}" for key in _SITE_INFO), *values),
        )

    meta = [*contig_lines(Reference(fasta)), *_declared(_SITE_INFO, "INFO")]
    write_vcf(out, meta, [], map(records, variants(fasta, count)))
    index_vcf(out)


def write_calls(out: Path, fasta: Path, count: int, sites: int) -> None:
    """As GATK's, for one sample: the commonest of `sites`, 4% novel, and 2% with two ALTs."""
    random = np.random.default_rng(2)

    def records(known: pl.DataFrame, novel: pl.DataFrame) -> pl.DataFrame:
        known = known.filter(pl.col("draw") < 0.96 * count / sites)
        calls = pl.concat([known, novel]).unique("pos", keep="first").sort("pos")
        size = len(calls)
        calls = calls.with_columns(
            **{name: random.poisson(15, size) for name in "ab"},
            **{name: random.integers(30, 1500, size) for name in "pq"},
            **{name: random.gamma(2, 6, size).round(2) for name in ("FS", "QD")},
            kind=random.random(size),
        ).with_columns(DP=pl.col("a") + pl.col("b"), GQ=pl.col("p").clip(0, 99))
        two = pl.col("kind") < pl.when("indel").then(0.12).otherwise(0.005)
        return calls.select(
            "chrom",
            "pos",
            pl.lit(".").alias("id"),
            "ref",
            alt=pl.when(two).then(pl.format("{},{}", "alt", "other")).otherwise("alt"),
            qual=pl.format("{}.64", "p"),
            filter=pl.lit("PASS"),
            info=pl.format("DP={};FS={};MQ=60;QD={}", "DP", "FS", "QD"),
            format=pl.lit(":".join(_FORMAT)),
            sample=pl.when(two)
            .then(pl.format("1/2:0,{},{}:{}:{}:{},99,{},99,0,99", "a", "b", "DP", "GQ", "p", "q"))
            .when(pl.col("kind") < 0.6)
            .then(pl.format("0/1:{},{}:{}:{}:{},0,{}", "a", "b", "DP", "GQ", "p", "q"))
            .otherwise(pl.format("1/1:0,{}:{}:{}:{},{},0", "DP", "DP", "GQ", "q", "p")),
        )

    meta = [
        *contig_lines(Reference(fasta)),
        *_declared(_CALL_INFO, "INFO"),
        *_declared(_FORMAT, "FORMAT"),
    ]
    write_vcf(out, meta, ["s"], map(records, variants(fasta, sites), variants(fasta, count // 25)))
    index_vcf(out)


def write_genes(out: Path, transcripts: int) -> None:
    """As GENCODE's GTF: genes over half of the genome, with ten exons and 22 lines a transcript."""
    about = (
        'gene_id "ENSG{0:011}.7"; transcript_id "ENST{0:08}{1:03}.3"; gene_type "protein_coding"; '
        'gene_name "G{0}"; transcript_type "protein_coding"; transcript_name "G{0}-{1}"; '
        'exon_number {2}; exon_id "ENSE{0:09}{2:02}.3"; level 2; protein_id "ENSP{0:08}{1:03}.2"; '
        'transcript_support_level "1"; hgnc_id "HGNC:{0}"; tag "basic"; tag "{3}"; '
        'havana_gene "OTTHUMG{0:011}.4"; havana_transcript "OTTHUMT{0:08}{1:03}.3";\n'
    )
    starts = ((name, at) for name, size in LENGTHS.items() for at in range(1000, size, 50_000))
    with out.open("w") as file:
        for gene, (chrom, start) in enumerate(starts):
            start -= 30_000 if gene % 8 == 0 and start > 30_000 else 0  # Some overlap.
            for number in range(transcripts):
                exons = [(at, at + 149 + 3 * number) for at in range(start, start + 28_000, 2800)]
                span = [(start, exons[-1][1])]
                tag = "CCDS" if number else "MANE_Select"
                kinds = {"transcript": span, "exon": exons, "CDS": exons, "UTR": exons[:1]}
                file.writelines(
                    f"{chrom}\tHAVANA\t{kind}\t{low}\t{high}\t.\t{'+-'[gene % 2]}\t0\t"
                    + about.format(gene, number, index, tag)
                    for kind, parts in kinds.items()
                    for index, (low, high) in enumerate(parts, 1)
                )


def _text(letters: np.ndarray) -> pl.Series:
    """A string for each row."""
    return pl.Series(letters.view(f"S{letters[0].size}").ravel()).cast(pl.String)


def _declared(fields: dict[str, str], kind: str) -> list[str]:
    return [Field(key, *shape.split(), key).line(kind) for key, shape in fields.items()]
