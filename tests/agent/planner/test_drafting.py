"""A request leaves a plan of what it names, and of nothing else."""

import re

import pytest

from tests.builders.desk import ONE_WORKER, SPLICING, VAGUE

pytestmark = ONE_WORKER


def test_a_request_leaves_a_plan_that_passes_check_and_stops(desk):
    request = "which rare variants in these two samples could break splicing?"
    outcome = desk.say(request, SPLICING | {"rarity": "rare"}).ok()
    assert desk.plan["score"] == [{"model": "ci-spliceai", "only": {"max_frequency": 0.01}}]
    assert "Model: ci-spliceai" in outcome.text and "default for splicing" in outcome.text
    assert "+score:" in outcome.text and "seqwarrant approve" in outcome.text
    assert len(desk.server.received) == 1
    assert not desk.lab.ledger("approved") + desk.lab.ledger("started")
    desk.lab.cli("check").ok()


def test_named_genes_and_samples_narrow_the_plan_and_comments_stay(desk):
    desk.lab.append("config/config.yaml", "# Ask Bob about this.\n")
    desk.ask(
        "splicing of DEMO1 in sample B", SPLICING | {"genes": ["DEMO1"], "samples": ["sample_2"]}
    )
    assert (desk.plan["subset"], desk.plan["score"][0]["only"]) == (["B"], {"genes": ["DEMO1"]})
    assert b"# Ask Bob about this." in desk.config()["config.yaml"]


def test_a_sample_can_be_left_out(desk):
    desk.ask("splicing in all but sample B", SPLICING | {"excluded_samples": ["sample_2"]})
    assert desk.plan["subset"] == ["A"]


def test_a_sample_filed_as_a_gene_is_still_a_sample(desk):
    desk.ask("splicing in sample B", SPLICING | {"genes": ["sample_2"]})
    assert (desk.plan["subset"], desk.plan["score"]) == (["B"], [{"model": "ci-spliceai"}])


def test_a_gene_filed_as_a_sample_is_still_a_gene(desk):
    desk.ask("splicing in DEMO3", SPLICING | {"samples": ["DEMO3"]})
    assert desk.plan["score"][0]["only"] == {"genes": ["DEMO3"]}


def test_the_model_decides_and_not_the_requests_keywords(desk):
    assert desk.changes_nothing("splicing splice", VAGUE, VAGUE)["outcome"] == "question"


@pytest.mark.parametrize(
    "invented",
    [
        {"samples": ["sample_1"]},
        {"samples": ["NA12878"]},
        {"genes": ["DEMO2"]},
        {"tissue": "liver"},
        {"program": "oracle-9000"},
        {"rarity": "rare"},
        {"regions": ["chr1:1-9000"]},
        {"consequences": ["stop_gained"]},
    ],
    ids=str,
)
def test_what_the_model_invents_is_left_out(desk, invented):
    reply = desk.ask("what breaks splicing?", SPLICING | invented)
    assert desk.plan["score"] == [{"model": "ci-spliceai"}]
    assert not {"subset", "regions"} & desk.plan.keys()
    assert "left out" in reply["notes"][-1]


def test_a_plan_that_would_not_pass_is_not_written(desk):
    desk.lab.plan(annotate=[])
    reply = desk.changes_nothing("rare splicing", SPLICING | {"rarity": "rare"})
    assert reply["outcome"] == "refusal" and "no source gives a frequency" in reply["text"]


def test_part_of_a_models_name_is_not_another_model(desk):
    wrong = SPLICING | {"program": "spliceai"}
    assert "take ci-spliceai" in desk.changes_nothing("use ci spliceai", wrong, wrong)["text"]


@pytest.mark.parametrize(
    ("said", "heard", "card"),
    [
        ("ESM-2", {"program": "ESM-2", "task": "missense"}, "esm2"),
        ("ESM2 650M", {"program": "ESM2"}, "esm2-650m"),
        ("Evo 2", {"program": "Evo 2"}, "evo2"),
        ("ChromBPNet in liver", {"program": "ChromBPNet", "tissue": "liver"}, "chrombpnet-hepg2"),
        ("ChromBPNet K562", {"program": "ChromBPNet", "tissue": "K562"}, "chrombpnet-k562"),
    ],
)
def test_a_model_is_found_by_its_everyday_name(desk, said, heard, card):
    reply = desk.ask(f"score these with {said}", *[VAGUE | heard] * 2)
    assert card in (reply["model"], *re.findall(r"models fetch ([\w-]+)", reply["text"]))


def test_a_family_alone_gets_its_cards_as_choices(desk):
    reply = desk.ask("use ChromBPNet", *[VAGUE | {"program": "ChromBPNet"}] * 2)
    assert [name.partition("-")[0] for name in reply["choices"]] == ["chrombpnet"] * 5


def test_embeddings_are_asked_of_the_model_only_where_the_request_names_them(desk):
    heard = SPLICING | {"save": "embeddings"}
    assert "output 'embeddings'" in desk.ask("splicing, with an embedding", heard)["text"]
    assert desk.ask("splicing", heard)["model"] == "ci-spliceai"


def test_what_a_request_wants_saved_is_in_the_plan(desk, esm2):
    heard = VAGUE | {"program": "ESM-2", "save": "embeddings", "task": "missense"}
    desk.ask("ESM-2, and save embeddings", heard)
    assert desk.plan["score"] == [{"model": "esm2", "embeddings": True}]


def test_a_miscopied_gene_is_the_one_that_was_typed(desk):
    miscopied = SPLICING | {"genes": ["DEMMO3"], "rarity": "5%"}
    desk.ask("splicing in DEMO3, nothing above 5%", miscopied, miscopied)
    assert desk.plan["score"][0]["only"] == {"genes": ["DEMO3"], "max_frequency": 0.05}


def test_a_limit_is_lifted_only_when_the_request_says_so(desk):
    desk.lab.plan(subset=["A"])
    desk.ask("splicing", SPLICING | {"all": ["samples"]})
    assert desk.plan["subset"] == ["A"]
    desk.ask("splicing in all the samples", SPLICING | {"all": ["samples"]})
    assert "subset" not in desk.plan
