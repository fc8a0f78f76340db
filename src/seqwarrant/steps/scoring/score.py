"""Scoring alleles with any model, a chunk at a time."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from seqwarrant.genome.alleles import ALLELE, refuse_other_build, spread
from seqwarrant.genome.genes import read_genes
from seqwarrant.genome.large_tables import write_table
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import read_alleles
from seqwarrant.models.adapter import (
    HEADLINE,
    SCORED,
    SCORES,
    SUBJECT,
    UNSPELLED,
    ModelAdapter,
    Result,
    adapter_for,
)
from seqwarrant.spec.cards import ModelCard
from seqwarrant.steps.outputs import VCFS, check_format, check_places
from seqwarrant.steps.progress import Progress
from seqwarrant.steps.scoring.shards import chunks
from seqwarrant.steps.scoring.soundness import require_sound
from seqwarrant.steps.scoring.vcf import write_scored_vcf
from seqwarrant.storage.atomic import replacing

CHUNK = 1000  # Alleles. Two chunks' raw predictions are in memory at once.


def score(
    *,
    card: ModelCard,
    parameters: Mapping[str, Any],
    weights: Path,
    variants: Path,
    reference: Path,
    genes: Path,
    out: Path,
    predictions: Path | None = None,
    threads: int = 1,
    device: str = "cpu",
) -> dict[str, int]:
    """Score a VCF's or a table's distinct alleles. Returns how many have each status."""
    check_format(out)
    if predictions:
        check_format(predictions, (".parquet",))
    check_places([out, predictions], [variants, reference, genes])
    genome = Reference(reference)
    alleles = read_alleles(variants, genome)
    refuse_other_build(spread(alleles), genome, variants)
    alleles = _distinct(alleles, genome)
    adapter = adapter_for(card, parameters, read_genes(genes, genome))
    adapter.require_reference(genome)
    adapter.load(weights, device)

    counts: Counter[str] = Counter()
    with TemporaryDirectory() as scratch:
        scores = _Spool(Path(scratch, "scores"), SCORES)
        raw = _Spool(Path(scratch, "predictions"), adapter.predictions)
        for unscored, results in _run(adapter, alleles, genome, threads):
            scored = [result.metrics.with_columns(status=pl.lit(SCORED)) for result in results]
            rows = scores.add([*scored, unscored.with_columns(metric=pl.lit(HEADLINE))])
            counts.update(_statuses(rows))
            if predictions:
                raw.add([result.predictions for result in results])
        del alleles  # Writing a VCF needs the memory.
        if predictions:
            with replacing(predictions.absolute()) as draft:
                raw.scan().sink_parquet(draft, row_group_size=CHUNK)
        if out.name.endswith(VCFS):
            write_scored_vcf(variants, scores.scan(), out, card, adapter, genome)
        else:
            write_table(scores.parts(), out)
    return dict(sorted(counts.items()))


def _distinct(alleles: pl.DataFrame, reference: Reference) -> pl.DataFrame:
    """In the genome's order, with the `status` of those that no model can score."""
    order = {name: index for index, name in enumerate(reference.lengths)}
    contig = pl.col("chrom").replace_strict(order, default=len(order), return_dtype=pl.Int32)
    return (
        alleles.select(*ALLELE, status=pl.coalesce("problem", UNSPELLED))
        .sort(contig, *ALLELE, "status")
        .filter(pl.any_horizontal(pl.col(ALLELE).ne_missing(pl.col(ALLELE).shift())))
    )


def _run(
    adapter: ModelAdapter, alleles: pl.DataFrame, reference: Reference, threads: int
) -> Iterator[tuple[pl.DataFrame, list[Result]]]:
    """For each chunk in turn: what is not scored, and the results for the rest.

    The work is cut up in one way for any number of threads, so they cannot change a result.
    """
    progress = Progress("Alleles scored", len(alleles))

    def finish(
        count: int, wanted: pl.DataFrame, unscored: pl.DataFrame, futures: list[Future[Result]]
    ) -> tuple[pl.DataFrame, list[Result]]:
        for index, future in enumerate(futures):
            future.result()
            progress.advance(count // (len(futures) - index))
            count -= count // (len(futures) - index)
        progress.advance(count)
        results = [future.result() for future in futures]
        require_sound(adapter, wanted, results)
        declined = [result.declined for result in results]
        return pl.concat([unscored, *declined], how="diagonal"), results

    pool = ThreadPoolExecutor(threads)
    started: deque[tuple[int, pl.DataFrame, pl.DataFrame, list[Future[Result]]]] = deque()
    try:
        for chunk in chunks(alleles, CHUNK):
            waiting = pl.col("status").is_null()
            unscored, wanted, futures = chunk.filter(~waiting), pl.DataFrame(schema=SUBJECT), []
            if len(spelled := chunk.filter(waiting).select(ALLELE)):
                targets = adapter.refine(adapter.plan(spelled), reference)
                unscored = pl.concat([unscored, targets.filter(~waiting)], how="diagonal")
                tasks = adapter.tasks(wanted := targets.filter(waiting), reference)
                futures = [pool.submit(task) for task in tasks]
            started.append((len(chunk), wanted, unscored, futures))
            if len(started) > 1:  # One chunk ahead, so that no thread waits for another.
                yield finish(*started.popleft())
        while started:
            yield finish(*started.popleft())
    finally:
        pool.shutdown(cancel_futures=True)


def _statuses(scores: pl.DataFrame) -> pl.Series:
    """One for each allele. Scored for any gene is scored."""
    ranked = scores.sort(pl.col("status") != SCORED, "status")
    return ranked.unique(ALLELE, keep="first")["status"]


class _Spool:
    """A table that grows on disk, a chunk of alleles at a time."""

    def __init__(self, folder: Path, schema: pl.Schema) -> None:
        folder.mkdir()
        self._folder, self._empty = folder, pl.DataFrame(schema=schema)
        self._parts: list[Path] = []
        self.add([])

    def add(self, frames: list[pl.DataFrame]) -> pl.DataFrame:
        rows = pl.concat([self._empty, *frames], how="diagonal").select(self._empty.columns)
        self._parts.append(self._folder / f"{len(self._parts)}.parquet")
        rows.sort(ALLELE, maintain_order=True).write_parquet(self._parts[-1])
        return rows

    def parts(self) -> Iterator[pl.DataFrame]:
        return (pl.read_parquet(part, glob=False) for part in self._parts)

    def scan(self) -> pl.LazyFrame:
        return pl.scan_parquet(self._parts, glob=False)
