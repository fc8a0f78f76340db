import shutil

import yaml

from tests.builders.project import seqwarrant


def test_init_fills_the_sheet_and_the_profiles(lab):
    options = ["--approver", "Ada L: 1=ada.pub", "--samples", "project/data"]
    options += ["--account", "007", "--partition", "cpu", "--gpu-partition", "a100"]
    seqwarrant(lab.home, "init", "new", *options).ok()
    rows = [
        row.split("\t") for row in (lab.home / "new/config/samples.tsv").read_text().splitlines()
    ]
    assert [row[0] for row in rows] == ["sample", "A", "A_2", "B", "B_2", "population"]
    assert rows[1][1] == str(lab / "data/A.bam")
    profile = yaml.safe_load((lab.home / "new/slurm-gpu/config.yaml").read_text())
    assert (
        profile["default-resources"].items()
        >= {"slurm_account": "007", "slurm_partition": "cpu"}.items()
    )
    assert profile["set-resources"]["deepvariant"] == {"gpu": 1, "slurm_partition": "a100"}


def test_init_overwrites_nothing_and_takes_no_private_key(lab):
    assert (
        "exists already" in seqwarrant(lab.home, "init", "project", "--approver", "a=bob.pub").text
    )
    outcome = seqwarrant(lab.home, "init", "new", "--approver", "a=bob")
    assert "is a private key" in outcome.text
    assert not (lab.home / "new").exists()


def test_check_counts_the_jobs(lab):
    report = lab.cli("check", "--json").ok().json
    assert (report["jobs"]["import_vcf"], report["jobs"]["join"], report["approved"]) == (
        2,
        1,
        False,
    )


def test_check_reports_every_problem_at_once(lab):
    shutil.copy(lab / "data/A.bam", lab / "data/cut.bam")
    (lab / "data/cut.bam").write_bytes((lab / "data/A.bam").read_bytes()[:-100])
    sheet = "sample,reads\na b,data/A.bam\nfq,x.fq.gz\ngone,nowhere.bam\ncut,data/cut.bam\n"
    (lab / "config/samples.tsv").write_text(sheet)
    lab.plan(
        data_class="patient", call={"caller": "bcftools"}, score=[{"model": "nope"}], regions=[]
    )
    outcome = lab.cli("check", "--json")
    assert outcome.code == 1
    problems = "\n".join(outcome.json["problems"])
    for part in (
        "patient data",
        "row 2",
        "Align it",
        "nowhere.bam",
        "cut.bam",
        "nope",
        "regions is empty",
    ):
        assert part in problems


def test_commands_outside_a_project_say_so(tmp_path):
    assert "is not a project" in seqwarrant(tmp_path, "status").text
