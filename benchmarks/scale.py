"""Time, memory and disk of each table step, at a usual size and at ten times that."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import synthetic
from benchmarks.measure import SEQWARRANT, Row, Usage, run
from benchmarks.synthetic import apart
from seqwarrant.genome.alleles import ALLELE
from seqwarrant.models.adapter import HEADLINE, SCORED, SCORES
from seqwarrant.spec.layout import Layout, Scorer
from tests.builders.results import results

VARIANTS, SAMPLES, TRANSCRIPTS = (500_000, 5_000_000), (10, 100), (2, 24)
EXOME = 100_000  # Variants.
GENOME_MB, COHORT_MB = 2000, 8000
_STEEPEST = 15  # For ten times the input, with room for a busy machine's noise.
_SHARDS = [f"shard{number}.parquet" for number in range(8)]
_LAYOUT = Layout(
    sources=["kg"], scores=[Scorer(name="ci", model="ci-spliceai", description="", threshold=0.5)]
)
Measured = tuple[str, Usage, int]  # A step, what it used, and the bytes that it left on disk.


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    apart(synthetic.write_genome, scratch / "ref.fa")
    genes = [_genes(scratch, count) for count in TRANSCRIPTS]
    yield from _compared("0.25M and 3M GTF lines", *genes, GENOME_MB)
    genomes = [list(_genome(scratch / str(count), count)) for count in VARIANTS]
    yield from _compared("0.5M and 5M variants", *genomes, GENOME_MB)
    large = scratch / str(VARIANTS[1])
    cohorts = [list(_cohort(scratch / f"cohort{count}", count, large)) for count in SAMPLES]
    yield from _compared("10 and 100 exomes", *cohorts, COHORT_MB)


def _compared(sizes: str, small: list[Measured], large: list[Measured], mb: int) -> Iterator[Row]:
    for (name, one, _), (_, ten, written) in zip(small, large, strict=True):
        cells = {
            "Step": name,
            "Sizes": sizes,
            "CPU s": f"{one.cpu:.1f} and {ten.cpu:.1f}",
            "Peak MB": f"{one.peak_mb:,.0f} and {ten.peak_mb:,.0f}",
            "MB written, at the larger": f"{written / 1e6:,.1f}",
        }
        yield Row("scale", cells)
        if ten.peak_mb > mb:
            sys.exit(f"{name} took more than {mb:,} MB.")
        if max(ten.cpu / one.cpu, ten.peak_mb / one.peak_mb) > _STEEPEST:
            sys.exit(f"{name} grew faster than its input.")


def _measured(folder: Path, name: str, arguments: str) -> Measured:
    def size() -> int:
        return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())

    before = size()
    env = {"SEQWARRANT_HOME": f"{folder}/home", "XDG_CACHE_HOME": f"{folder.parent}/cache"}
    return name, run([*SEQWARRANT, *arguments.split()], env, folder), size() - before


def _step(folder: Path, function: str, options: str) -> Measured:
    arguments = f"step steps.{function} --reference ../ref.fa {options}"
    return _measured(folder, f"`{function.rpartition('.')[2]}`", arguments)


def _genes(scratch: Path, transcripts: int) -> list[Measured]:
    folder = scratch / "genes"
    folder.mkdir(exist_ok=True)
    synthetic.write_genes(folder / "genes.gtf", transcripts)
    (folder / "genes.parquet").unlink(missing_ok=True)
    return [_step(folder, "prepare.genes", "--genes genes.gtf --out genes.parquet")]


def _genome(folder: Path, count: int) -> Iterator[Measured]:
    """One sample, and a source with as many sites."""
    folder.mkdir()
    fasta = folder.parent / "ref.fa"
    apart(synthetic.write_sites, folder / "sites.vcf.gz", fasta, count)
    apart(synthetic.write_calls, folder / "in.vcf.gz", fasta, count, count)
    yield _step(folder, "calling.imported.import_vcf", "--vcf in.vcf.gz --sample s --out s.vcf.gz")
    options = "--calls s.vcf.gz --sample s --out s.parquet --counts counts.json"
    yield _step(folder, "cohort.genotypes.genotypes", options)
    yield _merge(folder, ["s.parquet"])
    yield _consequences(folder)
    pl.DataFrame(schema=SCORES).write_parquet(folder / "none.parquet")
    yield _annotate(folder, "Building a store", "none.parquet", "nothing.parquet")
    few = f"../{VARIANTS[0]}/alleles.parquet"
    yield _annotate(folder, "Looking up 0.5M alleles in that store", few, "few.parquet")
    yield _annotate(folder, "`annotate`", "alleles.parquet", "kg.parquet")
    yield _gather(folder)
    yield _join(folder)
    apart(_write_warrant, folder / "signed")
    options = "--variants variants.parquet --dictionary dictionary.tsv --counts signed/s.json"
    options += " --warrant signed/warrant.json --out summary.html"
    yield _measured(folder, "`summary`", f"step views.results.summary.summary {options}")


def _cohort(folder: Path, count: int, genome: Path) -> Iterator[Measured]:
    folder.mkdir()
    for name in ("sites.vcf.gz", "home"):
        (folder / name).symlink_to(genome / name)
    samples = [f"sample{number:03}.parquet" for number in range(count)]
    apart(_write_exomes, genome / "s.parquet", [folder / name for name in samples])
    yield _merge(folder, samples)
    _consequences(folder)
    _annotate(folder, "", "alleles.parquet", "kg.parquet")
    _gather(folder)
    yield _join(folder)


def _merge(folder: Path, samples: list[str]) -> Measured:
    options = f"--samples {' '.join(samples)} --alleles alleles.parquet --genotypes all.parquet"
    return _step(folder, "cohort.merge.merge", options)


def _consequences(folder: Path) -> Measured:
    options = "--alleles alleles.parquet --genes ../genes/genes.parquet --out effects.parquet"
    return _step(folder, "annotation.consequences.consequences", options)


def _annotate(folder: Path, name: str, alleles: str, out: str) -> Measured:
    options = f"-I {alleles} -O {out} -R ../ref.fa --source kg=sites.vcf.gz:ID,AF"
    return _measured(folder, name, f"annotate {options}")


def _gather(folder: Path) -> Measured:
    apart(_write_scores, folder)
    options = f"--alleles alleles.parquet --scores {' '.join(_SHARDS)} --out scores.parquet"
    return _measured(folder, "`gather`", f"step steps.scoring.shards.gather {options}")


def _join(folder: Path) -> Measured:
    return _step(
        folder,
        "cohort.join.join",
        "--alleles alleles.parquet --consequences effects.parquet --annotations kg.parquet "
        f"--scores scores.parquet --layout {_LAYOUT.model_dump_json()} --tsv variants.tsv "
        "--parquet variants.parquet --vcf variants.vcf.gz --dictionary dictionary.tsv",
    )


def _write_warrant(folder: Path) -> None:
    folder.mkdir()
    results(folder, [])


def _write_exomes(genome: Path, samples: list[Path]) -> None:
    """Most of a sample's alleles are common, and a tenth are nearly its own."""
    rows, random = pl.read_parquet(genome), np.random.default_rng(3)
    common = random.choice(len(rows), 3 * EXOME, replace=False)
    for path in samples:
        shared = random.choice(common, EXOME * 9 // 10, replace=False)
        carried = rows[np.union1d(shared, random.integers(0, len(rows), EXOME // 10))]
        carried.with_columns(sample=pl.lit(path.stem)).write_parquet(path)


def _write_scores(folder: Path) -> None:
    """As a splicing model's: five metrics for an allele in a gene, and a reason for the rest."""
    table = pl.read_parquet(folder / "effects.parquet", columns=[*ALLELE, "gene_id", "gene"])
    random, genic = np.random.default_rng(4), pl.col("gene_id").is_not_null()
    metrics = [HEADLINE, "acceptor_gain", "acceptor_loss", "donor_gain", "donor_loss"]
    for name, shard in zip(_SHARDS, table.iter_slices(len(table) // len(_SHARDS) + 1), strict=True):
        listed = pl.when(genic).then(pl.lit(metrics)).otherwise(pl.lit(metrics[:1]))
        shard = shard.with_columns(metric=listed).explode("metric")
        shard.with_columns(
            tissue=None,
            value=pl.when(genic).then(pl.Series(random.beta(0.1, 10, len(shard)).astype("f4"))),
            offset=pl.when(genic).then(pl.Series(random.integers(-50, 51, len(shard)))),
            status=pl.when(genic).then(pl.lit(SCORED)).otherwise(pl.lit("not in a gene")),
        ).select(SCORES.names()).cast(SCORES).write_parquet(folder / name)
