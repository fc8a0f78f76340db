"""What is remembered of earlier turns, and where."""

import pytest

from tests.builders.desk import MODEL, ONE_WORKER, SPLICING, VAGUE

pytestmark = ONE_WORKER


def test_a_question_is_answered_in_the_next_turn(desk):
    first = desk.ask("score DEMO2", VAGUE | {"genes": ["DEMO2"]})
    second = desk.ask("splicing", SPLICING | {"genes": ["DEMO2"]}, options=["--resume"])
    assert "score DEMO2" in desk.last_message and "What should be predicted" in desk.last_message
    assert second["conversation"] == first["conversation"]
    assert desk.plan["score"][0]["only"] == {"genes": ["DEMO2"]}


def test_conversations_are_kept_apart(desk):
    first = desk.ask("score apples", VAGUE)["conversation"]
    desk.ask("score pears", VAGUE)
    assert "apples" not in desk.last_message
    desk.ask("hm", VAGUE, options=["--conversation", first])
    assert "apples" in desk.last_message and "pears" not in desk.last_message


@pytest.mark.parametrize("options", [["--resume"], ["--conversation", "../../config/x"]])
def test_only_a_conversation_that_exists_resumes(desk, options):
    assert "has no conversation" in desk.fails("splicing", options=options)


def test_the_ledger_has_the_model_actions_and_plan_but_no_words(desk):
    reply = desk.ask("splicing for Mrs Okafor", SPLICING)
    (asked,), (proposed,) = desk.lab.ledger("asked"), desk.lab.ledger("proposed")
    assert (asked["model"], asked["request"]) == (MODEL, proposed["request"])
    assert proposed["plan"] == reply["digest"]
    assert desk.lab.ledger("acted")[-1]["action"] == "propose_plan"
    files = (path for path in desk.lab.root.rglob("*") if path.is_file())
    (note,) = (path for path in files if b"Okafor" in path.read_bytes())
    assert note.is_relative_to(desk.lab / "private")
    assert not (desk.lab / "private").stat().st_mode & 0o007


def test_an_erased_note_is_forgotten(desk):
    desk.ask("score Okafor", VAGUE)
    for note in (desk.lab / "private/notes").iterdir():
        note.unlink()
    desk.ask("hm", VAGUE, options=["--resume"])
    assert "Okafor" not in desk.last_message
