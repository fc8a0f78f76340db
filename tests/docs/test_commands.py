"""Every shell command in the manual is run, in its page's order, or is listed with a reason."""

import gzip
import json
import os
import shutil
import subprocess

import pytest

from seqwarrant.registry.resources import resource_card
from tests.builders import drop, pgx
from tests.builders.desk import ONE_WORKER, QUERY, READ, SPLICING, START, Desk, answer
from tests.builders.language_model import Scripted
from tests.builders.manual import PAGES, Reader, blocks, commands
from tests.builders.service import serving

NOT_RUN = {
    "pip install": "It would change the environment that the tests run in.",
    "make demo": "It builds an environment. CI runs the demo from a wheel.",
    "make test": "It is this suite.",
    "make eval": "It needs a real language model.",
    "sbatch": "It needs a cluster.",
    "OTEL_EXPORTER_OTLP_ENDPOINT=": "It needs a cluster, and a collector at that address.",
    "seqwarrant resources fetch gnomad-4.1": "It downloads hundreds of gigabytes.",
}
FOLLOWED = {
    "docs/reference/adding-a-model.md",  # By test_the_page_on_adding_a_model_can_be_followed.
    "docs/reference/formats.md",  # By test_the_manuals_check_by_hand_works.
}


def follows(*pages):
    FOLLOWED.update(pages)
    return pytest.mark.parametrize("pages", [pages], ids=[pages[0]])


@pytest.fixture
def read(pages, tmp_path, monkeypatch):
    """Opens the test's next page in a folder. Each page must be read to its end."""
    (data := tmp_path / "site").mkdir()
    usual = {"~/.ssh/id_ed25519": tmp_path / "ada", " /data/": f" {data}/", "=/opt/": f"={data}/"}
    readers = []

    def read(folder, names=()):
        page = pages[len(readers)]
        readers.append(Reader(page, folder, usual | dict(names), tuple(NOT_RUN), monkeypatch))
        return readers[-1]

    yield read
    assert [reader.left for reader in readers] == [[]] * len(pages)


def downloads(lab):
    """Has `resources fetch` take the small genome and its genes in place of the makers' files."""
    names = {}
    for name, source in (("grch38", "genome.fa"), ("gencode-47", "genes.gtf")):
        (file,) = resource_card(name).source.files
        (lab.home / file).write_bytes(gzip.compress((lab / "data" / source).read_bytes()))
        names[f"fetch {name}"] = f"fetch {name} --from {lab.home / file}"
    return names


def install(weights, home):
    shutil.copytree(weights, home / "weights" / weights.name)


def by_hand(lab):
    """The files that the step commands' examples name."""
    files = {"in.vcf": "B.vcf", "ref.fa": "genome.fa", "sites.vcf.gz": "population.vcf.gz"}
    for name, source in (files | {"genes.gtf": "genes.gtf"}).items():
        shutil.copy(lab / "data" / source, lab.home / name)
    return lab.home


def test_no_page_is_left_out_and_no_reason_is_stale():
    run = {page for page in PAGES for c in commands(page) if not c.startswith(tuple(NOT_RUN))}
    assert run == FOLLOWED
    assert [language for language, _ in blocks("docs/reference/formats.md")] == ["sh", "sh"]
    typed = [command for page in PAGES for command in commands(page)]
    assert [start for start in NOT_RUN if not any(c.startswith(start) for c in typed)] == []


@follows("docs/quick-start.md", "docs/results.md", "docs/auditing.md")
def test_a_study_goes_from_reads_to_an_auditor(read, lab, ci_spliceai, monkeypatch):
    monkeypatch.setenv("SEQWARRANT_HOME", str(lab.home / "home"))
    install(ci_spliceai, lab.home / "home")
    shutil.copytree(lab / "data", lab.home / "site/bams", ignore=shutil.ignore_patterns("*.vcf*"))
    page = read(lab.home, downloads(lab) | {"--cores 8": "--cores 2"})
    with monkeypatch.context() as patch:  # `doctor` is to ask no Slurm controller.
        patch.setattr(
            "shutil.which", lambda name, real=shutil.which: name != "sinfo" and real(name)
        )
        page.through("seqwarrant doctor")
    assert "splice_donor_variant" in page.through("seqwarrant results").text
    page.finish()

    study = page.folder
    top = (study / "results/variants.tsv").read_text().splitlines()[1].split("\t")
    page = read(study, {"BRCA2": "DEMO1", "chr20:1000:A>G": "{}:{}:{}>{}".format(*top[1:5])})
    found, _, methods, _ = page.finish()
    assert "splice_donor_variant" in found.text and "CI-SpliceAI" in methods.text
    assert "<svg" in (study / "tracks.svg").read_text()

    page = read(study)
    page.through("seqwarrant export")
    (keys := lab.home / "auditor/keys").mkdir(parents=True)
    shutil.copy(lab.home / "ada.pub", keys)
    for sent in ("export.zip", "report.html", "results/variants.tsv"):
        shutil.copy(study / sent, keys.parent)
    page.folder = keys.parent
    _, log, trace = page.finish()
    assert "Splice variants in our cohort" in log.text and "true copy" in trace.text


@follows("README.md")
def test_the_routine(read, finished):
    read(finished.root, {"--cores 8": "--dry-run"}).finish()
    assert len(finished.ledger("approved")) == 2


@follows("docs/plan.md")
def test_drafting(read, lab, ci_spliceai):
    drafted, _ = read(lab.root).finish()
    assert "max_frequency: 0.01" in drafted.text
    assert "max_frequency" not in (lab / "config/config.yaml").read_text()


@follows("docs/approval.md")
def test_approving(read, lab):
    lab.policy(requesters=lab.people("bob"))
    page = read(lab.root, {"ada_key": lab.home / "ada", "bob_key": lab.home / "bob"})
    page.through("seqwarrant approve --key ada_key")
    shutil.copy(lab / lab.request("bob").ok().json["file"], lab / "ID.request.json")
    page.through("seqwarrant approve --key ada_key --request")
    (warrant,) = lab.root.glob("*.warrant.json")
    page.names["NEW.warrant.json"] = warrant.name
    page.finish()
    assert (len(lab.ledger("approved")), len(lab.ledger("revoked"))) == (3, 1)


@follows("docs/clusters.md")
def test_a_pilot(read, lab):
    page = read(lab.home, {"--profile slurm": "--profile slurm --dry-run"})
    page.through("seqwarrant init")
    assert 'slurm_account: "lab"' in (lab.home / "study/slurm/config.yaml").read_text()
    page.folder = lab.root
    shutil.copy(lab / "data/B.vcf", lab / "data/C.vcf")
    lab.sheet("A", "B", "C")
    pilot, calls = page.finish()
    assert "variants.tsv" in pilot.text and "results/calls/C" not in pilot.text
    assert "import_vcf" in calls.text and "variants.tsv" not in calls.text


@follows("docs/shared-installation.md")
def test_a_facility(read, lab, ci_spliceai):
    home = lab.home / "site/seqwarrant"
    install(ci_spliceai, home)
    names = {"-g lab": f"-g {os.getgid()}", "any.vcf": lab / "data/A.vcf"}
    page = read(lab.home, downloads(lab) | names)
    page.through("seqwarrant resources fetch grch38")
    sites = gzip.decompress((lab / "data/population.vcf.gz").read_bytes()).decode()
    field = '##INFO=<ID=AF_grpmax,Number=A,Type=Float,Description="">\n#CHROM'
    (home / "resources/gnomad-4.1").write_text(sites.replace("#CHROM", field))
    page.through("seqwarrant init")
    assert list((home / "stores").iterdir())
    assert (lab.home / "study/config/config.yaml").stat().st_mode & 0o020
    drop.sign(lab)
    (lab.home / "site/facility").symlink_to(lab.root)
    page.finish()
    assert (lab / "watch.log").read_text() == ""


@follows("docs/models.md")
def test_fetching_and_scoring(read, lab, ci_spliceai, spliceai, esm2, monkeypatch):
    monkeypatch.setenv("SEQWARRANT_HOME", str(home := lab.home / "home"))
    install(ci_spliceai, home)
    install(spliceai, home)
    shutil.copytree(esm2, lab.home / "site/usb/esm2")
    read(by_hand(lab)).finish()
    assert (home / "weights" / esm2.name).is_dir()
    assert "scored" in (lab.home / "out.tsv").read_text()


@ONE_WORKER
@follows("docs/planner.md")
def test_asking(read, finished, ci_spliceai, monkeypatch, request):
    request.addfinalizer((server := Scripted()).close)
    Desk(finished, server).permit(local=True)
    server.script[:] = [SPLICING | {"rarity": "rare"}, START, READ, *QUERY, *answer()]
    started, popen = [], subprocess.Popen

    def start(command, **options):
        return started.append(command) if "snakemake" in command else popen(command, **options)

    monkeypatch.setattr(subprocess, "Popen", start)
    drafted, _, _, shown = read(finished.root).finish()
    assert "+score:" in drafted.text and len(started) == 1 and "DEMO1" in shown.text


@follows("docs/unattended.md")
def test_watching(read, lab):
    page = read(lab.root, {"--once": "--once --settle 0"})
    page.through("seqwarrant approve")
    (lab / "drop/cut.vcf").write_bytes((lab / "data/A.vcf").read_bytes()[:-2])
    _, listed = page.finish()
    assert "cut.vcf" in listed.text and "not taken" in listed.text


@pytest.mark.skipif(not all(map(shutil.which, ("blastn", "curl"))), reason="needs BLAST+ and curl")
@follows("docs/service.md")
def test_serving(read, lab, monkeypatch):
    query = (lab / "data/genome.fa").read_text().splitlines()[1]
    page = read(lab.root, {"--port 8080": "--port 0", "ACGTTGCAAGGCTTAACCGT": query})
    _, command, *options = page.take().split()
    assert command == "serve"
    with serving(lab, *options, signed=False) as service:
        monkeypatch.setenv("TOKEN", service.token)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        page.names["http://127.0.0.1:8080"] = service.url
        page.names["RUN_ID"] = page.through("curl").json["run_id"]
        events, results, _, tokens, _ = page.finish()
    assert "COMPLETED" in events.text and "chr1" in json.dumps(results.json["results"])
    assert "grace" in tokens.text


@follows("docs/reference/variants.md", "docs/reference/resources.md")
def test_annotating_and_resources(read, lab, monkeypatch):
    monkeypatch.setenv("SEQWARRANT_HOME", str(lab.home / "home"))
    _, piped = read(by_hand(lab)).finish()
    assert "kg_AF=" in piped.stdout
    read(lab.home, downloads(lab)).finish()
    assert (lab.home / "home/resources/grch38").read_text().startswith(">chr1")


@follows("docs/reference/samples.md")
def test_twins_and_pseudonyms(read, finished):
    page = read(finished.root)
    assert "DEMO1" in page.through("seqwarrant twin").text
    finished.replace("config/samples.tsv", "\nA\t", "\nT-1041\t")
    finished.policy(data_classes=["patient"])
    finished.plan(data_class="patient")
    finished.cli("check")
    assert "S-" in page.through("seqwarrant whois").text


@follows("docs/reference/pharmacogenomics.md")
def test_star_alleles(read, lab, data):
    pgx.add_pgx(lab, data)
    pgx.write_vcf(lab, lab / "data/pgx/cohort.vcf")
    read(lab / "data/pgx", {"pharmcat": "definitions"}).finish()
    assert "*2/*2" in (lab / "data/pgx/calls.tsv").read_text()
    assert "clopidogrel" in (lab / "data/pgx/cpic.tsv").read_text()
