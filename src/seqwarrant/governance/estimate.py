"""What a plan will cost, and into how many jobs its long steps are cut."""

import math

from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.findings import Findings
from seqwarrant.spec.warrant import Covers

# CPU seconds for each base called. DeepVariant's is its makers': 79 minutes on 96 CPUs a genome.
_CALLING = {"deepvariant": 79 * 60 * 96 / 3.1e9, "bcftools": 1.1e-5}
_BASES_A_SHARD = 200_000_000
_SECONDS_A_JOB = 1.0
_SECONDS_A_RECORD = 2e-5
_BYTES_A_RECORD = 150
_SECONDS_A_SHARD = 7200
_MOST_SHARDS = 200


class Estimate(Frozen):
    alleles: int
    call_shards: int
    score_shards: dict[str, int]
    cpu_hours: float
    disk_gb: float


def estimate(covers: Covers, findings: Findings) -> Estimate:
    """For the whole plan, whatever can be reused."""
    records = sorted(findings.records.values(), reverse=True)
    # Watterson: people share most alleles, and the nth brings about 1/n new ones.
    alleles = round(sum(count / n for n, count in enumerate(records, 1)))
    scoring = {name: alleles * seconds for name, seconds in findings.scoring.items()}
    called = sum(bool(sample["reads"]) for sample in covers.samples)
    calling = called and called * findings.bases * _CALLING[covers.plan["call"]["caller"]]
    tables = sum(records) * _SECONDS_A_RECORD + 3 * len(records) * _SECONDS_A_JOB
    return Estimate(
        alleles=alleles,
        call_shards=max(1, math.ceil(findings.bases / _BASES_A_SHARD)),
        score_shards={
            name: min(max(1, math.ceil(seconds / _SECONDS_A_SHARD)), _MOST_SHARDS)
            for name, seconds in scoring.items()
        },
        cpu_hours=(calling + sum(scoring.values()) + tables) / 3600,
        disk_gb=(findings.reference_bases + sum(records) * _BYTES_A_RECORD) / 1e9,
    )
