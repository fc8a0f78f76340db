"""What became of a sample's records."""

from seqwarrant.spec.documents import Frozen


class Counts(Frozen):
    """`records` and `left_out` count VCF records. The rest count distinct carried alleles."""

    sample: str
    records: int
    carried: int
    snvs: int
    indels: int
    others: int
    heterozygous: int
    homozygous: int
    transitions: int
    transversions: int
    left_out: dict[str, int]
