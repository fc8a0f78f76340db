import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from seqwarrant.registry.cards import model_card
from seqwarrant.registry.weights import fetch, installed
from seqwarrant.spec.cards import Weights
from seqwarrant.spec.errors import UserError
from seqwarrant.storage import digests


@pytest.fixture
def wheel(tmp_path, store):
    path = tmp_path / "toy.whl"
    path.write_bytes(b"weights")
    return path


def toy_card(like, converter=None):
    digest = digests.of_bytes(b"weights")
    weights = Weights(requirement="toy==1", files={"toy.whl": digest}, converter=converter)
    return model_card(like).model_copy(update={"weights": weights})


def test_missing_weights_say_how_to_fetch_them(wheel):
    with pytest.raises(UserError, match="seqwarrant models fetch spliceai --accept-licence"):
        installed(model_card("spliceai"))


def test_a_non_commercial_licence_is_accepted_once_and_apart_from_the_weights(wheel):
    card = toy_card("spliceai")
    with pytest.raises(UserError, match=r"non-commercial.*--accept-licence"):
        fetch(card, source=wheel)
    folder = fetch(card, accept_licence=True, source=wheel)
    assert fetch(card) == installed(card) == folder
    assert [path.name for path in folder.iterdir()] == ["toy.whl"]


def test_a_wheel_with_another_digest_installs_nothing(wheel):
    wheel.write_bytes(b"tampered")
    with pytest.raises(UserError, match=r"toy\.whl has SHA-256"):
        fetch(toy_card("ci-spliceai"), source=wheel)
    assert not any((wheel.parent / "home" / "weights").iterdir())


def test_a_failed_conversion_installs_nothing(wheel):
    with pytest.raises(TypeError):
        fetch(toy_card("ci-spliceai", "operator:add"), source=wheel)
    assert not any((wheel.parent / "home" / "weights").iterdir())


def test_without_a_registry_the_message_gives_the_offline_way(wheel, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(UserError, match=r"pip download .*toy==1.*--from WHEEL"):
        fetch(toy_card("ci-spliceai"))


def test_fetches_at_once_leave_one_copy_that_others_can_read(wheel):
    card, umask = toy_card("ci-spliceai"), os.umask(0o077)
    try:
        with ThreadPoolExecutor(4) as pool:
            (folder,) = set(pool.map(lambda _: fetch(card, source=wheel), range(4)))
    finally:
        os.umask(umask)
    assert list(folder.parent.iterdir()) == [folder]
    (receipt,) = (folder.parents[1] / "receipts").iterdir()
    made = (folder.parent, receipt.parent, folder, receipt, folder / "toy.whl")
    assert [stat.S_IMODE(p.stat().st_mode) for p in made] == [0o755] * 3 + [0o644] * 2


@pytest.mark.parametrize(
    ("model", "digest"),
    [("ci_spliceai", "c432ed47a7a5d9b9"), ("spliceai", "dbdb901f9b324ce9")],
)
def test_converted_weights_have_the_same_bytes_everywhere(model, digest, request):
    assert digests.of_file(request.getfixturevalue(model) / "weights.safetensors")[:16] == digest


@pytest.mark.parametrize("revision", [None, "main"])
def test_code_comes_from_the_hub_only_at_a_commit(wheel, revision):
    weights = Weights(files={"model.py": None}, hub="maker/model")
    with pytest.raises(UserError, match=r"holds code that will be run \(model.py\).*--revision"):
        fetch(model_card("ci-spliceai").model_copy(update={"weights": weights}), revision=revision)


def test_a_model_with_no_weights_needs_only_its_licence(wheel):
    card = model_card("spliceai").model_copy(update={"weights": None})
    with pytest.raises(UserError, match=r"^The licence of spliceai"):
        installed(card)
    fetch(card, accept_licence=True)
    assert installed(card) is None


def test_a_card_that_now_names_other_weights_does_not_get_the_old_ones(wheel):
    fetch(card := toy_card("ci-spliceai"), source=wheel)
    with pytest.raises(UserError, match="names other weights"):
        installed(card.model_copy(update={"weights": Weights(files={"toy.whl": "0" * 64})}))
