"""Whether each sample is who the sheet says it is."""

from typing import Literal

from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.sheet import Sex

# A sample's own files there end in .vcf.gz or .counts.json, so no name collides with these.
IDENTITY = "results/calls/identity.json"
FINGERPRINTS = "results/calls/fingerprints.jsonl"
DIPLOID_X_BASES = 3_000_000  # Of a declared male's X, called again for the check of his sex.


class Flag(Frozen):
    """A reason to doubt some samples. It holds a release until someone signs for it."""

    kind: Literal["duplicate", "swap", "sex", "unchecked"]
    samples: tuple[str, ...]
    reason: str

    def __str__(self) -> str:
        return f"{self.kind}: {', '.join(self.samples)}. {self.reason}"


class SexCheck(Frozen):
    declared: Sex | None
    inferred: Sex | None  # None where it cannot be told.
    evidence: str
    x_sites: int  # SNVs outside the pseudoautosomal regions, as are the next two.
    x_heterozygous: int
    y_sites: int


class Pair(Frozen):
    """Another sample, at the sites where both carry the same allele."""

    sample: str
    sites: int
    concordance: float | None  # The share with the same genotype. None with too few sites.
    verdict: Literal["same person", "different people", "unclear", "too few sites"]
    same_subject: bool


class SampleIdentity(Frozen):
    sample: str
    status: Literal["flagged", "no flag", "too few sites"]
    sex: SexCheck
    sites: int  # In its fingerprint.
    compared: int  # Other samples with which it shares enough of them.
    pairs: tuple[Pair, ...]  # The first few that are concordant with it or share its subject.
    flags: tuple[Flag, ...]


class Identity(Frozen):
    samples: tuple[SampleIdentity, ...]

    @property
    def flags(self) -> list[Flag]:
        return list(dict.fromkeys(flag for sample in self.samples for flag in sample.flags))


class Fingerprint(Frozen):
    """A few of a sample's SNVs, each as a number. It identifies a person, as genotypes do."""

    sample: str
    megabases: int  # How many of them hold its sites.
    heterozygous: tuple[int, ...]
    homozygous: tuple[int, ...]
