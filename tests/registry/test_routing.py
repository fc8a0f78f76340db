import pytest

from seqwarrant.registry.cards import model_card
from seqwarrant.registry.routing import Need, NoMatch, Question, route
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.policy import Policy


def card(name, task, **changes):
    fields = {"name": name, "title": name, "tasks": [task]} | changes
    return ModelCard(**model_card("spliceai").plain() | fields)


CELLS = {"HepG2": ["liver"], "K562": ["blood"], "GM12878": ["blood"], "IMR-90": []}
CARDS = [
    model_card("ci-spliceai"),
    model_card("spliceai"),
    card("organs", "splicing", tissues={"liver": [], "brain": []}),
    card("cells", "accessibility", tissues=CELLS, tissue_required=True, variant_classes=["snv"]),
    card("long", "likelihood", outputs=["scores", "embeddings"]),
    card("short", "likelihood"),
]


def routed(policy=(), **need):
    return route(Need(**need), {"policy.yaml": Policy(**dict(policy))}, CARDS)


@pytest.mark.parametrize(
    ("need", "model", "parameters"),
    [
        ({"task": "splicing"}, "ci-spliceai", {}),
        ({"model": "SpliceAI"}, "spliceai", {}),
        ({"task": "Splicing", "tissue": "Liver"}, "organs", {"tissue": "liver"}),
        ({"task": "accessibility", "tissue": "liver"}, "cells", {"tissue": "HepG2"}),
        ({"task": "accessibility", "tissue": "imr90"}, "cells", {"tissue": "IMR-90"}),
        ({"task": "likelihood", "output": "embeddings"}, "long", {}),
    ],
)
def test_one_clear_match_is_chosen(need, model, parameters):
    chosen = routed(**need)
    assert (chosen.card.name, chosen.parameters) == (model, parameters)
    assert parameters.items() <= chosen.card.resolve(parameters, "plan").items()


@pytest.mark.parametrize(
    ("need", "choices"),
    [
        ({}, ["splicing", "accessibility", "likelihood"]),
        ({"task": "likelihood"}, ["long", "short"]),
        ({"task": "accessibility"}, list(CELLS)),
        ({"task": "accessibility", "tissue": "blood"}, ["K562", "GM12878"]),
    ],
)
def test_an_ambiguous_need_gets_the_real_choices(need, choices):
    assert routed(**need).choices == choices


def test_the_only_permitted_model_is_no_fall_back():
    assert isinstance(routed({"models": ["spliceai"]}), Question)
    assert isinstance(routed({"models": ["spliceai"]}, task="likelihood"), NoMatch)


@pytest.mark.parametrize(
    ("need", "says"),
    [
        ({"task": "expression"}, "task 'expression'"),
        ({"model": "oracle"}, "no model 'oracle'"),
        ({"model": "spliceai", "task": "likelihood"}, "from spliceai: splicing"),
        ({"task": "splicing", "input": "protein"}, "input 'protein'"),
        ({"task": "accessibility", "variant_class": "indel"}, "from cells: snv"),
        ({"task": "accessibility", "tissue": "kidney"}, "GM12878, HepG2"),
    ],
)
def test_no_match_gives_the_reason(need, says):
    assert says in routed(**need).reason


def test_a_tissue_that_no_permitted_model_tells_apart_is_said_plainly():
    chosen = routed({"models": ["ci-spliceai"]}, task="splicing", tissue="liver")
    assert (chosen.card.name, chosen.parameters) == ("ci-spliceai", {})
    assert "not specific to liver" in chosen.why
    assert "does not permit the model organs" in chosen.why


def test_a_denied_licence_is_the_reason():
    assert "CC-BY-NC-4.0" in routed({"licences": ["CC-BY-4.0"]}, model="spliceai").reason


def test_a_plan_can_name_only_a_cards_own_tissues():
    with pytest.raises(UserError, match="kidney"):
        CARDS[2].resolve({"tissue": "kidney"}, "plan")
