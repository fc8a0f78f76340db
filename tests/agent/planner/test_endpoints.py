"""Choosing the language model."""

from tests.builders.desk import MODEL, ONE_WORKER, VAGUE

pytestmark = ONE_WORKER


def test_with_no_model_it_says_how_to_set_one_and_points_to_plan(lab):
    outcome = lab.cli("ask", "which variants break splicing?")
    assert outcome.code == 1
    assert "endpoints" in outcome.text and "seqwarrant plan" in outcome.text
    assert "score" not in (lab / "config/config.yaml").read_text()


def test_a_model_that_the_policy_does_not_list_is_told_nothing(desk):
    options = ["--model", "openai/other", "--api-base", desk.server.url]
    assert "does not permit openai/other" in desk.fails("splicing?", options=options)
    assert not desk.server.received
    assert desk.lab.ledger("refused")[-1]["action"] == "ask"


def test_an_unsigned_endpoint_is_told_nothing(lab, server):
    lab.policy(endpoints=[{"model": MODEL, "api_base": server.url}])
    assert "approve --policy" in lab.cli("ask", "splicing?").text
    assert not server.received


def test_an_endpoint_for_other_data_is_told_nothing(desk):
    desk.permit(data_classes=["public"])
    assert "for research data" in desk.fails("splicing?")
    assert not desk.server.received


def test_of_several_models_the_person_chooses(desk, monkeypatch):
    desk.permit({"model": "openai/second", "api_base": desk.server.url})
    assert "--model openai/second" in desk.fails("score these")
    monkeypatch.setenv("SEQWARRANT_MODEL", "openai/second")
    assert desk.ask("score these", VAGUE)["outcome"] == "question"
    assert desk.server.received[0]["model"] == "second"
