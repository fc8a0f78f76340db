"""What is vague, unknown or overlooked gets a question."""

import pytest

from tests.builders.desk import ONE_WORKER, SPLICING, VAGUE

pytestmark = ONE_WORKER


def test_a_vague_request_gets_the_real_choices(desk):
    reply = desk.changes_nothing("score these variants", VAGUE)
    assert (reply["ok"], reply["outcome"]) == (False, "question")
    assert "splicing" in reply["choices"]


@pytest.mark.parametrize(("key", "name"), [("samples", "P07"), ("genes", "DEMO9")])
def test_a_name_that_the_project_lacks_gets_a_question(desk, key, name):
    reply = desk.changes_nothing(f"splicing in {name}", SPLICING | {key: [name]})
    assert reply["outcome"] == "question" and name in reply["text"]


@pytest.mark.parametrize(
    ("request_", "heard", "says"),
    [
        ("splicing in sample B", {}, "take B"),
        ("rare splicing", {}, "Only rare"),
        ("splicing in BRCA2", {}, "take BRCA2"),
        ("splicing in demo2, with SpliceAI", {}, "take demo2, spliceai"),
        ("score these", {}, "What should be predicted"),
        ("splicing, frequency above 5%", {"rarity": "5%"}, "not above"),
        ("rare splicing, under 0.002", {"rarity": "rare"}, "Which frequency"),
    ],
)
def test_what_the_model_overlooks_gets_a_question(desk, request_, heard, says):
    reply = desk.changes_nothing(request_, *[SPLICING | heard] * 2)
    assert reply["outcome"] == "question" and says in reply["text"]


def test_a_model_is_reminded_of_a_name_and_may_set_it_aside(desk):
    second = SPLICING | {"genes": ["DEMO1"], "ignored": ["DEMO2"]}
    reply = desk.ask("DEMO2 is done, so splicing in DEMO1", SPLICING, second)
    assert reply["notes"][-1] == "The model set aside DEMO2."
    assert "also mentions: genes DEMO2, DEMO1" in desk.last_message
    assert desk.plan["score"][0]["only"] == {"genes": ["DEMO1"]}
