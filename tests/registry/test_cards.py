import pytest

from seqwarrant.registry.cards import model_card
from seqwarrant.spec.errors import UserError


def test_an_unknown_model_is_answered_with_the_choices():
    with pytest.raises(UserError, match=r"Choose one of: .*ci-spliceai, "):
        model_card("SpliceAI")


def test_parameters_default_to_the_cards_and_are_converted_from_text():
    card = model_card("ci-spliceai")
    assert card.resolve({}, "plan") == {"distance": 1000, "mask": False, "intergenic": True}
    given = {"distance": "50", "mask": 1, "intergenic": "no"}
    assert card.resolve(given, "plan") == {"distance": 50, "mask": True, "intergenic": False}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"distance": "0"}, "distance is '0'.* 1"),
        ({"distance": "5000"}, "distance is '5000'.* 4999"),
        ({"distance": "far"}, "distance is 'far'"),
        ({"mask": "2"}, "mask is '2'"),
        ({"intergenic": "true"}, "no parameter intergenic.*distance, mask"),
    ],
)
def test_a_bad_parameter_is_named_with_its_place(given, message):
    with pytest.raises(UserError, match=f"config.yaml: .*{message}"):
        model_card("spliceai").resolve(given, "config.yaml")
