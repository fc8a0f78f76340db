"""Two real users at once, on an installation, a home and references that are root's."""

import gzip
import json
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from seqwarrant.genome.synthetic import simulate

INSTALL = os.environ.get("SEQWARRANT_TEST_INSTALL")
GROUP, ADA, BOB = 61000, 61001, 61002

pytestmark = pytest.mark.skipif(
    os.geteuid() != 0 or not INSTALL,
    reason="needs root, and in SEQWARRANT_TEST_INSTALL a virtual environment that all can run",
)


@pytest.fixture
def site():
    with tempfile.TemporaryDirectory() as folder:  # Only root can enter pytest's own.
        (site := Path(folder)).chmod(0o755)
        (site / "bin").mkdir()
        for name in ("bash", "ssh-keygen", "tee", "which"):  # Slurm's programs would stall.
            (site / "bin" / name).symlink_to(shutil.which(name))
        accounts = (f"u{user}:x:{user}:{user}::/nonexistent:\n" for user in (ADA, BOB))
        (site / "passwd").write_text("".join(accounts))
        yield site


def run(site, user, command, cwd, code=0):
    """As cron would start it, with no HOME, and for all but root no network."""
    program, *arguments = command.split()
    variables = {"SEQWARRANT_HOME": site / "home", "SEQWARRANT_SITE_POLICY": site / "policy.yaml"}
    variables |= {"HOME": "/nonexistent", "PATH": site / "bin", "LANG": "C"}
    accounts = 'mount --bind "$0" /etc/passwd && exec "$@"'  # For this process alone.
    become = ["unshare", "--net", "--mount", "sh", "-c", accounts, site / "passwd"]
    become += ["setpriv", f"--reuid={user}", f"--regid={user}"]
    become += [f"--groups={GROUP}", "env", "-i", *(f"{k}={v}" for k, v in variables.items())]
    path = shutil.which(program, path=f"{INSTALL}/bin:{site}/bin")
    done = subprocess.run(
        [*(become if user else []), path, *arguments],
        cwd=cwd,
        env=os.environ | {"SEQWARRANT_HOME": str(site / "home"), "PYTHONPATH": ""},
        umask=0o022 if user else 0o077,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == code, done.stdout + done.stderr
    return json.loads(done.stdout) if "--json" in arguments else done.stderr


def fill(site):
    """The administrator's part, under a umask that shares nothing."""
    simulate(site)
    (site / "home").mkdir(mode=0o755)
    genes = site / "gencode.v47.annotation.gtf.gz"
    genes.write_bytes(gzip.compress((site / "data/genes.gtf").read_bytes()))
    sites = "data/population.vcf.gz"
    for command in (
        "models fetch ci-spliceai",
        f"resources fetch gencode-47 --from {genes}",
        f"annotate -I {sites} -O unused.vcf -R data/genome.fa --source p={sites}:AF",
    ):
        run(site, 0, f"seqwarrant {command}", site)
    people = []
    for user in (ADA, BOB):
        (keys := site / str(user)).mkdir()
        os.chown(keys, user, user)
        run(site, user, "ssh-keygen -q -t ed25519 -f key", keys)
        people.append({"name": f"u{user}", "key": (keys / "key.pub").read_text()})
    policy = {"approvers": people, "folder_classes": {str(site / "data"): "research"}}
    (site / "policy.yaml").write_text(yaml.safe_dump(policy))


def study(site, requester, approver):
    """One user plans it in the group's folder, and the other approves and runs it."""
    (project := site / f"study{requester}").mkdir()
    os.chown(project, 0, GROUP)
    project.chmod(0o2770)

    def cli(user, command, code=0):
        return run(site, user, f"seqwarrant {command}", project, code)

    cli(requester, "init . " + " ".join(f"--approver u{u}=../{u}/key.pub" for u in (ADA, BOB)))
    (project / "config/samples.tsv").write_text(f"sample\treads\nA\t{site}/data/A.bam\n")
    plan = {
        "purpose": "A test",
        "samples": "config/samples.tsv",
        "reference": {"fasta": "../data/genome.fa", "genes": "resource:gencode-47"},
        "call": {"caller": "bcftools"},
        "annotate": [{"name": "p", "vcf": "../data/population.vcf.gz", "fields": ["AF"]}],
        "score": [{"model": "ci-spliceai"}],
    }
    (project / "config/config.yaml").write_text(yaml.safe_dump(plan | {"data_class": "public"}))
    assert "to be research data" in cli(requester, "check --json", 3)["problems"][0]
    (project / "config/config.yaml").write_text(yaml.safe_dump(plan | {"data_class": "research"}))
    alone = cli(requester, f"approve --key ../{requester}/key --yes --json", 3)
    assert "does not allow self-approval" in alone["problems"][0]
    assert "not approved" in run(site, requester, "snakemake --cores 1", project, 1)
    cli(requester, f"request --key ../{requester}/key --json")
    cli(approver, f"approve --key ../{approver}/key --yes --json")
    run(site, approver, "snakemake --cores 1", project)
    run(site, requester, "snakemake --cores 1 --forcerun join", project)
    assert cli(approver, "verify --json")["ok"]
    return project, cli(requester, "results --json")["rows"]


def test_two_users_share_a_home_and_each_others_projects(site):
    fill(site)
    with ThreadPoolExecutor() as pool:
        studies = list(pool.map(study, [site, site], [ADA, BOB], [BOB, ADA]))
    for project, rows in studies:
        assert rows == studies[0][1]
        assert rows[0]["ci-spliceai_status"] == "scored"
        assert any(row["p_AF"] for row in rows)
        assert not (project / "work/stores").exists()  # The administrator's served.
        assert list(project.glob("work/cache/seqwarrant/numba/**/*.nbc"))
        entries = map(json.loads, (project / "audit/ledger.jsonl").read_text().splitlines())
        assert {entry["user"] for entry in entries} == {f"u{ADA}", f"u{BOB}"}
