"""Answers from saved results."""

import pytest

from seqwarrant.governance.record.history import History
from tests.builders.desk import MODEL, ONE_WORKER, QUERY, READ, answer

pytestmark = ONE_WORKER


def test_reading_computes_nothing_and_stores_a_labelled_hypothesis(reader):
    script = [READ, *QUERY, *answer("sample_1 may skip an exon.")]
    reply = reader.changes_nothing("what is in DEMO1?", *script)
    rows = reply["actions"][0]["result"]["rows"]
    assert {row["gene"] for row in rows} == {"DEMO1"} and rows[0]["carriers"] == "A"
    assert reply["hypothesis"] == "A may skip an exon."
    (stored,) = (reader.lab / "results/hypotheses").iterdir()
    assert "language model" in stored.read_text() and "A may skip" in stored.read_text()
    reader.lab.cli("verify").ok()


def test_the_person_sees_the_evidence_beside_the_hypothesis(reader):
    text = reader.say("what is in DEMO1?", READ, *QUERY, *answer()).ok().text
    assert text.index("splice_donor") < text.index(f"Hypothesis, in the words of {MODEL}")


def test_the_person_is_told_of_a_pilot_whatever_the_model_says(reader, monkeypatch):
    monkeypatch.setattr(History, "pilot", ["A"])
    reply = reader.ask("what is in DEMO1?", READ, *QUERY, *answer("Nobody else has one."))
    assert "Pilot: only 1 of the plan's 2 samples." in reply["notes"]


def test_altered_results_do_not_reach_the_model(reader):
    table = reader.lab / "results/variants.parquet"
    reader.lab.variants().head(3).write_parquet(table)
    reply = reader.ask("what is in DEMO1?", READ, *QUERY, *answer())
    assert not reply["actions"][0]["ok"] and "carriers" not in reader.server.heard
    assert not reader.lab.ledger("hypothesised")


@pytest.mark.parametrize(
    ("name", "code"),
    [("approve_plan", "unknown_action"), ("start_run", "denied"), ("propose_plan", "denied")],
)
def test_an_action_that_was_not_offered_is_denied(desk, starts, name, code):
    desk.lab.approve().ok()
    reply = desk.changes_nothing("status?", READ, {"action": name}, *answer())
    assert reply["actions"][0]["error"]["code"] == code
    assert code in desk.server.heard and not starts


def test_bad_arguments_come_back_to_the_model(desk):
    describe = {"action": "describe_model"}
    script = [READ, describe, {"id": 1}, describe, {"name": "ci-spliceai"}, *answer()]
    assert [each["ok"] for each in desk.ask("what is it?", *script)["actions"]] == [False, True]


def test_a_model_that_repeats_itself_must_answer(desk):
    again = [{"action": "list_models"}] * 2
    reply = desk.ask("models?", READ, *again, {"answer": "Two."})
    assert (len(reply["actions"]), reply["hypothesis"]) == (1, "Two.")
