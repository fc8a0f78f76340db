import json
import shutil

import pytest

from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.project import Project
from seqwarrant.governance.refusal import Lapsed, Refusal
from seqwarrant.governance.signing import warrants
from seqwarrant.governance.standing import filling, templates
from seqwarrant.runner.projects import children
from seqwarrant.spec.sheet import Sample
from tests.builders.forgery import rechain
from tests.builders.project import Lab

CALLS = "results/calls/S1.vcf.gz"


class Child(Lab):
    @property
    def root(self):
        return self.home


def signed(lab, **terms):
    (lab / "drop").mkdir(exist_ok=True)
    shutil.copy(lab / "data/A.vcf", lab / "drop")
    lab.plan(standing={"folder": "drop", **terms})
    lab.cli("approve", "--standing", "--key", lab.home / "ada", "--yes").ok()
    return Project(lab.root)


def filled(parent, name="S1", vcf="drop/A.vcf"):
    child = children.create(parent, name, Sample(sample=name, vcf=vcf))
    filling.fill(parent, child, "watch")
    return child


def test_a_template_is_signed_only_on_purpose_and_does_not_run_itself(lab):
    assert "no open field" in lab.cli("approve", "--standing", "--key", lab.home / "ada").text
    lab.plan(standing={"folder": "drop", "runs": 5})
    assert "--standing" in lab.approve().text
    assert "OPEN: any file in drop" in lab.cli("check").ok().text
    signed(lab)
    lab.refuses(reason="template", says="seqwarrant watch")


def test_a_child_runs_through_the_gate_and_the_parent_answers_for_it(lab):
    parent = signed(lab)
    child = filled(parent)
    filling.fill(parent, child, "watch")
    assert len(lab.ledger("filled")) == 1
    assert "runs/S1, which has not ended" in lab.cli("verify", "--json").ok().json["unchecked"]
    Child(child.root).snakemake(CALLS).ok()
    filling.collect(parent, child, [CALLS])
    keys = ["--trusted-keys", lab.home / "ada.pub"]
    verdict = lab.cli("verify", "--json", *keys).ok().json
    assert (verdict["children"], verdict["results"], verdict["unchecked"]) == (1, 1, [])
    release = ["release", "--key", lab.home / "ada", "--yes"]
    assert "unchecked: S1 in runs/S1" in lab.cli(*release).text
    lab.cli(*release, "--accept-flags").ok()

    lab.cli("revoke").ok()
    Child(child.root).refuses("--forceall", reason="revoked")
    lab.replace("drop/A.vcf", "0/1", "1/1")
    assert "runs/S1: input sample.S1.vcf changed" in lab.cli("verify").text
    shutil.copy(lab / "data/A.vcf", lab / "drop")
    entries = lab.ledger()
    next(entry for entry in entries if entry["event"] == "filled")["derived"] = "0" * 64
    rechain(lab, entries)
    assert "the parent did not fill in" in lab.cli("verify").text


def test_a_file_from_elsewhere_waits_for_a_person(lab):
    parent = signed(lab)
    (lab / "drop/link.vcf").symlink_to(lab / "data/B.vcf")
    for path in ("data/B.vcf", "drop/link.vcf"):
        with pytest.raises(Refusal, match=r"outside standing\.folder") as refusal:
            filled(parent, vcf=path)
        assert not isinstance(refusal.value, Lapsed)
    assert not lab.ledger("filled")


@pytest.mark.parametrize(
    ("terms", "says"), [({"runs": 1}, "runs are used up"), ({"cpu_hours": 0.003}, "CPU hours left")]
)
def test_the_budget_is_a_total(lab, terms, says):
    filled(parent := signed(lab, **terms))
    with pytest.raises(Lapsed, match=says):
        filled(parent, "S2")


def test_a_changed_plan_lapses_the_warrant(lab):
    parent = signed(lab)
    lab.plan(annotate=[])
    with pytest.raises(Lapsed, match=r"(?s)plan changed.*--standing"):
        filled(parent)


def test_a_derived_warrant_cannot_stretch_the_template_or_skip_the_parent(lab):
    child = filled(parent := signed(lab))
    standing, _ = filling.in_force(parent, "watch")
    honest = templates.derived(standing, examine(child).covers)
    assert not list(warrants.faults(honest, None, set()))
    for edit in ({"expires": "2999-01-01T00:00:00Z"}, {"covers": {"plan": {"annotate": []}}}):
        forged = json.loads(honest.text)
        forged["expires"] = edit.get("expires", forged["expires"])
        forged["covers"]["plan"] |= edit.get("covers", {}).get("plan", {})
        text = json.dumps(forged, sort_keys=True, separators=(",", ":"))
        assert list(warrants.faults(honest.model_copy(update={"text": text}), None, set()))
    shutil.copytree(child.root, lab / "runs/again")
    copy = Project(lab / "runs/again")
    with pytest.raises(Refusal, match="No parent project records"):
        warrants.current(copy, examine(copy))
