import pysam

from seqwarrant.genome.synthetic import simulate
from seqwarrant.steps.calling.call import bcftools
from seqwarrant.steps.calling.reads import index


def test_the_same_files_are_made_each_time(tmp_path):
    made = []
    for name in "ab":
        simulate(tmp_path / name)
        made.append({path.name: path.read_bytes() for path in (tmp_path / name / "data").iterdir()})
    assert made[0] == made[1]
    assert set(made[0]) == {"genome.fa", "genes.gtf", "population.vcf.gz", "A.bam", "B.bam"}


def test_the_reads_carry_exactly_what_was_planted(tmp_path):
    planted, data, vcf = simulate(tmp_path), tmp_path / "data", tmp_path / "calls.vcf.gz"
    assert {"missense", "stop", "splice_donor", "frameshift"} <= {site.kind for site in planted}
    pysam.faidx(str(data / "genome.fa"))
    for sample in "AB":
        files = {"reads": data / f"{sample}.bam", "reference": data / "genome.fa"}
        index(**files, out=tmp_path / "index")
        nothing = dict.fromkeys(["regions", "par", "sex"])
        bcftools(
            **files, **nothing, index=tmp_path / "index", sample=sample, shard=0, shards=1, vcf=vcf
        )
        called = [
            (row.chrom, row.pos, len(row.alts[0]) - len(row.ref), sum(row.samples[0]["GT"]))
            for row in pysam.VariantFile(vcf)
        ]
        assert called == [
            (site.chrom, site.pos, len(site.alt) - len(site.ref), 1 + (sample in site.homozygous))
            for site in planted
            if sample in site.carriers
        ]
