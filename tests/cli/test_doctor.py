import fcntl
import shutil

import pytest

from seqwarrant.runner import doctor
from tests.builders.project import seqwarrant


@pytest.fixture
def install(tmp_path, monkeypatch):
    """A node with only the programs that a test gives it."""
    (folder := tmp_path / "bin").mkdir()
    (folder / "sleep").symlink_to(shutil.which("sleep"))
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("SEQWARRANT_HOME", str(tmp_path / "home"))

    def write(scripts):
        for name, script in scripts.items():
            (folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / name).chmod(0o755)

    write({"ssh-keygen": "", "ssh": "echo OpenSSH_10.0p2 >&2", "snakemake": ""})
    return write


def checks(folder):
    outcome = seqwarrant(folder, "doctor", "--json")
    assert outcome.json["ok"] == (outcome.code == 0)
    assert all(check["fix"] for check in outcome.json["checks"] if check["state"] != "ok")
    return outcome.code, {check["subject"]: check for check in outcome.json["checks"]}


def test_what_only_some_plans_need_is_no_fault(install, tmp_path):
    install({"nvidia-smi": "echo 'GPU 0: Tesla T4 (UUID: GPU-1)'"})
    code, found = checks(tmp_path)
    assert code == 0
    assert {found[name]["state"] for name in ("Slurm", "conda", "apptainer")} == {"note"}
    assert found["GPU"]["found"] == "Tesla T4"


def test_each_fault_of_a_node_is_found(install, tmp_path, monkeypatch):
    install({"ssh": "echo OpenSSH_7.4p1 >&2", "sinfo": "exec sleep 9", "sbatch": "", "sacct": ""})
    monkeypatch.setattr(doctor, "SLURM_PATIENCE_S", 0.05)
    monkeypatch.setattr(fcntl, "flock", lambda *_: None)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    code, found = checks(tmp_path)
    faults = [name for name, check in found.items() if check["state"] == "fault"]
    assert (code, faults) == (1, ["OpenSSH", "TMPDIR", "File locks"])
    assert "within 0.05 s" in found["Slurm"]["found"]


@pytest.mark.parametrize(("folder", "state"), [("/data/clinic", "ok"), ("clinic", "fault")])
def test_the_site_policy_is_shown_and_checked(install, tmp_path, monkeypatch, folder, state):
    (site := tmp_path / "site.yaml").write_text(f"folder_classes: {{{folder}: patient}}")
    monkeypatch.setenv("SEQWARRANT_SITE_POLICY", str(site))
    found = checks(tmp_path)[1]["Site policy"]
    assert found["state"] == state
    assert str(site) in found["found"]


def test_a_user_with_no_account_is_not_told_of_a_forgery(lab, request):
    lab.approve().ok()
    request.getfixturevalue("install")(
        {"ssh-keygen": "echo No user exists for uid 9 >&2; exit 255"}
    )
    said = lab.cli("verify").text
    assert "has no account here" in said
    assert "does not bear" not in said


def test_a_new_project_is_told_what_to_fetch(lab, install):
    seqwarrant(lab.home, "init", "new", "--approver", "ada=ada.pub").ok()
    code, found = checks(lab.home / "new")
    assert code == 1
    assert found["Resource grch38"]["fix"] == "Run: seqwarrant resources fetch grch38"
    assert "seqwarrant models fetch ci-spliceai" in found["Model ci-spliceai"]["fix"]
    assert "resources fetch deepvariant-1.10.0" in found["Caller deepvariant"]["fix"]
