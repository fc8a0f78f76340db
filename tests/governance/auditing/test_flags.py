import json
import zipfile
from unittest.mock import patch

import pysam

from seqwarrant.governance.auditing import flags
from seqwarrant.governance.project import Project
from seqwarrant.spec.identity import FINGERPRINTS, IDENTITY, Fingerprint, Flag, Identity
from tests.builders.genome import write_vcf
from tests.builders.reads import substituted


def test_a_flag_holds_the_release_until_it_is_signed_for(lab):
    with pysam.FastaFile(str(lab / "data/genome.fa")) as fasta:
        bases = fasta.fetch(contig := fasta.references[0]).upper()
    for sample, every in {"A": 2, "B": 2, "C": 3}.items():
        rows = (
            f"{contig} {p} . {bases[p - 1]} {substituted(bases[p - 1], 1)} . . . GT "
            + ("0/1" if n % every else "1/1")
            for n, p in enumerate(range(1000, 2000, 10))
        )
        write_vcf(lab / f"data/{sample}.vcf", rows, samples=[sample])
    sheet = "sample,vcf,subject\nA,data/A.vcf,P1\nB,data/B.vcf,\nC,data/C.vcf,P1\n"
    (lab / "config/samples.tsv").write_text(sheet.replace(",", "\t"))
    lab.approve().ok()
    lab.snakemake().ok()
    assert "agree at 100% of 100 shared sites" in (lab / "results/summary.html").read_text()

    release = ["release", "--key", lab.home / "ada", "--yes"]
    refused = lab.cli(*release)
    assert refused.code and not lab.ledger("released")
    assert "duplicate: A, B" in refused.text and "swap: A, C" in refused.text
    saved = (lab / IDENTITY).read_bytes()
    (lab / IDENTITY).unlink()
    assert lab.cli(*release).code
    (lab / IDENTITY).write_bytes(saved)

    path = lab.cli(*release, "--accept-flags", "--json").ok().json["file"]
    signed = json.loads((lab / path).read_text())["flags"]
    assert [flag["samples"] for flag in signed] == [["A", "B"], ["A", "C"]]
    assert "swap: A, C" in lab.cli("verify").ok().text
    lab.cli("export", out := lab.home / "out.zip").ok()
    assert not {IDENTITY, FINGERPRINTS} & set(zipfile.ZipFile(out).namelist())
    assert len(lab.cli("verify", out, "--json").ok().json["release"]["flags"]) == 2

    with patch.object(flags, "raised", return_value=[]):  # A signer who skips the check.
        lab.cli(*release).ok()
    assert "does not sign for this flag" in lab.cli("verify").text


def test_a_parent_answers_for_its_children_and_compares_them(finished):
    """Each child is a copy of one run's record, with a sample and fingerprint of its own."""
    sites = tuple(range(100))
    found = Identity.model_validate_json((finished / IDENTITY).read_text()).samples[0]
    wrong = Flag(kind="sex", samples=("S",), reason="Wrong.")
    runs = {"1": ("S", 50, [wrong]), "2": ("T", 50, []), "3": ("S", 10, [])}
    parent, ledger = Project(finished.root), (finished / "audit/ledger.jsonl").read_bytes()
    for name, (sample, cut, raised) in runs.items():
        (folder := finished / f"runs/{name}/results/calls").mkdir(parents=True)
        (audit := finished / f"runs/{name}/audit").mkdir()
        (audit / "ledger.jsonl").write_bytes(ledger)
        (audit / "warrants").symlink_to(finished / "audit/warrants")
        own = Identity(samples=[found.model_copy(update={"flags": tuple(raised)})])
        (folder / "identity.json").write_text(own.model_dump_json())
        mine = Fingerprint(
            sample=sample, megabases=1, heterozygous=sites[:cut], homozygous=sites[cut:]
        )
        (folder / "fingerprints.jsonl").write_text(mine.model_dump_json())
        parent.ledger.append("child", path=f"runs/{name}", head="", outputs={})
    assert [(flag.kind, *flag.samples) for flag in flags.raised(parent)] == [
        ("sex", "S in runs/1"),
        ("duplicate", "S in runs/1", "T in runs/2"),
        ("swap", "S in runs/1", "S in runs/3"),
    ]
