"""What pre-flight learns about a plan's inputs."""

from seqwarrant.spec.documents import Frozen


class Findings(Frozen):
    problems: list[str]
    notes: list[str]  # For the person: they may name files.
    renamed: dict[str, dict[str, str]]  # By sample or source: its contigs to the reference's.
    reference_bases: int
    bases: int  # Of the reference, in the regions.
    records: dict[str, int]  # By sample: variants in the regions, estimated for large files.
    scoring: dict[str, float]  # By score: CPU seconds for the average allele.
    extra: dict[str, tuple[int, float]]  # By score: the analyses' alleles, and their CPU seconds.
