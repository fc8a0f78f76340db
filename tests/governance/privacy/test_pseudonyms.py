import gzip
import io
import re
import zipfile
from base64 import b64decode
from datetime import date

import polars as pl
import pysam
import pytest
from seqwarrant_agent.privacy.aliases import Aliases

from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.privacy.pseudonyms import Pseudonyms
from seqwarrant.governance.project import Project
from seqwarrant.runner.projects import children
from seqwarrant.service.drop.manifest import pseudonymised, read_manifest
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.sheet import Sample

NAME, BORN, RECORD = "Quillfeather", "1961-07-23", "MRN867530947110815"
LATER = "1962-08-02"  # Over a year on, so that no key moves it back onto the planted date.
WHO = f"{NAME}_{BORN}_{RECORD}"
# Eight bare digits turn up by chance inside a digest or a time.
PLANTED = re.compile(rb"(?i)quillfeather|1961-07-23|(?<![\da-f]{2})19610723|867530947110815")
BAM, VCF = f"data/{WHO}.bam", f"data/{WHO}.vcf.gz"


def plant_vcf(lab):
    """The second of two people, with the contigs spelled otherwise than in the reference."""
    header = [
        "##fileformat=VCFv4.2",
        f"##SAMPLE=<ID={WHO},Description={WHO}>",
        f"##PEDIGREE=<ID={WHO},Mother={NAME}>",
        f"##bcftools_viewCommand=view /home/{WHO}.vcf",
        f'##FILTER=<ID={NAME},Description="{WHO}">',
        *(f'##FORMAT=<ID={k},Number=1,Type=String,Description="{WHO}">' for k in ("GT", NAME)),
        f"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{NAME}\t{WHO}",
    ]
    sites = [line.split("\t") for line in (lab / "data/A.vcf").read_text().splitlines()[3:]]
    records = [
        f"{chrom.removeprefix('chr')}\t{pos}\t{WHO};rs{n}\t{ref}\t{alt}\t50\t"
        f"{'PASS' if n else NAME}\tNOTE={WHO};SVTYPE={NAME}\tGT:{NAME}:DP\t0/0:x:1\t1/1:{WHO}:31"
        for n, (chrom, pos, _, ref, alt, *_) in enumerate(sites)
    ]
    with gzip.open(lab / VCF, "wt") as file:  # It stores the file's name.
        file.write("\n".join([*header, *records, ""]))


def plant_bam(lab):
    with pysam.FastxFile(str(lab / "data/genome.fa")) as fasta:
        contigs = {entry.name: entry.sequence.upper() for entry in fasta}
    header = pysam.AlignmentHeader.from_text(
        "@HD\tVN:1.6\tSO:coordinate\n"
        + "".join(f"@SQ\tSN:{n}\tLN:{len(b)}\tUR:/{WHO}.fa\n" for n, b in contigs.items())
        + f"@RG\tID:{WHO}\tSM:{WHO}\tLB:{WHO}\tDT:{BORN}\n@PG\tID:bwa\tCL:bwa {WHO}\n@CO\t{WHO}\n"
    )
    contig, bases = next(iter(contigs.items()))
    bases = bases[:1200] + ("A" if bases[1200] != "A" else "C") + bases[1201:]
    with pysam.AlignmentFile(str(lab / BAM), "wb", header=header) as out:
        for start in range(1000, 1400, 4):
            cells = [f"{WHO}.{start}", start % 8 * 4, contig, start + 1, 60, "100M", "*", 0, 0]
            cells += [bases[start : start + 100], "?" * 100, f"RG:Z:{WHO}"]
            out.write(pysam.AlignedSegment.fromstring("\t".join(map(str, cells)), header))


@pytest.fixture
def ward(lab):
    """Patient data, with identifiers wherever they are found in life."""
    plant_vcf(lab)
    plant_bam(lab)
    (lab / "config/samples.tsv").write_text(
        "sample\treads\tvcf\tvcf_sample\tsubject\tdate\tborn\n"
        f"{NAME}-1\t{BAM}\t\t\t{RECORD}\t{BORN}\t{BORN}\n"
        f"{NAME}-2\t\t{VCF}\t{WHO}\t{RECORD}\t{LATER}\t{BORN}\n"
    )
    lab.plan(data_class="patient", call={"caller": "bcftools"})
    lab.policy(data_classes=["patient"], requesters=lab.people("bob"))
    return lab


def unpacked(content):
    """The bytes, and all that is packed inside them."""
    yield content
    if content.startswith(b"\x1f\x8b"):
        yield from unpacked(gzip.decompress(content))
    elif content.startswith(b"PAR1"):
        yield repr(pl.read_parquet(io.BytesIO(content)).rows()).encode()
    elif content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from unpacked(archive.read(name))
    else:
        for embedded in re.findall(rb";base64,((?:[A-Za-z0-9+/]{4})+)", content):
            yield b64decode(embedded)


def leaks(lab, *places):
    paths = [path for place in places for path in (lab / place, *(lab / place).rglob("*"))]
    assert all((lab / place).exists() for place in places)
    return {
        str(path.relative_to(lab.root)): found[0]
        for path in paths
        for content in (bytes(path), *(unpacked(path.read_bytes()) if path.is_file() else ()))
        if (found := PLANTED.search(content))
    }


def test_planted_identifiers_reach_no_result_log_ledger_report_or_export(ward):
    assert leaks(ward, BAM, VCF).keys() == {BAM, VCF}
    # Pre-flight reads only the start of a large file, so this one's job finds the damage.
    head, good = (ward / "data/B.vcf").read_text().split("\tB\n")
    chrom, pos, _, ref, *_ = good.split("\t")
    block = f"{chrom}\t{pos}\t.\t{ref}\t.\t.\t.\tX={'x' * 2000}\tGT\t0/0\n"
    damaged = ward / f"data/{WHO}.vcf"
    damaged.write_text(f"{head}\t{WHO}\n{block * 9000}{NAME} {BORN} {RECORD}\n")
    ward.append("config/samples.tsv", f"{NAME}-3\t\tdata/{damaged.name}\n")
    ward.request("bob").ok()
    ward.approve().ok()
    failed = ward.snakemake("--keep-going")
    assert failed.code and "a record lacks some of its" in failed.text, failed.text
    assert not PLANTED.search(failed.text.encode())

    ward.plan(subset=[f"{NAME}-1", f"{NAME}-2"])
    ward.request("bob").ok()
    ward.approve().ok()
    ward.snakemake("--report", "report.html", "--report-after-run").ok()
    ward.cli("export", "crate.zip", "--with-inputs").ok()
    assert not leaks(ward, "results", "logs", "audit", ".snakemake", "report.html", "crate.zip")

    verdict = ward.cli("verify", "--json").ok()
    assert "input sample." not in verdict.stdout  # None is absent.
    for name in (f"{NAME}-1", f"{NAME}-2"):
        (entry,) = ward.cli("whois", name, "--json").ok().json["entries"]
        rows = ward.cli("results", "--sample", name, "--json").ok().json["rows"]
        assert rows and all(entry["pseudonym"] in row["carriers"] for row in rows)
        assert ward.cli("log", "--sample", name, "--json").ok().json["lines"]
        assert entry["pseudonym"] in ward.cli("status").ok().text
        assert name in ward.cli("whois", entry["pseudonym"]).ok().text
    calls = gzip.decompress((ward / f"results/calls/{entry['pseudonym']}.vcf.gz").read_bytes())
    assert b"\tFiltered\t" in calls
    assert re.search(rb"\trs1\t.*\tPASS\t\.\tGT:DP\t1/1:31\n", calls)
    (ward / VCF).write_bytes(b"")
    assert f"input sample.{entry['pseudonym']}.vcf changed" in ward.cli("verify").text


def test_the_signed_samples_keep_their_subject_their_interval_and_their_column(ward):
    rows = examine(Project(ward.root)).covers.samples
    first, second = sorted(map(Sample.model_validate, rows), key=lambda sample: sample.date)
    assert first.subject == second.subject
    assert (second.date - first.date).days == 375
    (entry,) = Pseudonyms(Project(ward.root)).look_up(first.subject)
    assert (date.fromisoformat(BORN) - first.date).days == entry.days_earlier > 0
    assert second.vcf_sample == "column:2"
    assert not PLANTED.search(repr(rows).encode())


def test_a_wrong_column_is_refused_though_the_right_one_has_passed(ward):
    examine(Project(ward.root))
    ward.replace("config/samples.tsv", f"\t{WHO}\t", "\tnobody\t")
    assert "row 3" in ward.cli("check").text


def test_the_key_is_the_projects_own_and_closed_to_others(ward):
    sample = Sample(sample="a", vcf="a.vcf")
    other = ward.copy(ward.home / "other")
    ours = Pseudonyms(Project(ward.root)).of_sample(sample)
    assert ours == Pseudonyms(Project(ward.root)).of_sample(sample)
    assert ours != Pseudonyms(Project(other.root)).of_sample(sample)
    folder = ward / "private/pseudonyms"
    assert not any(p.stat().st_mode & 0o007 for p in (folder, folder / "key", folder / ours.sample))
    (folder / "key").unlink()
    with pytest.raises(UserError, match="restore it from a backup"):
        Pseudonyms(Project(ward.root)).of_sample(sample)


@pytest.mark.parametrize("data_class", ["patient", "research"])
def test_a_dropped_sample_is_pseudonymised_once_with_its_parents_key(ward, data_class):
    ward.policy(data_classes=[data_class])
    terms = {"folder": "data", "entry_points": ["watch"], "runs": 1, "cpu_hours": 1}
    ward.plan(data_class=data_class, standing=terms)
    manifest = ward / "data/manifest.csv"
    manifest.write_text(f"file,sample,subject,date,name\n{WHO}.vcf.gz,{WHO},{RECORD},{BORN},{NAME}")
    (row,), parent = read_manifest(manifest, []), Project(ward.root)
    sample = pseudonymised(parent, ward / VCF, row)
    child = children.create(parent, "one", sample)
    covers = examine(child).covers
    signed = {"vcf": f"sample.{sample.sample}.vcf", "vcf_sample": "column:2"}
    assert covers.samples == [sample.plain() | signed]
    assert not PLANTED.search(covers.model_dump_json().encode())
    assert Pseudonyms(child).look_up(sample.sample)[0].identifier == WHO


def test_a_model_has_one_alias_for_a_name_and_its_pseudonym(ward):
    project = Project(ward.root)
    examine(project)
    aliases, pseudonym = Aliases(project), Pseudonyms(project).known(f"{NAME}-1")
    alias = aliases.of(pseudonym)
    assert aliases.sample(alias) == f"{NAME}-1"
    assert aliases.named(f"about {alias}") == f"about {pseudonym}"
    assert not PLANTED.search(aliases.hide(f"{NAME}-2 of {RECORD}").encode())
