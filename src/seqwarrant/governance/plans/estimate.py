"""What a plan will cost, and into how many jobs its long steps are cut."""

import math
from typing import Any

from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.findings import Findings
from seqwarrant.spec.identity import DIPLOID_X_BASES
from seqwarrant.spec.warrant import Covers

# CPU seconds for each base called. DeepVariant's is its makers': 79 minutes on 96 CPUs a genome.
_CALLING = {"deepvariant": 79 * 60 * 96 / 3.1e9, "bcftools": 1.1e-5}
_BASES_A_SHARD = 200_000_000
# The rest are from docs/performance.md: for a sample's record, and for a distinct allele.
_SECONDS_A_JOB = 0.5
_SECONDS_A_RECORD, _BYTES_A_RECORD = 5e-6, 35
_SECONDS_AN_ALLELE, _BYTES_AN_ALLELE = 1.3e-5, 260
_SECONDS_A_SOURCE_BYTE = 6e-8  # Building its store, which is about as large as the packed VCF.
_BYTES_A_SCORE = 500
_SECONDS_A_SHARD = 7200
_MOST_SHARDS = 200


class Estimate(Frozen):
    alleles: int
    call_shards: int
    score_shards: dict[str, int]
    cpu_hours: float
    disk_gb: float


def _calling(sample: dict[str, Any], covers: Covers, bases: int) -> float:
    """CPU seconds. Bases with no reads cost next to nothing, and those with reads take bytes."""
    bases = min(bases, covers.inputs[sample["reads"]].size)
    again = min(bases, DIPLOID_X_BASES) if sample["sex"] == "male" else 0
    return bases * _CALLING[covers.plan["call"]["caller"]] + again * _CALLING["bcftools"]


def estimate(covers: Covers, findings: Findings) -> Estimate:
    """For the whole plan, whatever can be reused."""
    records = sorted(findings.records.values(), reverse=True)
    # Watterson: people share most alleles, and the nth brings about 1/n new ones.
    alleles = round(sum(count / n for n, count in enumerate(records, 1)))
    scoring = {name: alleles * seconds for name, seconds in findings.scoring.items()}
    for name, (_, seconds) in findings.extra.items():
        scoring[name] += seconds
    called = [sample for sample in covers.samples if sample["reads"]]
    calling = sum(_calling(sample, covers, findings.bases) for sample in called)
    sources = sum(covers.inputs[source["vcf"]].size for source in covers.plan["annotate"])
    jobs = 10 + 2 * (len(records) + len(called)) + len(covers.plan["annotate"]) + 3 * len(scoring)
    tables = sum(records) * _SECONDS_A_RECORD + alleles * _SECONDS_AN_ALLELE
    tables += jobs * _SECONDS_A_JOB + sources * _SECONDS_A_SOURCE_BYTE
    disk = findings.reference_bases + sources + sum(records) * _BYTES_A_RECORD
    disk += alleles * (_BYTES_AN_ALLELE + len(scoring) * _BYTES_A_SCORE)
    disk += sum(count for count, _ in findings.extra.values()) * _BYTES_A_SCORE
    return Estimate(
        alleles=alleles,
        call_shards=max(1, math.ceil(findings.bases / _BASES_A_SHARD)),
        score_shards={
            name: min(max(1, math.ceil(seconds / _SECONDS_A_SHARD)), _MOST_SHARDS)
            for name, seconds in scoring.items()
        },
        cpu_hours=(calling + sum(scoring.values()) + tables) / 3600,
        disk_gb=disk / 1e9,
    )
