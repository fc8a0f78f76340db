"""The gene tables that SpliceAI and CI-SpliceAI ship with."""

from pathlib import Path

import polars as pl

from seqwarrant.genome import large_text

_NOT_STATED = {
    "biotype": pl.lit(None),
    "transcript": pl.lit(None),
    **{f"cds_{part}": pl.lit([]) for part in ("starts", "ends", "phases")},
}


def read_spliceai(path: Path) -> pl.DataFrame:
    """One transcript a row, with starts counted from 0."""
    starts, ends = _numbers("EXON_START").list.eval(pl.element() + 1), _numbers("EXON_END")
    return _table(path, "\t").select(
        gene_id="#NAME",
        gene="#NAME",
        chrom="CHROM",
        strand="STRAND",
        start=pl.col("TX_START").cast(pl.Int32) + 1,
        end="TX_END",
        exon_starts=starts,
        exon_ends=ends,
        all_exon_starts=starts,
        all_exon_ends=ends,
        **_NOT_STATED,
    )


def read_ci_spliceai(path: Path) -> pl.DataFrame:
    """It lists the exon borders of all transcripts, unpaired: jn_start holds exons' last bases."""
    table = _table(path, ",").with_columns(
        pl.col("start", "end").cast(pl.Int32), _numbers("jn_start"), _numbers("jn_end")
    )
    borders = table.select("start", "jn_end", "jn_start", "end").iter_rows()
    exons = pl.DataFrame(
        [_paired([start, *starts], [*ends, end]) for start, starts, ends, end in borders],
        dict.fromkeys(
            ["exon_starts", "exon_ends", "all_exon_starts", "all_exon_ends"], pl.List(pl.Int32)
        ),
        orient="row",
    )
    return table.hstack(exons).with_columns(gene="gene_id", chrom="chr", **_NOT_STATED)


def _paired(starts: list[int], ends: list[int]) -> list[list[int]]:
    """Each border with its nearest partner: a chain of such exons, then all of them."""
    exons = sorted(
        {(start, min((end for end in ends if end >= start), default=start)) for start in starts}
        | {(max((start for start in starts if start <= end), default=end), end) for end in ends}
    )
    chain: list[tuple[int, int]] = []
    for exon in exons:
        if not chain or exon[0] > chain[-1][1]:
            chain.append(exon)
    return [[exon[side] for exon in group] for group in (chain, exons) for side in (0, 1)]


def _table(path: Path, separator: str) -> pl.DataFrame:
    table = pl.read_csv(b"".join(large_text.blocks(path)), separator=separator, infer_schema=False)
    return table.filter(pl.any_horizontal(pl.all().is_not_null()))


def _numbers(column: str) -> pl.Expr:
    return pl.col(column).fill_null("").str.extract_all(r"\d+").cast(pl.List(pl.Int32))
