"""What code makes of a model's reading of a request."""

import pytest
from seqwarrant_agent.understanding.grounding import grounded
from seqwarrant_agent.understanding.intent import Intent

from seqwarrant.registry.cards import model_cards
from seqwarrant.registry.routing import Need, route
from seqwarrant.spec.policy import Policy


@pytest.mark.parametrize(
    ("words", "frequency"),
    [
        ("rare", 0.01),
        ("0.1%", 0.001),
        ("2 percent", 0.02),
        ("1 in 10,000", 1e-4),
        ("1 in 10 000", 1e-4),
        ("1 in 10k", 1e-4),
        ("one in a million", 1e-6),
        ("one in ten thousand", 1e-4),
        ("5 per thousand", 5e-3),
        ("1e-4", 1e-4),
        ("2.5e-4", 2.5e-4),
        ("0,005", 0.005),
    ],
)
def test_a_frequency_is_read_as_it_was_written(words, frequency):
    assert Intent(goal="plan_analysis", rarity=words).max_frequency == frequency


@pytest.mark.parametrize(
    ("said", "kept"), [("0.02", 0.02), ("2", 0.02), ("3", None), ("0.2", None)]
)
def test_a_frequency_counts_only_if_the_request_has_its_value(said, kept):
    intent, _ = grounded(Intent(goal="plan_analysis", rarity=said), "at most 2%, please")
    assert intent.max_frequency == kept


@pytest.mark.parametrize("card", model_cards(), ids=lambda card: card.name)
def test_every_card_is_reached_by_its_name_and_its_title(card):
    policies = {"site": Policy(network=True, hosted_data_classes=("research",))}
    for said in (card.name, card.title):
        words = f"use {said} for {card.tasks[0]}"
        intent, _ = grounded(Intent(goal="plan_analysis", program=said), words)
        need = Need(model=intent.program, task=card.tasks[0], tissue=next(iter(card.tissues), None))
        assert route(need, policies).card == card
