"""Choosing a few SNVs by a rule that picks the same ones in every sample that has them."""

import zlib
from pathlib import Path

import numpy as np
import polars as pl

from seqwarrant.genome.alleles import overlapping
from seqwarrant.genome.contigs import MITOCHONDRION, plain_name
from seqwarrant.genome.reference import Reference
from seqwarrant.spec.identity import Fingerprint
from seqwarrant.spec.regions import Region

SITES = 1_000
MIN_DEPTH = 10
MIN_QUALITY = 20
_BASES = {"A": 0, "C": 1, "G": 2, "T": 3}
_BITS = 48


def sound_snvs(genotypes: Path) -> pl.DataFrame:
    """With a genotype, and with enough reads where their number is known."""
    return (
        pl.scan_parquet(genotypes, glob=False)
        .filter(
            pl.col("ref").is_in(list(_BASES)),
            pl.col("alt").is_in(list(_BASES)),
            pl.col("zygosity").is_not_null(),
            pl.col("depth").fill_null(MIN_DEPTH) >= MIN_DEPTH,
        )
        .drop("sample", "ref")
        .collect()
    )


def coding_regions(genes: Path, reference: Reference) -> list[Region]:
    bounds = ["cds_starts", "cds_ends"]
    table = pl.read_parquet(genes, columns=["chrom", *bounds], glob=False)
    rows = table.filter(pl.col("cds_starts").list.len() > 0).explode(bounds).iter_rows()
    return reference.regions([Region(chrom, start - 1, end) for chrom, start, end in rows])


def fingerprint(sample: str, snvs: pl.DataFrame, coding: list[Region]) -> Fingerprint:
    """The autosomal SNVs with the lowest hashes. Coding ones come first: an exome has those."""
    names = {name: plain_name(name) for name in snvs["chrom"].unique()}
    autosomes = {
        name: zlib.crc32(plain.encode())
        for name, plain in names.items()
        if plain not in ("X", "Y", MITOCHONDRION)
    }
    snvs = snvs.filter(
        pl.col("chrom").is_in(list(autosomes)),
        pl.col("zygosity") != "hemizygous",
        pl.col("quality").fill_null(MIN_QUALITY) >= MIN_QUALITY,
    )
    contig = snvs["chrom"].replace_strict(autosomes).cast(pl.UInt64)
    base = snvs["alt"].replace_strict(_BASES).cast(pl.UInt64)
    hashes = _hashed(contig * 2**32 + snvs["pos"].cast(pl.UInt64) * 4 + base)
    later = (~overlapping(snvs, coding)).cast(pl.Int64) * 2**_BITS
    chosen = snvs.with_columns(site=hashes, order=hashes + later).bottom_k(SITES, by="order")
    return Fingerprint(
        sample=sample,
        megabases=chosen.select("chrom", pl.col("pos") // 10**6).n_unique(),
        heterozygous=tuple(chosen.filter(zygosity="heterozygous")["site"].sort()),
        homozygous=tuple(chosen.filter(zygosity="homozygous")["site"].sort()),
    )


def _hashed(keys: pl.Series) -> pl.Series:
    """SplitMix64's mixer. The hash that polars has may change between its versions."""
    mixed = keys.to_numpy().astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> shift)) * np.uint64(factor)
    return pl.Series(mixed >> (64 - _BITS)).cast(pl.Int64)
