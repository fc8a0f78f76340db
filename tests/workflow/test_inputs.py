"""Inputs as users bring them, all in one run of a project whose path is awkward too."""

import gzip
import json
import os
import re

import polars as pl
import pysam.bcftools

from seqwarrant.genome.synthetic import simulate
from tests.builders.genome import write_vcf
from tests.builders.reads import without_chr

AWKWARD = "-é 'a\" [1]*{x}"


def as_windows_saves(path):
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))


def bring_hard_inputs(lab):
    """Returns some planted alleles, by kind, and the folder."""
    planted = simulate(lab.root)
    data = (lab / "data").rename(lab / AWKWARD)
    sites = {site.kind: site for site in planted}
    donor, stop, insertion = (sites[k] for k in ("splice_donor", "stop", "intron_insertion"))
    with pysam.FastaFile(data / "genome.fa") as fasta:
        one, two = map(fasta.fetch, fasta.references)
    before, after = two[insertion.pos - 3 : insertion.pos - 1], two[insertion.pos :][:4]
    padded = f"{insertion.pos - 2} . {before}{insertion.ref}{after} {before}{insertion.alt}{after}"
    other = next(base for base in "ACGT" if base not in stop.ref + stop.alt)
    records = [
        f"2 {padded.lower()} . PASS . GT 0/0 1",
        f"1 {stop.pos} . {stop.ref} {other},{stop.alt},* . . . GT 1/1 2/3",
        f"1 {donor.pos} . {donor.ref} {donor.alt} . LowQual . GT 0/1 0/1",
        f"1 10 . {one[9]} <NON_REF> . . END=90 GT 0/0 0/0",
        f"1 100 . {one[99]} <DEL> . . END=300 GT ./. 1/1",
        f"1 400 . {one[399]} {one[399]}[2:5[ . . . GT ./. ./.",
        "decoy 5 . A C . . . GT 0/1 0/1",
    ]
    as_windows_saves(both := write_vcf(data / "both.vcf", records, samples=["other", "007"]))
    both.write_bytes(gzip.compress(both.read_bytes()))
    (data / "list.txt").write_text(f"chr1  {donor.pos}  .  {donor.ref}  {donor.alt}")
    write_vcf(data / "none.vcf", [], samples=["X"], contigs={"chr1": len(one)})
    pysam.bcftools.view("-Ob", f"-o{data}/none", f"{data}/none.vcf", catch_stdout=False)
    without_chr(data / "B.bam", data / "reads.bam")
    (data / "reads.bam.bai").write_bytes(b"stale")
    source = [
        f"1 {stop.pos} . {stop.ref} {other},{stop.alt} . . AF=0.5,0.25",
        f"2 {padded} . . AF=0.125",
    ]
    write_vcf(data / "sites.vcf.gz", source, info=["AF A Float"])
    fasta = data / "genome.fa"
    fasta.write_text(re.sub("[ACGT]{7}", lambda bases: bases[0].lower(), fasta.read_text()))
    for path in (fasta, data / "genes.gtf"):
        as_windows_saves(path)
    os.utime(fasta, (0, 0))  # The index beside it is of the clean file, and now looks fresh.

    rows = [
        ("sample", "vcf", "reads"),
        ("007", f"./{AWKWARD}/both.vcf", ""),
        ("1e5", f"./{AWKWARD}/list.txt", ""),
        ("NA", f"./{AWKWARD}/none", ""),
        ("R", "", f"./{AWKWARD}/reads.bam"),
    ]
    (lab / "config/samples.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    lab.plan(
        reference={"fasta": f"{AWKWARD}/genome.fa", "genes": f"{AWKWARD}/genes.gtf"},
        annotate=[{"name": "pop", "vcf": f"{AWKWARD}/sites.vcf.gz", "fields": ["AF"]}],
        call={"caller": "bcftools"},
    )
    return planted, data


def test_hard_inputs_give_right_values_and_are_left_untouched(lab, tmp_path_factory):
    lab = lab.copy(tmp_path_factory.mktemp("inputs") / AWKWARD)
    planted, data = bring_hard_inputs(lab)
    before = {path: path.stat().st_mtime_ns for path in data.iterdir()}
    lab.approve().ok()
    lab.snakemake().ok()
    assert {path: path.stat().st_mtime_ns for path in data.iterdir()} == before

    columns = ["chrom", "pos", "ref", "alt", "carriers", "pop_AF", "consequence"]
    found = {row[:4]: row[4:] for row in lab.variants().select(columns).rows()}
    sites = {site.kind: site[:4] for site in planted}
    assert found.pop(sites["stop"]) == ("007,R", 0.25, "stop_gained")
    assert found.pop(sites["intron_insertion"]) == ("007,R", 0.125, "intron_variant")
    assert found.pop(sites["splice_donor"]) == ("1e5", None, "splice_donor_variant")
    assert sorted(key[3] for key, row in found.items() if row[0] == "007") == ["*", "<DEL>"]
    called = {key for key, row in found.items() if row[0] == "R"}
    assert called == {site[:4] for site in planted if "B" in site.carriers} - {
        sites["stop"],
        sites["intron_insertion"],
    }
    genotypes = pl.read_parquet(lab / "results/genotypes.parquet", glob=False).filter(sample="007")
    assert genotypes["zygosity"].to_list() == ["homozygous", *["heterozygous"] * 2, "hemizygous"]
    assert json.loads((lab / "results/calls/007.counts.json").read_text())["left_out"] == {
        "contig not in the reference": 1,
        "failed filter": 1,
        "gVCF block": 1,
        "no call": 1,
    }
    assert json.loads((lab / "results/calls/NA.counts.json").read_text())["records"] == 0
    lab.cli("verify").ok()
