"""The real weights, fetched on demand into the tests' SEQWARRANT_HOME.

A fetch is atomic, so parallel workers may race for it.
"""

import pytest

from seqwarrant.registry.cards import model_card
from seqwarrant.registry.weights import fetch


@pytest.fixture(scope="session")
def ci_spliceai(home):
    return fetch(model_card("ci-spliceai"))


@pytest.fixture(scope="session")
def spliceai(home):
    """Under CC BY-NC 4.0, so for non-commercial testing only."""
    return fetch(model_card("spliceai"), accept_licence=True)


@pytest.fixture(scope="session")
def openspliceai(home, data):
    return fetch(model_card("openspliceai"), source=data / "splicing/weights/openspliceai")


@pytest.fixture(scope="session")
def pangolin(home, data):
    return fetch(model_card("pangolin"), source=data / "splicing/weights/pangolin")


@pytest.fixture(scope="session")
def esm2(home):
    return fetch(model_card("esm2"))
