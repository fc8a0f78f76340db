"""The embedded caller, bcftools, and the joining of any caller's shards."""

import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pysam
import pysam.bcftools
from pysam.utils import SamtoolsError

from seqwarrant.genome.htslib import quietly
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf_writing import index_vcf
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import Region, as_bed, read_bed
from seqwarrant.spec.sheet import Platform, Sex
from seqwarrant.steps.calling import callset
from seqwarrant.steps.calling.pieces import batches, surroundings
from seqwarrant.steps.calling.ploidy import Ploidy, ploidy
from seqwarrant.steps.calling.reads import (
    Reads,
    check_encoding,
    covered,
    read_header,
    staged,
)
from seqwarrant.steps.progress import Progress

MARGIN = 1_000
MAX_DEPTH = 1_000
MIN_QUALITY = 20
_PRESETS = {"pacbio": "pacbio-ccs", "masseq": "pacbio-ccs", "ont": "ont-sup"}
_LOW_QUALITY = f'##FILTER=<ID=LowQual,Description="QUAL is below {MIN_QUALITY}">\n'


def bcftools(
    *,
    reads: Path,
    index: Path,
    reference: Path,
    regions: Path | None,
    par: Path | None,
    sample: str,
    sex: Sex | None,
    shard: int,
    shards: int,
    vcf: Path,
    platform: Platform | None = None,
) -> None:
    """Call one shard with `bcftools mpileup` and `call`.

    Each batch is a run of its own: mpileup samples deep reads at random, and so repeats a result
    only from the same start. Short runs also keep scratch small, and let a signal through.
    """
    genome = Reference(reference)
    aligned = read_header(reads, genome)
    wanted = covered(aligned, genome, genome.regions(read_bed(regions)) if regions else None)
    work = batches(wanted, shard, shards)
    check_encoding(aligned, genome, {piece.own.contig for batch in work for piece in batch})
    progress = Progress("Batches called", len(work))
    with staged(aligned, genome, index) as scratch:
        write_ploidy(scratch, ploidy(genome, wanted, sex, par), aligned, genome)
        headers, rows = [_LOW_QUALITY], scratch / "rows.txt"
        with rows.open("w") as kept:
            for batch in work:
                if calls := call_in(scratch, aligned, surroundings(batch, MARGIN), platform):
                    headers = [_LOW_QUALITY, *callset.header(calls)]
                    own = callset.owned(calls, surroundings(batch, 0), aligned.contigs, genome)
                    kept.writelines(map(_filtered, own))
                progress.advance()
        with rows.open() as kept:
            callset.write(vcf, genome, sample, headers, kept)


def write_ploidy(scratch: Path, copies: Ploidy, reads: Reads, reference: Reference) -> None:
    (scratch / "ploidy.txt").write_text("".join(_ploidy_rows(copies, reads, reference)))


def _ploidy_rows(copies: Ploidy, reads: Reads, reference: Reference) -> Iterator[str]:
    """bcftools' ploidy table: contig, first, last, sex, copies. Its one sex is the sample's."""
    for contig in copies.haploid:
        shared = [(start, end) for name, start, end in copies.par if name == contig]
        bounds = [0, *chain.from_iterable(shared), reference.lengths[contig]]
        for start, end in zip(bounds[::2], bounds[1::2], strict=True):
            if start < end:
                yield f"{reads.contigs[contig]}\t{start + 1}\t{end}\tS\t1\n"
    yield "*\t*\t*\tS\t2\n"


@quietly()  # htslib would quote the file's header and read names in the log.
def call_in(
    scratch: Path,
    reads: Reads,
    regions: list[Region],
    platform: Platform | None,
    every_base: bool = False,
) -> Path | None:
    """The calls in some regions, or None where they have no reads.

    With `every_base` there are reference calls too. Reads that may belong to a paralogue would
    make those look sound, and are left out.
    """
    spelled = [region._replace(contig=reads.contigs[region.contig]) for region in regions]
    aligned, fasta = str(scratch / f"reads.{reads.kind}"), str(scratch / "reference.fa")
    bed, pileup, calls = (scratch / name for name in ("batch.bed", "pileup.bcf", "calls.vcf.gz"))
    bed.write_text(as_bed(spelled))
    preset = ["--config", _PRESETS[platform]] if platform in _PRESETS else []
    placed, rows = (["--min-MQ", str(MIN_QUALITY)], []) if every_base else ([], ["--variants-only"])
    try:
        with pysam.AlignmentFile(aligned, reference_filename=fasta) as file:
            if not any(next(file.fetch(*region), None) for region in spelled):
                return None
        pysam.bcftools.mpileup(
            *(*preset, *placed, "--fasta-ref", fasta, "--regions-file", str(bed), "--ignore-RG"),
            *("--annotate", "FORMAT/AD,FORMAT/DP", "--max-depth", str(MAX_DEPTH)),
            *("--max-idepth", str(2 * MAX_DEPTH), "-Ou", "-o", str(pileup), aligned),
            catch_stdout=False,
        )
        pysam.bcftools.call(
            *("--multiallelic-caller", *rows, "--annotate", "GQ"),
            *("--ploidy-file", str(scratch / "ploidy.txt"), "-Oz", "-o", str(calls), str(pileup)),
            catch_stdout=False,
        )
    except (SamtoolsError, OSError, ValueError) as error:
        print(error, file=sys.stderr)
        raise UserError(
            f"bcftools failed on {reads.path} near {regions[0]}. Check that the file is "
            "whole, that a CRAM was made with this reference, and that TMPDIR has room."
        ) from None
    return calls


def _filtered(row: str) -> str:
    cells = row.split("\t", 7)
    cells[6] = "PASS" if float(cells[5]) >= MIN_QUALITY else "LowQual"
    return "\t".join(cells)


def gather(*, shards: list[Path], reference: Path, out: Path) -> None:
    """Join one sample's shards, given in order, and index the result."""
    headers = [line for shard in shards for line in callset.header(shard)]
    sample = headers[-1].rstrip("\n").split("\t")[-1]
    rows = chain.from_iterable(map(callset.records, shards))
    callset.write(out, Reference(reference), sample, headers, rows)
    index_vcf(out)
