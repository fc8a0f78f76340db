"""Budgets, unusable replies and failing servers."""

import json
import socket

import pytest

from tests.builders.desk import ONE_WORKER, READ, SPLICING, VAGUE
from tests.builders.language_model import Raw

pytestmark = ONE_WORKER


def test_a_model_that_loops_meets_the_step_budget(desk):
    turns = [m for n in range(50) for m in ({"action": "describe_model"}, {"name": f"m{n}"})]
    assert "--max-steps 4" in desk.fails("models?", READ, *turns, options=["--max-steps", "4"])
    assert len(desk.lab.ledger("acted")) == 3


def test_tokens_have_a_budget(desk):
    script = [Raw(json.dumps(READ), tokens=400), Raw('{"action": "list_models"}', tokens=400)]
    assert "--max-tokens 700" in desk.fails("models?", *script, options=["--max-tokens", "700"])
    assert [request["max_tokens"] for request in desk.server.received] == [700, 300]


def test_cost_has_a_budget(desk):
    desk.permit(model="openai/gpt-4o")  # The name of one with a price. The server is still ours.
    dear = Raw(json.dumps(READ), tokens=50_000)
    assert "--max-cost 0.01" in desk.fails("models?", dear, options=["--max-cost", "0.01"])
    assert len(desk.server.received) == 1


@pytest.mark.parametrize(
    "broken",
    [
        '{"goal": "plan_analysis", "task": ',
        "Sure, I can help!",
        Raw(None),
        {"goal": "plan_analysis", "task": "telepathy"},
        Raw(json.dumps(SPLICING), finish_reason="length"),
    ],
    ids=["broken JSON", "prose", "nothing", "invented task", "cut off"],
)
def test_an_unusable_reply_is_asked_for_again_once(desk, broken):
    assert "no usable reply" in desk.fails("score it", broken, broken, SPLICING)
    assert desk.ask("score it", broken, VAGUE)["outcome"] == "question"
    assert "cannot be used" in desk.last_message


def test_json_in_a_code_fence_is_read(desk):
    assert desk.ask("score it", f"```json\n{json.dumps(VAGUE)}\n```")["outcome"] == "question"


def test_a_busy_server_is_waited_for(desk, pauses):
    busy = [Raw(status=429), Raw(status=429), Raw(status=429, headers={"Retry-After": "9"})]
    assert desk.ask("splicing", *busy, SPLICING)["outcome"] == "plan"
    assert pauses == [1, 2, 9]


def test_a_server_that_stays_busy_is_given_up(desk, pauses):
    assert "did not answer" in desk.fails("splicing", *[Raw(status=429)] * 20)
    assert len(desk.server.received) == len(pauses) + 1 == 6


@pytest.mark.parametrize("status", [401, 404, 500])
def test_a_servers_error_is_a_message(desk, status):
    assert f"scripted {status}" in desk.fails("splicing", Raw(status=status))
    assert len(desk.server.received) == 1


def test_a_server_that_is_down_is_a_message(desk):
    desk.server.close()
    with socket.socket() as kept:  # Or another test's server could be given its port.
        kept.bind(desk.server.server_address)
        assert "did not answer" in desk.fails("splicing")
