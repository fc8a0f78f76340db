"""The tool `blastn`: nucleotide sequences against one of the service's databases."""

from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import polars as pl

from seqwarrant.genome import large_text
from seqwarrant.genome.large_tables import spool
from seqwarrant.steps.tools import blast
from seqwarrant.steps.tools.queries import Query, read_queries
from seqwarrant.steps.tools.results import count, first_rows, write_result, write_tsv

Task = Literal["auto", "megablast", "dc-megablast", "blastn", "blastn-short"]
SHORT = 50  # Bases. megablast needs 28 exact ones in a row, and so misses primers.
# Our name, BLAST's, and the type. A title may hold anything, so it comes last.
_FIELDS = {
    "query_number": ("qseqid", pl.Int64),
    "identity": ("pident", pl.Float64),
    "length": ("length", pl.Int64),
    "mismatches": ("mismatch", pl.Int64),
    "gap_opens": ("gapopen", pl.Int64),
    "query_start": ("qstart", pl.Int64),
    "query_end": ("qend", pl.Int64),
    "subject_start": ("sstart", pl.Int64),
    "subject_end": ("send", pl.Int64),
    "strand": ("sstrand", pl.String),
    "evalue": ("evalue", pl.Float64),
    "bit_score": ("bitscore", pl.Float64),
    "subject_title": ("stitle", pl.String),
}


def blastn(
    *,
    sequence: Path,
    database: Path,
    result: Path,
    task: Task = "auto",
    evalue: float = 10,
    max_targets: int = 500,
    threads: int = 1,
) -> None:
    """Writes hits.tsv, with each query's best hit first."""
    queries = read_queries(sequence.read_bytes().decode(errors="replace"))
    tasks = [_task(query, task) for query in queries]
    with TemporaryDirectory() as scratch:
        found = {each: Path(scratch, each).absolute() for each in sorted(set(tasks))}
        for each, table in found.items():
            command = ["blastn", "-task", each, "-db", blast.NAME, "-out", str(table)]
            command += ["-evalue", str(evalue), "-max_target_seqs", str(max_targets)]
            command += ["-num_threads", str(threads)]
            command += ["-outfmt", " ".join(["6", *(field for field, _ in _FIELDS.values())])]
            # Numbers stand for the names, which BLAST would read as accessions, and may repeat.
            fasta = (
                f">{number}\n{query.bases}\n".encode()
                for number, (query, its) in enumerate(zip(queries, tasks, strict=True), 1)
                if its == each
            )
            blast.run(command, database, fasta)
        blocks = (block for table in found.values() for block in large_text.blocks(table))
        parts = (_hits(block, queries) for block in chain([b""], blocks))
        hits = spool(parts, Path(scratch, "hits"))
        hits = hits.sort("query_number", "evalue", -pl.col("bit_score"), maintain_order=True)
        write_tsv(hits, Path("hits.tsv"))
        counts = dict(hits.group_by("query_number").len().collect().iter_rows())
        # Each query has its turn, so that a repeat's many hits do not crowd out the others'.
        turn = pl.int_range(pl.len()).over("query_number")
        shown = first_rows(hits.sort(turn, maintain_order=True))
        write_result(
            result,
            queries=[
                {"name": name, "length": len(bases), "task": its, "hits": counts.get(number, 0)}
                for number, ((name, bases), its) in enumerate(zip(queries, tasks, strict=True), 1)
            ],
            total=count(hits),
            hits=sorted(shown, key=lambda hit: hit["query_number"]),
        )


def _task(query: Query, asked: Task) -> Task:
    if asked != "auto":
        return asked
    return "blastn-short" if len(query.bases) < SHORT else "megablast"


def _hits(block: bytes, queries: list[Query]) -> pl.DataFrame:
    names = pl.Series([query.name for query in queries])
    hits = large_text.cells(block, list(_FIELDS)).select(
        pl.col(name).str.strip_chars().cast(kind) for name, (_, kind) in _FIELDS.items()
    )
    return hits.select(
        names.gather(hits["query_number"] - 1).alias("query"),
        pl.col("subject_title").str.extract(r"^(\S+)").alias("subject"),
        pl.all(),
    )
