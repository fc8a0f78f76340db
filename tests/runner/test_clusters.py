"""The workflow on a real Slurm, and in real conda environments."""

import os
import shutil
import socket
import subprocess
import tempfile
import time

import pytest

from tests.builders.project import ended
from tests.builders.service import serving
from tests.builders.submissions import require_right_search_and_scores, servers_file, tools_file
from tests.conftest import ROOT

QUICK = ["--slurm-init-seconds-before-status-checks", 1, "--seconds-between-status-checks", 1]
TABLES = ("results/variants.tsv", "results/variants.vcf.gz", "results/dictionary.tsv")
pytestmark = pytest.mark.xdist_group("clusters")


def needs(program):
    """CI installs these, so there a skip would hide a fault."""
    missing = not shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin")
    return pytest.mark.skipif(missing and not os.environ.get("CI"), reason=f"no {program}")


@pytest.fixture(scope="module")
def slurm(home):
    """The environment of a client of a one-node cluster."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="slurm") as folder:
        os.chmod(folder, 0o755)  # noqa: PTH101
        env = os.environ | {"LOCAL_SLURM_DIR": folder, "LOCAL_SLURM_PORT": str(port)}
        tool = ROOT / "tests/tools/local-slurm"
        subprocess.run([tool, "up"], env=env, check=True)
        yield env | {"SLURM_CONF": f"{folder}/slurm.conf", "PATH": f"{folder}/bin:{env['PATH']}"}
        subprocess.run([tool, "down"], env=env, check=True)


@pytest.fixture
def whole(lab, ci_spliceai):
    """A plan with every step: reads and a VCF, a source and a model."""
    (lab / "config/samples.tsv").write_text("sample,reads,vcf\nA,data/A.bam,\nB,,data/B.vcf\n")
    model = {"model": "ci-spliceai", "distance": 50, "intergenic": False}
    lab.plan(call={"caller": "bcftools"}, score=[model])
    lab.approve().ok()
    return lab


@needs("slurmctld")
def test_slurm_gives_the_tables_of_a_local_run(whole, slurm, tmp_path_factory):
    local = whole.copy(tmp_path_factory.mktemp("local"))
    run = whole.start("--profile", "slurm", *QUICK, env=slurm)
    whole.wait_for("queued")
    # Jobs read the frozen plan, so an edit while they wait does not reach them.
    whole.plan(annotate=[])
    local.snakemake().ok()
    ended(run).ok()
    assert [whole.results()[table] for table in TABLES] == [local.results()[t] for t in TABLES]
    queued = {job for entry in whole.ledger("queued") for job in entry["jobs"]}
    assert queued == {entry["seq"] for entry in whole.ledger("submitted")}
    whole.cli("verify").ok()

    shutil.copy(local / "config/config.yaml", whole / "config/config.yaml")
    assert "Nothing to be done" in whole.snakemake("--profile", "slurm", cores=None, env=slurm).text
    assert "Nothing to be done" in whole.snakemake().text


@needs("slurmctld")
def test_a_killed_job_is_resubmitted_with_more_within_the_budget(lab, slurm):
    lab.policy(budget={"mem_mb": 3000})
    lab.approve().ok()
    run = lab.start("work/reference/genome.fa", "--profile", "slurm", *QUICK, env=slurm)
    subprocess.run(["scancel", lab.wait_for("queued")["id"]], env=slurm, check=True)
    ended(run).ok()
    asked = [
        (job["resources"]["mem_mb"], job["resources"]["runtime"]) for job in lab.ledger("submitted")
    ]
    assert asked == [(2000, 20), (3000, 40)]
    assert len(lab.ledger("failed")) == len(lab.ledger("finished")) == 1


@needs("slurmctld")
def test_a_job_that_outlives_its_head_is_waited_for_and_run_again(lab, slurm):
    lab.approve().ok()
    target = "work/reference/genome.fa"
    late = ["--set-resources", "reference:slurm_extra='--begin=now+600'"]
    run = lab.start(target, "--profile", "slurm", *QUICK, *late, env=slurm)
    job = lab.wait_for("queued")["id"]
    run.kill()
    ended(run)
    lab.refuses(target, env=slurm, reason="still on Slurm", says=f"scancel {job}")
    subprocess.run(["scancel", job], env=slurm, check=True)
    (lab / target).parent.mkdir(exist_ok=True)
    (lab / target).write_text("what the job left")
    lab.snakemake(target, env=slurm).ok()
    assert (lab / target).read_text().startswith(">")
    assert "head process ended" in lab.ledger("failed")[0]["reason"]


@needs("slurmctld")
@needs("blastn")
def test_the_service_searches_scores_and_cancels_on_slurm(lab, slurm, ci_spliceai):
    lab.plan(score=[{"model": "ci-spliceai"}])
    for _ in range(2):
        lab.replace("slurm/config.yaml", "status-checks: 5", "status-checks: 1")
    servers = servers_file(lab, {"server_id": "cluster", "adapter_type": "slurm"})
    with serving(lab, "--tools", tools_file(lab), "--servers", servers, env=slurm) as service:
        endless = service.submit("wait", {})
        while not subprocess.check_output(["squeue", "--noheader"], env=slurm):
            assert service.wait(endless, ["RUNNING"])["state"] == "RUNNING"
            time.sleep(0.1)
        service.http.post(f"/api/runs/{endless}/cancel").raise_for_status()
        for run_id in require_right_search_and_scores(service):
            assert "as scheduler job" in service.http.get(f"/api/runs/{run_id}/events").text
        assert service.wait(endless)["state"] == "CANCELLED"
    assert not subprocess.check_output(["squeue", "--noheader"], env=slurm)


@needs("conda")
def test_jobs_run_the_approved_code_in_their_conda_environments(whole, tmp_path_factory):
    plain = whole.copy(tmp_path_factory.mktemp("plain"))
    (whole / "polars.py").write_text("raise SystemExit('the project shadowed a library')")
    prefix = ROOT / "build/test-conda"
    run = whole.snakemake("--sdm", "conda", "--conda-prefix", prefix).ok()
    assert "Activating conda environment" in run.text
    plain.snakemake().ok()
    assert whole.results()[TABLES[0]] == plain.results()[TABLES[0]]


@needs("conda")
@pytest.mark.usefixtures("ci_spliceai", "pangolin", "esm2")
def test_three_families_score_a_real_genome_each_in_its_environment(lab, data):
    folder = data / "hg002-grch38"
    (lab / "config/samples.tsv").write_text(f"sample,vcf\nHG002,{folder}/HG002.vcf.gz\n")
    coding = {"consequences": ["missense_variant"]}
    lab.plan(
        reference={"fasta": str(folder / "ref.fa.gz"), "genes": str(folder / "genes.gtf.gz")},
        annotate=[],
        regions=["chr20:3,600,000-3,900,000"],
        score=[
            {"model": "ci-spliceai", "distance": 50, "only": coding},
            {"model": "pangolin", "tissue": "liver", "only": coding},
            {"model": "esm2", "embeddings": True},
        ],
        saturate=[{"name": "site", "score": "pangolin", "region": "chr20:3671100-3671109"}],
        compare=["ci-spliceai", "pangolin"],
    )
    lab.approve().ok()
    lab.snakemake("--sdm", "conda", "--conda-prefix", ROOT / "build/test-conda").ok()
    lab.cli("verify").ok()
    missense = lab.variants().filter(consequence="missense_variant")
    assert len(missense) > 2
    for name in ("ci-spliceai", "pangolin", "esm2"):
        assert set(missense[f"{name}_status"]) == {"scored"}
    pages = {path.stem: path.read_text() for path in (lab / "results/report").iterdir()}
    assert all(
        "<svg" in pages[n] for n in ("predictions", "saturation", "comparison", "embeddings")
    )
