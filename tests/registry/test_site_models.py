import os
import re
import shlex

import pytest
import yaml

from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.project import Project
from seqwarrant.registry.cards import model_card, model_cards
from seqwarrant.runner.gating.gate import Gate
from seqwarrant.spec.errors import UserError
from tests.builders.site import BLOCKS, add_model


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Puts stand-ins first on the PATH, each printing the given line."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.defpath}")

    def install(**lines):
        for name, line in lines.items():
            (path := folder / name.replace("_", "-")).write_text(f"#!/bin/sh\necho '{line}'\n")
            path.chmod(0o755)

    install(nvidia_smi="No devices were found", sinfo="(null)")
    return install


def setups(lab, monkeypatch):
    monkeypatch.chdir(lab.root)
    plan = Gate(project := Project(), examine(project)).plan
    return plan.covers.digest, {name: plan.setup(name) for name in plan.scores}


def test_the_page_on_adding_a_model_can_be_followed(lab, store):
    said = ""
    for language, text in BLOCKS:
        if language == "sh":
            for program, *words in map(shlex.split, text.splitlines()):
                if words[0] == "approve":
                    lab.approve().ok()
                else:
                    said = (lab.cli if program == "seqwarrant" else lab.snakemake)(*words).ok().text
        elif (name := text.split()[1]) == "config/config.yaml":
            lab.plan(**yaml.safe_load(text))
        else:
            (path := lab / os.path.expandvars(name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    def match(bases):  # Summed over both strands.
        return sum(
            max(sum(map(str.__eq__, motif, bases[at:])) for at in range(13))
            for motif in ("GATA", "TATC")
        )

    records = (
        record.split("\n", 1) for record in (lab / "data/genome.fa").read_text().split(">")[1:]
    )
    genome = {head.split()[0]: bases.replace("\n", "").upper() for head, bases in records}
    snvs = [row for row in lab.variants().to_dicts() if len(row["ref"] + row["alt"]) == 2]
    for row in snvs:
        ref = genome[row["chrom"]][row["pos"] - 9 : row["pos"] + 7]
        assert row["motif_score"] == (match(ref[:8] + row["alt"] + ref[9:]) - match(ref)) / 2
    assert any(row["motif_score"] for row in snvs)
    assert "Motif match 1 (weights SHA-256" in said
    assert "A toy that predicts nothing" in (lab / "results/summary.html").read_text()
    assert str(store) not in (lab / "audit/ledger.jsonl").read_text()
    lab.cli("export", lab.home / "crate.zip").ok()

    (store / "models/motif/notes.txt").write_text("An edit")
    assert "model.motif.site changed" in lab.approve().ok().text
    assert "is not the one installed here" in lab.cli("methods").text


def test_an_edit_changes_only_the_plans_and_scores_that_use_the_model(lab, store, monkeypatch):
    folder, _ = add_model(store), add_model(store, "other")
    lab.plan(score=[{"model": "motif"}, {"model": "other"}])
    digest, scores = before = setups(lab, monkeypatch)
    (add_model(store, "broken") / "card.yaml").write_text("[")
    assert setups(lab, monkeypatch) == before
    (folder / "adapter.py").write_text((folder / "adapter.py").read_text().replace("max", "min"))
    new_digest, new = setups(lab, monkeypatch)
    assert new_digest != digest
    assert (new["motif"] != scores["motif"], new["other"] != scores["other"]) == (True, False)


@pytest.mark.parametrize(
    ("change", "rescored"),
    [({"context": 99}, True), ({"settings": {"a": "b"}}, True), ({"citation": "New"}, False)],
)
def test_a_shipped_card_rescores_by_what_decides_scores(
    lab, ci_spliceai, change, rescored, monkeypatch
):
    lab.plan(score=[{"model": "ci-spliceai"}])
    _, before = setups(lab, monkeypatch)
    card = model_card("ci-spliceai").model_copy(update=change)
    monkeypatch.setattr("seqwarrant.runner.frozen.samples.model_card", lambda _: card)
    assert (setups(lab, monkeypatch)[1] != before) == rescored


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("spliceai", {}, "has its own model spliceai"),
        ("mine", {"context": "wide"}, "context is 'wide'"),
        ("mine", {"based_on": "mine"}, "based_on is 'mine'"),
        ("mine", {"environment": "absent.yaml"}, "environment is absent.yaml"),
        ("mine", {"weights": {"files": {"../up": "0" * 64}}}, "inside the weights' folder"),
    ],
)
def test_a_faulty_card_is_named_and_left_out(store, name, changes, message):
    shipped, problems = model_cards(), []
    add_model(store, name, **changes)
    assert model_cards(problems) == shipped
    assert re.search(rf"{name}/card\.yaml: .*{message}", problems[0])
    assert model_card("spliceai").folder is None


def test_a_card_takes_what_it_lacks_from_its_base_but_is_no_default(store):
    (add_model(store, "mine") / "card.yaml").write_text(
        "{name: mine, based_on: ci-spliceai, threshold: null}"
    )
    base = model_card("ci-spliceai").plain()
    assert model_card("mine").plain() == base | {
        "name": "mine",
        "default_for": [],
        "threshold": None,
    }


def test_a_faulty_adapter_is_a_problem_of_the_plan(lab, store):
    (add_model(store) / "adapter.py").write_text("import no_such_library")
    lab.plan(score=[{"model": "motif"}])
    with pytest.raises(UserError, match=r"adapter\.py gave no Adapter.*no_such_library"):
        examine(Project(lab.root))


GPU = {"mem_mb": 1, "threads": 1, "gpu": "required"}
NEEDY = {"imports": ["no_such_library"], "variables": ["MOTIF_KEY"], "resources": GPU}


def test_check_names_all_that_a_model_lacks_at_once(lab, store, programs):
    terms = {"id": "NC", "url": "none", "non_commercial": True}
    add_model(store, **NEEDY, licence=terms, weights={"files": {"w": "0" * 64}})
    lab.plan(score=[{"model": "motif"}])
    lab.policy(budget={"gpu": 0})
    text = " ".join(lab.cli("check").text.split())
    for lack in ("not installed", "not accepted", "no_such_lib", "MOTIF_KEY", "sinfo", "gpu to 0"):
        assert lack in text


def test_readiness_is_judged_afresh_and_by_the_gate_for_its_own_run(
    lab, store, programs, monkeypatch
):
    add_model(store, **NEEDY)
    lab.plan(score=[{"model": "motif"}])
    lab.approve().ok()
    programs(conda="", sinfo="gpu:a100:4")
    monkeypatch.setenv("MOTIF_KEY", "key")
    assert "--sdm conda" in examine(Project(lab.root), to_run=True).findings.notes[-1]
    lab.refuses(reason="a model cannot run here", says="lists.\nThe model motif needs a GPU")
    monkeypatch.delenv("MOTIF_KEY")
    with pytest.raises(UserError, match="MOTIF_KEY"):
        examine(Project(lab.root), to_run=True)


def test_scoring_by_hand_names_a_missing_library(lab, store):
    adapter = add_model(store) / "adapter.py"
    adapter.write_text(adapter.read_text().replace("self.motif = ", "import no_such_library; "))
    files = ["-I", "data/A.vcf", "-O", "out.tsv", "-R", "data/genome.fa", "-A", "data/genes.gtf"]
    outcome = lab.cli("score", "--model", "motif", *files)
    assert outcome.code == 1
    assert "needs no_such_library, which this Python lacks" in outcome.text
