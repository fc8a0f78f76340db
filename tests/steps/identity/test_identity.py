from itertools import cycle

import numpy as np
import polars as pl
import pysam
import pytest

from seqwarrant.genome.reference import Reference
from seqwarrant.spec.identity import Fingerprint, Identity
from seqwarrant.spec.regions import Region
from seqwarrant.steps import prepare
from seqwarrant.steps.calling.call import bcftools
from seqwarrant.steps.calling.reads import index
from seqwarrant.steps.identity.check import identity
from seqwarrant.steps.identity.concordance import compare
from seqwarrant.steps.identity.diploid import diploid_x
from seqwarrant.steps.identity.fingerprints import fingerprint, sound_snvs
from seqwarrant.steps.identity.sex import check_sex
from tests.builders.cohort import sample_genotypes
from tests.builders.effort import fewer_calls_than
from tests.builders.genome import transcript_lines, write_fasta, write_gtf, write_vcf
from tests.builders.reads import genome, substituted, write_reads

SITES = 20_000
FREQUENCY = np.exp(np.random.default_rng(0).uniform(np.log(0.002), 0, SITES))
PLACES = pl.DataFrame({"n": range(SITES)}).select(
    chrom=pl.format("chr{}", pl.col("n") % 22 + 1), pos=(pl.col("n") * 5000 + 1).cast(pl.Int32)
)


def founder(chance):
    return chance.random((2, SITES)) < FREQUENCY


def child(chance, *parents):
    """Each gamete crosses over once on each chromosome."""
    n = np.arange(SITES)
    sides = (
        (n > chance.integers(SITES, size=22)[n % 22]) ^ chance.integers(2, size=22)[n % 22]
        for _ in parents
    )
    return np.array([parent[side, n] for parent, side in zip(parents, sides, strict=True)])


def printed(name, person, kept=True, coding=()):
    copies = person.sum(0)
    snvs = PLACES.with_columns(
        end="pos",
        alt=pl.lit("A"),
        quality=50,
        zygosity=pl.Series(np.where(copies == 1, "heterozygous", "homozygous")),
    )
    return fingerprint(name, snvs.filter((copies > 0) & kept), list(coding))


def flags(prints, people):
    return {(f.kind, *f.samples) for each in compare(prints, list(people)) for f in each.flags}


@pytest.mark.parametrize("seed", range(3))
def test_relatives_are_not_duplicates_but_a_noisy_repeat_is(seed):
    chance = np.random.default_rng(seed)
    parents = founder(chance), founder(chance)
    family = [*parents, *(child(chance, *parents) for _ in range(4))]
    prints = [printed(name, person) for name, person in zip("mfabcd", family, strict=True)]
    noisy = family[2] & (chance.random((2, SITES)) > 0.01)
    prints.append(printed("z", noisy, kept=chance.random(SITES) < 0.7))
    assert flags(prints, "mfabcdz") == {("duplicate", "a", "z")}
    assert flags(prints, "mfabcda") == set()
    assert flags(prints, "mfabcdb") == {("duplicate", "a", "z"), ("swap", "b", "z")}
    rare = [printed(str(n), person, FREQUENCY < 0.05) for n, person in enumerate(family)]
    assert flags(rare, range(6)) == set()


def test_an_exome_is_matched_with_its_genome():
    person, exonic = founder(np.random.default_rng(1)), np.arange(SITES) % 31 == 0
    coding = [Region(chrom, pos - 1, pos) for chrom, pos in PLACES.filter(exonic).iter_rows()]
    prints = [printed("genome", person, True, coding), printed("exome", person, exonic, coding)]
    (pair,) = next(compare(prints, "xx")).pairs
    assert (pair.verdict, pair.sites) == ("same person", (person.any(0) & exonic).sum())


def test_a_thousand_samples_are_not_compared_a_pair_at_a_time():
    chance, prints = np.random.default_rng(2), []
    for n in range(999):
        copies = chance.binomial(2, FREQUENCY[:4000])
        one, two = (np.flatnonzero(copies == k).tolist() for k in (1, 2))
        prints.append(Fingerprint(sample=f"s{n}", megabases=900, heterozygous=one, homozygous=two))
    prints.append(prints[7].model_copy(update={"sample": "twice"}))
    with fewer_calls_than(1000 * 999 // 2):
        assert flags(prints, range(1000)) == {("duplicate", "s7", "twice")}


def test_three_real_people_are_not_duplicates(data):
    lines = (data / "pgx/cases/getrm/getrm3.grch38.vcf").read_text().splitlines()
    rows = [line.split("\t") for line in lines if line[0] != "#"]
    prints = []
    for column in (9, 10, 11):
        calls = [(r[0], int(r[1]), r[4], r[column][:3].count("1")) for r in rows if len(r[3]) == 1]
        snvs = pl.DataFrame(calls, ["chrom", "pos", "alt", "copies"], orient="row")
        snvs = snvs.filter(pl.col("copies") > 0, pl.col("alt").is_in(list("ACGT"))).with_columns(
            pl.col("pos").cast(pl.Int32),
            end="pos",
            quality=50,
            zygosity=pl.col("copies").replace_strict({1: "heterozygous", 2: "homozygous"}),
        )
        prints.append(fingerprint(str(column), snvs, []))
    assert all(each.heterozygous for each in prints)
    assert flags(prints, range(3)) == set()


CONTIGS = genome(chr1=1000, chrX=9000, chrY=5000)
SPREAD = range(1100, 8900, 60)


@pytest.fixture
def fasta(tmp_path):
    return write_fasta(tmp_path / "genome.fa", CONTIGS)


def records(contig, positions, *calls):
    bases = CONTIGS[contig]
    return [
        f"{contig} {p} . {bases[p - 1]} {substituted(bases[p - 1], 1)} . . . {call}"
        for p, call in zip(positions, cycle(calls))
    ]


@pytest.mark.parametrize(
    ("rows", "declared", "inferred", "says"),
    [
        (records("chrX", SPREAD, "GT 0/1", "GT 1/1"), "male", "female", "50%"),
        (records("chrX", SPREAD, "GT 1/1"), "female", "male", "0%"),
        (records("chrX", SPREAD, "GT:AD 1/1:14,16", "GT:AD 1/1:0,30"), "male", "female", "50%"),
        (records("chrX", SPREAD, "GT:AD 1:0,30"), "male", None, "haploid"),
        (records("chrX", SPREAD, "GT 1"), "female", "male", "haploid"),
        (records("chrX", range(10, 900, 10), "GT 0/1"), "male", None, "too few"),
        (records("chrX", range(2000, 2400, 10), "GT 1/1"), "female", None, "too little of X"),
        (records("chrY", range(2000, 2400, 10), "GT 1/1"), "female", "male", "on Y"),
        (records("chrY", range(2000, 2400, 10), "GT 0/1"), "female", None, "too few"),
    ],
    ids=range(9),
)
def test_sex(tmp_path, fasta, rows, declared, inferred, says):
    sample_genotypes(tmp_path, write_vcf(tmp_path / "in.vcf", rows, samples=["s"]), fasta)
    snvs, par = sound_snvs(tmp_path / "s.parquet"), [Region("chrX", 0, 1000)]
    check = check_sex(snvs, declared, Reference(fasta), par)
    assert check.inferred == inferred
    assert says in check.evidence


def genes(folder, fasta):
    gtf = write_gtf(folder / "g.gtf", transcript_lines("G", "chr1", "+", [(1, 90)], [(1, 90)]))
    prepare.genes(genes=gtf, reference=fasta, out=folder / "genes.parquet")
    return folder / "genes.parquet"


def checked(folder, fasta, names, sexes, people, par=None):
    identity(
        diploid_x=list(folder.glob("x/*")),
        genotypes=[folder / f"{name}.parquet" for name in names],
        sexes=sexes,
        people=people,
        reference=fasta,
        genes=genes(folder, fasta),
        par=par,
        out=folder / "identity.json",
        fingerprints=folder / "prints.jsonl",
    )
    return Identity.model_validate_json((folder / "identity.json").read_text())


def test_a_woman_called_as_a_man_is_flagged(tmp_path, fasta):
    (par := tmp_path / "par.bed").write_text("chrX\t0\t1000\n")
    homozygous = SPREAD[::3]
    copies = [[*homozygous, *SPREAD[1::3]], [*homozygous, *SPREAD[2::3]]]
    halves = [
        str(write_reads(tmp_path / f"{n}.bam", CONTIGS, snvs={"chrX": copies[n]}, step=6 + n))
        for n in (0, 1)
    ]
    pysam.merge("-c", str(reads := tmp_path / "s.bam"), *halves)
    index(reads=reads, reference=fasta, out=tmp_path / "index")
    given = {"reads": reads, "index": tmp_path / "index", "reference": fasta, "regions": None}
    vcf = tmp_path / "called.vcf.gz"
    bcftools(**given, par=par, sample="s", sex="male", shard=0, shards=1, vcf=vcf)
    assert set(sample_genotypes(tmp_path, vcf, fasta)[0]["zygosity"]) == {"hemizygous"}
    assert checked(tmp_path, fasta, "s", ["male"], [0], par).samples[0].sex.inferred is None
    (tmp_path / "x").mkdir()
    given |= {"genes": genes(tmp_path, fasta), "out": tmp_path / "x/s.parquet"}
    (elsewhere := tmp_path / "regions.bed").write_text("chr1\t0\t1000\n")
    diploid_x(**given | {"regions": elsewhere})
    assert checked(tmp_path, fasta, "s", ["male"], [0], par).samples[0].sex.x_sites == 0
    diploid_x(**given)
    (flag,) = checked(tmp_path, fasta, "s", ["male"], [0], par).flags
    assert "says male, but the calls look female" in flag.reason
    (sample,) = checked(tmp_path, fasta, "s", ["male"], [0]).samples
    assert (sample.status, "call.par" in sample.sex.evidence) == ("too few sites", True)


def test_lists_and_thin_samples_have_too_few_sites(tmp_path, fasta):
    listed = write_vcf(tmp_path / "list.vcf", records("chr1", range(5, 900, 5), ""))
    thin = write_vcf(tmp_path / "t.vcf", records("chr1", range(5, 99, 5), "GT 0/1"), samples=["t"])
    for name, vcf in zip("abcd", [listed, listed, thin, thin], strict=True):
        sample_genotypes(tmp_path, vcf, fasta, name)
    found = checked(tmp_path, fasta, "abcd", ["male"] * 4, [0, 1, 0, 3])
    assert {sample.status for sample in found.samples} == {"too few sites"}
    assert found.samples[0].pairs[0].verdict == "too few sites"
