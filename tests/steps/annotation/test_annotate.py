import os
import re
import shutil
import subprocess
import sys
from itertools import count, product

import polars as pl
import pysam
import pysam.bcftools
import pytest

from seqwarrant.genome import large_text
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Source
from seqwarrant.steps import progress
from seqwarrant.steps.annotation import store
from seqwarrant.steps.annotation.annotate import annotate
from tests.builders.genome import transcript_lines, write_fasta, write_gtf, write_vcf

#        12345678901234567890
BASES = "ATGTCAAAAGTCGATCGATC"
INFO = ["AF A Float", "AD R Integer", "AN 1 Integer", "DB 0 Flag", "NOTE . String"]
SITES = [
    "1 10 rs1;rs2 G A,T . . AF=0.1,0.2;AD=5,6,7;AN=10;DB;NOTE=a,b",
    "1 8 rs3 AAG AG . . MAX_AF=1;AF=1e-05",
    "1 10 rs4 G A . . AF=0.9",
    "1 12 . C T . . AF=.",
]


@pytest.fixture(autouse=True)
def stores(tmp_path, monkeypatch):
    monkeypatch.setenv("SEQWARRANT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "home" / "stores"


@pytest.fixture
def reference(tmp_path):
    return write_fasta(tmp_path / "r.fa", {"chr1": BASES})


@pytest.fixture
def run(tmp_path):
    def run(records, out="o.parquet", fields="AF", sites=SITES, **options):
        variants = write_vcf(
            tmp_path / "in.vcf", records, info=["k_AF 1 String"], contigs={"chr1": 20}
        )
        sites = write_vcf(tmp_path / "sites.vcf.gz", sites, info=INFO)
        source = Source(name="k", vcf=str(sites), fields=fields.split(","))
        annotate(variants=variants, out=tmp_path / out, sources=[source], **options)
        if out.endswith(".parquet"):
            return pl.read_parquet(tmp_path / out).drop("chrom", "end").rows()
        lines = (tmp_path / out).read_text().splitlines()
        return [line.split("\t")[-1] for line in lines if not line.startswith("#")]

    return run


@pytest.mark.parametrize("part_rows", [1, 100])
def test_values_follow_their_allele_and_absence_is_not_zero(run, reference, monkeypatch, part_rows):
    monkeypatch.setattr(store, "_PART_ROWS", part_rows)
    monkeypatch.setattr(large_text, "BLOCK_BYTES", part_rows)
    records = ["chr1 10 . G T,C,A", "chr1 5 . CA C", "chr1 12 . C T"]
    assert run(records, fields="ID,AF,AD,AN,DB,NOTE", reference=reference) == [
        (10, "G", "T", "rs1;rs2", 0.2, "5,7", 10, True, "a,b"),
        (10, "G", "C", None, None, None, None, None, None),
        (10, "G", "A", "rs1;rs2", 0.1, "5,6", 10, True, "a,b"),
        (5, "CA", "C", "rs3", 1e-05, None, None, False, None),
        (12, "C", "T", None, None, None, None, False, None),
    ]


def test_a_vcf_keeps_its_records_and_gains_a_value_for_each_alt(run):
    records = ["chr1 10 . G T,C,A . . k_AF=old;X=1", "chr1 1 . A . . . k_AF=old", "chr1 10 . gt at"]
    assert run(records, "o.vcf", "AF,AD,DB,ID") == [
        "X=1;k_AF=0.2,.,0.1;k_AD=5,7,.,6;k_DB;k_ID=rs1%3Brs2,.,rs1%3Brs2",
        ".",
        "k_AF=0.1;k_AD=5,6;k_DB;k_ID=rs1%3Brs2",
    ]


def test_a_vcf_with_no_records_stays_valid(run, tmp_path):
    assert run([], "o.vcf", "AF,AD,DB", sites=[]) == run([]) == []
    with pysam.VariantFile(tmp_path / "o.vcf") as file:
        assert file.header.info["k_AF"].type == "Float"


def test_a_value_of_another_type_than_declared_is_kept_as_text(run):
    assert run(["chr1 1 . A T"], sites=["1 1 . A T . . AF=rare"]) == [(1, "A", "T", "rare")]


@pytest.mark.parametrize(("note", "cell"), [("=1+1", "'=1+1"), ("@x", "'@x"), ("-3.5", "-3.5")])
def test_a_source_s_text_is_no_formula_in_a_tsv(run, note, cell):
    sites = [f"1 1 . A T . . NOTE={note}"]
    assert run(["chr1 1 . A T"], "o.tsv", "NOTE", sites) == ["k_NOTE", cell]


def test_a_store_is_built_once_and_again_when_the_source_changes(run, stores):
    run(["chr1 10 . G T"], fields="AF,AN")
    assert run(["chr1 10 . G T"]) == [(10, "G", "T", 0.2)]
    assert len(list(stores.glob("*/*"))) == 1
    assert run(["chr1 10 . G T"], sites=["1 10 . G T . . AF=0.5"]) == [(10, "G", "T", 0.5)]


def test_an_unsorted_source_gives_each_allele_its_first_record(run, monkeypatch):
    monkeypatch.setattr(store, "_PART_ROWS", 3)
    monkeypatch.setattr(large_text, "BLOCK_BYTES", 1)
    places = [9, 3, 9, 7, 3, 1, 9, 7]
    sites = [f"1 {pos} . N T . . AF={index}" for index, pos in enumerate(places)]
    records = [f"chr1 {pos} . N T" for pos in (9, 1, 2, 7, 3)]
    assert [row[-1] for row in run(records, sites=sites)] == [0, 5, None, 3, 1]


def another_value(part):
    pl.read_parquet(part).with_columns(pl.lit("0.7").alias("INFO/AF")).write_parquet(part)


def another_span(manifest):
    manifest.write_text(manifest.read_text().replace(",12,", ",9,"))


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("0.parquet", another_value),
        ("0.parquet", lambda part: part.write_bytes(part.read_bytes()[:-9])),
        ("0.parquet", lambda part: part.unlink()),
        ("manifest.json", another_span),
        ("manifest.json", lambda manifest: manifest.write_text("{")),
        ("manifest.json", lambda manifest: manifest.unlink()),
    ],
)
def test_a_damaged_store_is_refused_until_it_is_deleted(run, stores, name, damage):
    run(["chr1 10 . G T"])
    [file] = stores.glob(f"*/*/{name}")
    damage(file)
    with pytest.raises(UserError, match=re.escape(f"Delete the folder {file.parent},")):
        run(["chr1 10 . G T"])
    shutil.rmtree(file.parent)
    assert run(["chr1 10 . G T"]) == [(10, "G", "T", 0.2)]


def test_a_store_of_other_code_is_not_used(run, stores, tmp_path, monkeypatch):
    package = shutil.copytree(store.PACKAGE, tmp_path / "package")
    monkeypatch.setattr(store, "PACKAGE", package)
    run(["chr1 10 . G T"])
    (package / "genome" / "alleles.py").write_text("# Another normalisation.")
    run(["chr1 10 . G T"])
    assert len(list(stores.iterdir())) == 2


def test_a_store_is_keyed_by_all_the_code_that_reads_its_source():
    readers = "".join((store.PACKAGE / name).read_text() for name in store.CODE[:-1])
    imported = re.findall(r"from seqwarrant\.genome(?:\.| import )(\w+)", readers)
    assert {f"genome/{name}.py" for name in imported} == set(store.CODE[:-2])


def test_a_long_build_shows_progress(run, monkeypatch, capsys):
    monkeypatch.setattr(progress.time, "monotonic", count(step=60).__next__)
    run(["chr1 10 . G T"])
    assert re.search(r"bytes of sites.vcf.gz read: (\d+) of \1,", capsys.readouterr().err)


def test_a_read_only_home_serves_its_stores_and_gains_none(run, stores, tmp_path, monkeypatch):
    run(["chr1 10 . G T"])
    before, spare, access = sorted(stores.rglob("*")), tmp_path / "spare", store.os.access
    # Permissions do not bind root, whom tests may run as.
    monkeypatch.setattr(
        store.os, "access", lambda p, m: (not m & os.W_OK or p == tmp_path) and access(p, m)
    )
    assert run(["chr1 10 . G T"], store=spare) == [(10, "G", "T", 0.2)]
    assert not spare.exists()
    assert run(["chr1 10 . G T"], fields="AN", store=spare) == [(10, "G", "T", 10)]
    assert sorted(stores.rglob("*")) == before


def test_the_store_goes_to_the_project_when_home_cannot_hold_it(run, tmp_path):
    (tmp_path / "home").touch()
    assert run(["chr1 10 . G T"], store=tmp_path / "spare") == [(10, "G", "T", 0.2)]
    assert len(list((tmp_path / "spare").glob("*/*/manifest.json"))) == 1


@pytest.mark.parametrize(
    ("record", "options", "message"),
    [
        ("chr1 1 . A T", {"fields": "af"}, "declares no INFO field af. Choose from: AF"),
        (
            "chr1 1 . A T",
            {"sites": ["1 1 . C T", "1 2 . C A"]},
            "sites.vcf.gz gives REF C at chr1:1",
        ),
        ("chr1 1 . A T", {"sites": ["2L 1 . C T"]}, "no record on a contig"),
        ("chr1 1 . C T", {}, "in.vcf gives REF C"),
        ("chr1 1 . A T", {"out": "in.vcf"}, "is an input"),
        ("chr1 1 . A T", {"out": "o.txt"}, "end the output's name"),
    ],
)
def test_a_fault_is_named_and_leaves_no_output(run, reference, tmp_path, record, options, message):
    with pytest.raises(UserError, match=message):
        run([record], reference=reference, **options)
    assert not list(tmp_path.glob("*o.*")) + list(tmp_path.glob("home/stores/*/.*"))


@pytest.mark.parametrize("with_reference", [True, False])
def test_another_builds_mitochondrion_gets_no_value(tmp_path, with_reference):
    fasta = write_fasta(tmp_path / "r.fa", {"chr1": BASES, "MT": BASES})
    records = ["chr1 10 . G T . . AF=0.1", "chrM 10 . G T . . AF=0.2"]
    sites = write_vcf(tmp_path / "sites.vcf", records, info=INFO, contigs={"chrM": 20})
    annotate(
        variants=write_vcf(tmp_path / "in.vcf", records, contigs={"chr1": 20, "chrM": 22}),
        out=tmp_path / "o.parquet",
        sources=[Source(name="k", vcf=str(sites), fields=["AF"])],
        reference=fasta if with_reference else None,
    )
    rows = pl.read_parquet(tmp_path / "o.parquet").select("chrom", "k_AF").rows()
    assert rows == [("chr1", 0.1), ("MT" if with_reference else "chrM", None)]


def test_with_no_reference_another_build_shows_in_the_refs(run):
    ours, theirs = ([f"1 {pos} . {ref} T . . AF=1" for pos in range(1, 30)] for ref in "AC")
    with pytest.raises(UserError, match=r"sites\.vcf\.gz seems to be from another build"):
        run(ours, sites=theirs)


def test_each_of_thousands_of_alts_has_its_own_value(run):
    alts = ["A" + "".join(bases) for bases in product("ACGT", repeat=6)]
    values = ",".join(map(str, range(len(alts))))
    sites = [f"1 1 . A {','.join(alts)} . . AF={values}", "1 2 . T A,C,G . . AF=7,8"]
    found = run([f"chr1 1 . A {','.join(alts[::-1])}", "chr1 2 . T C,G"], sites=sites)
    assert [row[-1] for row in found] == [*range(len(alts))[::-1], 8, None]


def test_the_command_adds_fields_and_consequences(tmp_path, reference):
    write_vcf(tmp_path / "my calls.vcf", ["chr1 10 . G T,A"], contigs={"chr1": 20})
    write_vcf(tmp_path / "a:b.vcf", SITES, info=INFO)
    write_gtf(tmp_path / "g.gtf", transcript_lines("G", "1", "+", [(1, 18)], [(1, 18)]))
    options = ["-I", "my calls.vcf", "-O", "o.vcf.gz", "--source", "k=a:b.vcf:AF", "-A", "g.gtf"]
    command = [sys.executable, "-m", "seqwarrant", "annotate", *options, "-R", reference]
    subprocess.run(command, cwd=tmp_path, check=True)
    with pysam.VariantFile(tmp_path / "o.vcf.gz") as file:
        info = next(file).info
        assert info["k_AF"] == pytest.approx((0.2, 0.1))
        assert info["CONSEQUENCE"][0] == "T|G|id_G|G.t|missense_variant|moderate|V4F"


def test_real_frequencies_equal_those_of_bcftools(data, tmp_path):
    folder = data / "hg002-grch38"
    fasta, out = folder / "ref.fa.gz", tmp_path / "o.parquet"
    calls, sites, theirs = (str(tmp_path / name) for name in ("c.vcf.gz", "s.vcf.gz", "t.vcf"))
    for name, normal in (("HG002.vcf.gz", calls), ("population.vcf.gz", sites)):
        options = ["-m-any", "-f", str(fasta), "-Oz", "-W", "-o", normal, str(folder / name)]
        pysam.bcftools.norm(*options, catch_stdout=False)
    pysam.bcftools.annotate("-a", sites, "-c", "AF", "-o", theirs, calls, catch_stdout=False)
    with pysam.VariantFile(theirs) as file:
        expected = {(each.pos, *each.alleles): each.info.get("AF", [None])[0] for each in file}
    source = Source(name="k", vcf=str(folder / "population.vcf.gz"), fields=["AF"])
    annotate(variants=folder / "HG002.vcf.gz", out=out, sources=[source], reference=fasta)
    found = pl.read_parquet(out).select("pos", "ref", "alt", "k_AF")
    assert {row[:3]: row[3] for row in found.rows()} == pytest.approx(expected)
    assert found["k_AF"].count() == 3498


def test_a_source_whose_refs_are_n_is_not_of_another_build(tmp_path):
    places = range(1, 41)
    given = write_vcf(tmp_path / "v.vcf", [f"1 {pos} . C <DEL>" for pos in places])
    sites = write_vcf(tmp_path / "s.vcf", [*(f"1 {p} . N <DEL>" for p in places), "1 1 x C <DEL>"])
    source = Source(name="s", vcf=str(sites), fields=["ID"])
    annotate(variants=given, out=tmp_path / "o.parquet", sources=[source])
    assert pl.read_parquet(tmp_path / "o.parquet")["s_ID"].to_list() == ["x", *[None] * 39]
