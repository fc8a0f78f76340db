"""The workflow as a module, and as the Workflow Catalog deploys it."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml

from seqwarrant import __version__
from tests.builders.project import seqwarrant
from tests.conftest import ROOT

MODULE = """\
from seqwarrant.runner import SNAKEFILE

module governed:
    snakefile: SNAKEFILE
    {setting}

use rule * from governed
"""
DEPLOYED = """\
configfile: "config/config.yaml"

module seqwarrant:
    snakefile: "{checkout}/workflow/Snakefile"
    config: config

use rule * from seqwarrant
"""


@pytest.mark.parametrize(
    ("setting", "reason", "says"),
    [
        ('prefix: "governed"', "moves its files", "Remove `prefix`"),
        ('config: {"regions": ["chr1"]}', "config is not the plan", "Make the change there"),
        ('config: {"pilot": "A"}', "config is not the plan", "Make the change there"),
    ],
)
def test_a_setting_that_would_change_the_plan_is_refused_by_name(lab, setting, reason, says):
    (lab / "Snakefile").write_text(MODULE.format(setting=setting))
    lab.approve().ok()
    lab.refuses(reason=reason, says=says)


def test_check_tells_of_a_downstream_rule_before_anyone_signs(lab):
    mine = 'rule mine:\n    default_target: True\n    input: "results/variants.tsv"\n'
    mine += '    output: "mine.txt"\n    shell: "touch {output}"\n'
    (lab / "Snakefile").write_text(MODULE.format(setting="") + mine)
    outcome = lab.cli("check")
    assert outcome.code and "Rule mine is not a step" in outcome.text


def test_a_deployed_project_runs_the_installed_release_and_no_other(lab):
    shutil.copytree(ROOT / "workflow", lab.home / "checkout/workflow")
    for made_by_init in ("audit", "profiles"):
        shutil.rmtree(lab / made_by_init)
    (lab / "workflow").mkdir()
    (lab / "Snakefile").unlink()
    (lab / "workflow/Snakefile").write_text(DEPLOYED.format(checkout=lab.home / "checkout"))
    lab.approve().ok()
    lab.snakemake("results/calls/A.vcf.gz", "--config", "pilot=A").ok()
    lab.cli("verify").ok()
    lab.replace("../checkout/workflow/Snakefile", f"seqwarrant {__version__}", "seqwarrant 0.0")
    lab.refuses(reason="not the installed workflow", says="snakefile: SNAKEFILE")


def test_a_policy_with_no_approver_is_not_made_the_first(lab):
    shutil.copytree(ROOT / "config", lab.home / "deployed/config")
    outcome = seqwarrant(lab.home / "deployed", "approve", "--policy", "--key", "../ada", "--yes")
    assert "lists no approvers" in outcome.text
    assert not (lab.home / "deployed/audit/ledger.jsonl").exists()


def test_the_catalog_finds_what_it_looks_for():
    readme = (ROOT / "README.md").read_text().lower()
    assert "snakemake" in readme and "workflow" in readme
    usage = yaml.safe_load((ROOT / ".snakemake-workflow-catalog.yml").read_text())["usage"]
    assert usage["software-stack-deployment"]["conda"] and usage["report"]


def test_the_links_in_a_projects_readme_lead_to_the_manual(lab):
    links = re.findall(r"\]\(([^)#]+)", (lab / "config/README.md").read_text())
    assert links
    assert [link for link in links if not Path(lab / "config", unquote(link)).is_file()] == []
