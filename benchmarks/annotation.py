"""`seqwarrant annotate` beside `bcftools annotate` and vcfanno, on the same files."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks import synthetic
from benchmarks.measure import SEQWARRANT, Row, Usage, run
from benchmarks.synthetic import apart
from seqwarrant.genome.vcf import Vcf, info_value

CALLS, SITES = 1_000_000, 5_000_000
KEYS = ["k_AF", "k_AC"]
_VCFANNO = """[[annotation]]
file = "sites.vcf.gz"
fields = ["AF", "AC"]
names = ["k_AF", "k_AC"]
ops = ["self", "self"]
"""


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    fasta = scratch / "ref.fa"
    apart(synthetic.write_genome, fasta)
    apart(synthetic.write_sites, scratch / "sites.vcf.gz", fasta, SITES)
    apart(synthetic.write_calls, scratch / "calls.vcf.gz", fasta, CALLS, SITES)
    (scratch / "vcfanno.toml").write_text(_VCFANNO)
    env = {"SEQWARRANT_HOME": f"{scratch}/home", "XDG_CACHE_HOME": f"{scratch}/cache"}

    def best(command: list, out: str, times: int) -> Usage:
        usages = []
        for _ in range(times):
            (scratch / out).unlink(missing_ok=True)
            usages.append(run(command, env, scratch))
        return min(usages, key=lambda usage: usage.cpu)

    ours = [*SEQWARRANT, "annotate", "-I", "calls.vcf.gz", "-O", "ours.vcf"]
    ours += ["--source", "k=sites.vcf.gz:AF,AC"]
    first, usage = best(ours, "ours.vcf", 1), best(ours, "ours.vcf", 3)
    yield _row("seqwarrant", usage)
    yield _row("seqwarrant's first run, which builds the store", first)

    bcftools = "bcftools annotate -a sites.vcf.gz -c k_AF:=AF,k_AC:=AC -o theirs.vcf calls.vcf.gz"
    vcfanno = "GOMAXPROCS=1 exec vcfanno -p 1 vcfanno.toml calls.vcf.gz > theirs.vcf"
    for name, command, times, asking in (
        ("bcftools annotate", bcftools, 3, "bcftools --version"),
        ("vcfanno", vcfanno, 1, "vcfanno 2>&1"),
    ):
        theirs = best(["sh", "-c", command], "theirs.vcf", times)
        if fault := apart(disagreement, scratch / "ours.vcf", scratch / "theirs.vcf"):
            sys.exit(f"{name} disagrees: {fault}")
        version = re.search(r"\d+\.[\d.]+", subprocess.getoutput(asking))[0]
        yield _row(f"{name} {version}", theirs, theirs.cpu / usage.cpu)


def _row(program: str, usage: Usage, speed_up: float | None = None) -> Row:
    cells = {
        "Program": program,
        "CPU s": f"{usage.cpu:.2f}",
        "Peak MB": f"{usage.peak_mb:,.0f}",
        "seqwarrant's speed": f"{speed_up:.1f}x" if speed_up else "",
    }
    return Row("annotation", cells, (f"Annotation, {program}", speed_up) if speed_up else None)


def disagreement(ours: Path, theirs: Path) -> str | None:
    """In a record with several ALTs the peers leave out some that the source holds."""
    both = _values(ours).join(_values(theirs), ["record", "allele"], "full", suffix="_peer")
    for key in KEYS:
        mine, peer = pl.col(key), pl.col(f"{key}_peer")
        # The peers hold a Float in single precision, and vcfanno prints as few as four decimals.
        close = (mine - peer).abs() <= pl.max_horizontal(mine * 1e-5, 5.1e-5 * ("AF" in key))
        agrees = close.fill_null(peer.is_null() & (mine.is_null() | pl.col("several")))
        if len(unlike := both.filter(~agrees.fill_null(False))):
            return f"{len(unlike):,} values of {key}, the first being {unlike.row(0, named=True)}"
    return None if both[f"{KEYS[0]}_peer"].count() > CALLS * 0.9 else "it found too few alleles"


def _values(vcf: Path) -> pl.DataFrame:
    """A row for each ALT."""
    alts = pl.col("alt").str.count_matches(",") + 1
    lists = (info_value(key).str.split(",").list for key in KEYS)
    numbers = {
        key: values.get("allele", null_on_oob=True).cast(pl.Float64, strict=False)
        for key, values in zip(KEYS, lists, strict=True)
    }
    return pl.concat(
        records.with_columns(allele=pl.int_ranges(alts), several=alts > 1)
        .explode("allele")
        .select("record", "allele", "several", **numbers)
        for records in Vcf(vcf).records([])
    )
