"""The workflow on a real Slurm, and in real conda environments."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress

import pytest

from seqwarrant.runner.wiring.slurm import pause
from tests.builders.project import ended
from tests.builders.service import serving
from tests.builders.submissions import require_right_search_and_scores, servers_file, tools_file
from tests.conftest import ROOT

QUICK = ["--slurm-init-seconds-before-status-checks", 1]
TABLES = ("results/variants.tsv", "results/variants.vcf.gz", "results/dictionary.tsv")
pytestmark = pytest.mark.xdist_group("clusters")


def needs(program):
    """CI installs these, so there a skip would hide a fault."""
    missing = not shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin")
    return pytest.mark.skipif(missing and not os.environ.get("CI"), reason=f"no {program}")


def free_ports():
    """The first of two in a row, below those that the system hands to other tests' sockets."""
    for port in range(10_000 + os.getpid() % 10_000 * 2, 32_000, 2):
        with (
            suppress(OSError),
            socket.create_server(("127.0.0.1", port)),
            socket.create_server(("127.0.0.1", port + 1)),
        ):
            return port
    raise AssertionError("No two ports are free.")


@pytest.fixture(scope="module")
def slurm(home):
    """The environment of a client of a one-node cluster."""
    with tempfile.TemporaryDirectory(prefix="slurm") as folder:
        os.chmod(folder, 0o755)  # noqa: PTH101
        env = os.environ | {"LOCAL_SLURM_DIR": folder, "LOCAL_SLURM_PORT": str(free_ports())}
        tool = ROOT / "tests/tools/local-slurm"
        subprocess.run([tool, "up"], env=env, check=True)
        yield env | {"SLURM_CONF": f"{folder}/slurm.conf"}
        subprocess.run([tool, "down"], env=env, check=True)


@pytest.fixture
def whole(lab, ci_spliceai):
    """A plan with every step: reads and a VCF, a source and a model."""
    (lab / "config/samples.tsv").write_text("sample,reads,vcf\nA,data/A.bam,\nB,,data/B.vcf\n")
    model = {"model": "ci-spliceai", "distance": 50, "intergenic": False}
    lab.plan(call={"caller": "bcftools"}, score=[model])
    lab.approve().ok()
    return lab


def granted(job, env):
    """The memory and minutes that Slurm was asked for."""
    command = ["squeue", "--noheader", "--states=all", "--jobs", job, "--format=%m %l"]
    return subprocess.check_output(command, env=env, text=True).split()


@needs("slurmctld")
def test_a_study_survives_its_mishaps_and_gives_the_tables_of_a_local_run(
    whole, slurm, tmp_path_factory
):
    lab, options = whole, ["--profile", "slurm", *QUICK]
    lab.policy(budget={"mem_mb": 7000})
    lab.approve().ok()
    pilot = "results/calls/A.counts.json"
    late = ["--set-resources", "reference:slurm_extra='--begin=now+600'"]

    # The head process, itself in a job, is killed, and its job stays in the queue.
    run = lab.start(pilot, *options, *late, env=slurm | {"SLURM_JOB_ID": "999"})
    orphan = lab.wait_for("queued")["id"]
    run.kill()
    ended(run)
    assert lab.cli("status", "--json").json["run"] == "interrupted"
    lab.refuses(pilot, env=slurm, reason="still on Slurm", says=f"scancel {orphan}")
    subprocess.run(["scancel", orphan], env=slurm, check=True)
    (lab / "work/reference").mkdir(exist_ok=True)
    (lab / "work/reference/genome.fa").write_text("what the job left")

    # The pilot again, whose first job is cancelled.
    with lab.holding(env=slurm) as env:
        run = lab.start(pilot, "work/reference/genes.parquet", *options, env=env)
        lost = lab.wait_for("queued", id=str(int(orphan) + 1))["id"]
        subprocess.run(["scancel", lost], env=slurm, check=True)
    ended(run).ok()
    first, *rest = (entry["reason"] for entry in lab.ledger("failed"))
    assert "head process ended" in first
    assert rest == ["the job did not complete (Slurm: CANCELLED)"] * 2
    _, _, again, sample = lab.ledger("queued")
    assert len(sample["jobs"]) == 4  # From reads to genotypes in one Slurm job.
    assert (granted(lost, slurm), granted(again["id"], slurm)) == (
        ["4000M", "30:00"],
        ["7000M", "1:00:00"],
    )
    states = {row["name"]: row["state"] for row in lab.cli("status", "--json").json["work"]}
    assert states == {"A": "done", "B": "waiting", "(cohort)": "waiting"}

    # A list of candidates joins, and the whole plan runs with more memory.
    _, record = (lab / "data/B.vcf").read_text().rstrip().rsplit("\n", 1)
    chrom, pos, _, ref, alt = record.split("\t")[:5]
    (lab / "data/list.csv").write_text(f"Chrom,Pos,Ref,Alt\n{chrom},{pos},{ref},{alt}\n")
    lab.append("config/samples.tsv", "list,,data/list.csv\n")
    lab.approve().ok()
    local = lab.copy(tmp_path_factory.mktemp("local"))
    for made in ("work", "results"):
        shutil.rmtree(local / made)
    run = lab.start(*options, "--set-resources", "score:mem_mb=6500", env=slurm)
    lab.wait_for("queued", id=str(int(sample["id"]) + 1))
    # Jobs read the frozen plan, so an edit while they wait does not reach them.
    lab.plan(annotate=[])
    local.snakemake().ok()
    ended(run).ok()
    assert not [job for job in lab.ran() if job.endswith((" A", " A 0", "reference"))]
    (score,) = (job["seq"] for job in lab.ledger("submitted") if job["step"] == "score")
    assert granted(lab.wait_for("queued", jobs=[score])["id"], slurm)[0] == "6500M"
    assert [lab.results()[table] for table in TABLES] == [local.results()[t] for t in TABLES]
    assert lab.variants().filter(pos=int(pos))["carriers"][0].endswith("B,list")
    queued = {job for entry in lab.ledger("queued") for job in entry["jobs"]}
    assert queued == {entry["seq"] for entry in lab.ledger("submitted")}
    lab.cli("verify").ok()
    text = lab.cli("methods").ok().text
    for words in (
        "reads of 1 sample",
        "calls of 1 sample",
        "from 1 list",
        "at least 0.5",
        "reused",
    ):
        assert words in text

    shutil.copy(local / "config/config.yaml", lab / "config/config.yaml")
    assert "Nothing to be done" in lab.snakemake("--profile", "slurm", cores=None, env=slurm).text


@needs("slurmctld")
def test_a_step_with_a_partition_of_its_own_leaves_its_group(lab, slurm):
    own = [
        "--default-resources",
        "slurm_partition=main",
        "--set-resources",
        "join:slurm_partition=big",
    ]
    text = lab.snakemake("--dry-run", "--profile", "slurm", *own, cores=None, env=slurm).ok().text
    assert "Group job cohort" in text
    assert "Group job report" not in text


@needs("slurmctld")
def test_status_tells_of_a_job_that_slurm_refuses(lab, slurm):
    lab.approve().ok()
    wrong = ["--default-resources", "slurm_partition=none", "--retries", 0]
    assert lab.snakemake("--profile", "slurm", *QUICK, *wrong, cores=None, env=slurm).code
    assert "Check the profile's account and partition" in lab.cli("status").text


def test_polls_slow_down_to_a_tenth_of_the_wait_and_at_most_a_minute():
    assert [pause(5, quiet) for quiet in (0, 40, 300, 86400)] == [5, 5, 30, 60]


@needs("slurmctld")
@needs("blastn")
def test_the_service_searches_scores_and_cancels_on_slurm(lab, slurm, ci_spliceai):
    lab.plan(score=[{"model": "ci-spliceai"}])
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
