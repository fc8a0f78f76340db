"""Pre-flight of a cohort's files, several at a time."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from threading import Lock

from seqwarrant.genome.htslib import quietly
from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.regions import Region
from seqwarrant.spec.sheet import Sample
from seqwarrant.steps.preflight.alignments import inspect_reads
from seqwarrant.steps.preflight.inspection import Inspection
from seqwarrant.steps.preflight.memory import Memory
from seqwarrant.steps.preflight.variants import inspect_vcf

_THREADS = 4  # A login node is shared.
_BATCH = 32  # An inspection holds a block of alleles until its turn comes.
_SAMTOOLS = Lock()  # pysam runs its commands with the whole process's streams redirected.


@contextmanager
def inspecting() -> Iterator[Inspection]:
    """An error ends one inspection, and joins its problems."""
    found = Inspection()
    try:
        with quietly():
            yield found
    except UserError as error:
        found.problems += error.problems
    except OSError as error:
        found.problems.append(f"{error.filename} cannot be read: {error.strerror or error}.")


def inspect_samples(
    samples: list[Sample],
    reference: Reference | None,
    regions: list[Region] | None,
    memory: Memory | None,
) -> Iterator[tuple[Sample, Inspection]]:
    """In the sheet's order."""

    def one(sample: Sample) -> tuple[Sample, Inspection]:
        with inspecting() as found:
            if not (memory and memory.recall(sample.sample, found)):
                inspect = inspect_reads if sample.reads else inspect_vcf
                with _SAMTOOLS if sample.reads else nullcontext():
                    inspect(typed_path(sample.path), sample, reference, regions, found)
                if memory and reference:
                    memory.note(sample.sample, found)
        return sample, found

    # Quiet throughout, or one thread would turn htslib's messages back on under another.
    with quietly(), ThreadPoolExecutor(_THREADS) as pool:
        for start in range(0, len(samples), _BATCH):
            yield from pool.map(one, samples[start : start + _BATCH])
