import gzip

from seqwarrant.genome.reference import Reference
from seqwarrant.spec.regions import Region
from seqwarrant.steps.calling.callset import owned
from tests.builders.reads import write_fasta


def test_a_block_is_split_at_a_cut_and_a_deletion_stays_where_it_starts(tmp_path):
    reference = Reference(write_fasta(tmp_path / "ref.fa", {"chr1": "AAAACGGGTTTT"}))
    rows = ["1 1 . A <*> 0 . END=7 GT 0/0", "1 8 . GTT G,<*> 9 PASS . GT 0/1"]
    vcf = tmp_path / "calls.g.vcf.gz"
    vcf.write_bytes(gzip.compress("\n".join(rows).replace(" ", "\t").encode()))

    def kept(start, end):
        found = owned(vcf, [Region("chr1", start, end)], {"chr1": "1"}, reference)
        return [" ".join(row.split()[:8]) for row in found]

    assert kept(0, 4) == ["chr1 1 . A <*> 0 . END=4"]
    assert kept(4, 8) == ["chr1 5 . C <*> 0 . END=7", "chr1 8 . GTT G,<*> 9 PASS ."]
    assert kept(8, 12) == []
