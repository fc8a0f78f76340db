import pytest

from seqwarrant.registry.cards import model_card
from seqwarrant.registry.downloads import download
from seqwarrant.registry.weights import fetch, receipt
from seqwarrant.spec.cards import Weights
from seqwarrant.spec.errors import UserError
from seqwarrant.storage.digests import of_bytes
from tests.builders.file_server import serving

CONTENT = bytes(range(250))


@pytest.fixture
def server(monkeypatch):
    with serving(monkeypatch, CONTENT) as server:
        yield server


def test_a_download_goes_on_after_each_cut_and_is_not_repeated(server, tmp_path):
    server.cuts = [50] * 4
    for _ in range(2):
        assert download(server.url, tmp_path / "file", of_bytes(CONTENT)) == of_bytes(CONTENT)
    assert (tmp_path / "file").read_bytes() == CONTENT
    assert server.starts == [0, 50, 100, 150, 200]


@pytest.mark.parametrize(("later", "start"), [(CONTENT, 100), (CONTENT[::-1], 0)])
def test_a_later_call_resumes_unless_the_file_has_changed(server, tmp_path, later, start):
    server.cuts = [100, 0, 0, 0]
    with pytest.raises(UserError, match="100 bytes are kept"):
        download(server.url, tmp_path / "file")
    assert not (tmp_path / "file").exists()
    server.content = later
    assert download(server.url, tmp_path / "file") == of_bytes(later)
    assert server.starts[-1] == start


@pytest.mark.parametrize(
    ("path", "sha256", "message"),
    [("file", "0" * 64, "has SHA-256"), ("absent", None, "HTTP 404"), ("login", None, "web page")],
)
def test_the_wrong_thing_is_not_kept(server, tmp_path, path, sha256, message):
    with pytest.raises(UserError, match=message):
        download(f"{server.url}/{path}", tmp_path / "file", sha256)
    assert not any(file.stat().st_size for file in tmp_path.iterdir() if file.suffix != ".lock")


def test_the_first_fetch_gives_the_digest_that_a_card_lacks(server, tmp_path, monkeypatch):
    monkeypatch.setenv("SEQWARRANT_HOME", str(tmp_path))
    weights = Weights(files={"fold 0/w.h5": None}, url=server.url + "/{file}")
    card = model_card("ci-spliceai").model_copy(update={"weights": weights})
    folder = fetch(card)
    assert (folder / "fold 0/w.h5").read_bytes() == CONTENT
    assert receipt(card).files == {"fold 0/w.h5": of_bytes(CONTENT)}
    folder.rename(tmp_path / "copy")
    server.content = b"other"
    with pytest.raises(UserError, match="To replace the first fetch"):
        fetch(card)
    assert fetch(card, source=tmp_path / "copy") == folder
