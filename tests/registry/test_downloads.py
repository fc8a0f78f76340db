import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from seqwarrant.registry.cards import model_card
from seqwarrant.registry.downloads import download
from seqwarrant.registry.weights import fetch, receipt
from seqwarrant.spec.cards import Weights
from seqwarrant.spec.errors import UserError
from seqwarrant.storage.digests import of_bytes

CONTENT = bytes(range(250))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, tag = self.server, f'"{of_bytes(self.server.content)}"'
        ranged = self.headers["Range"] and self.headers["If-Range"] == tag
        start = int(self.headers["Range"][6:-1]) if ranged else 0
        server.starts.append(start)
        if "absent" in self.path:
            return self.send_error(404)
        self.send_response(206 if ranged else 200)
        self.send_header("ETag", tag)
        self.send_header("Content-Type", "text/html" if "login" in self.path else "text/plain")
        self.send_header("Content-Length", len(server.content) - start)
        self.end_headers()
        return self.wfile.write(
            server.content[start:][: server.cuts.pop(0) if server.cuts else None]
        )

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content, server.cuts, server.starts = CONTENT, [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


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
