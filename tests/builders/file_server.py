"""A loopback server of files, which can cut its answers short."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from seqwarrant.storage.digests import of_bytes


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        content = server.files.get(self.path[1:], server.content)
        if "absent" in self.path or content is None:
            return self.send_error(404)
        tag = f'"{of_bytes(content)}"'
        ranged = self.headers["Range"] and self.headers["If-Range"] == tag
        start = int(self.headers["Range"][6:-1]) if ranged else 0
        server.starts.append(start)
        self.send_response(206 if ranged else 200)
        self.send_header("ETag", tag)
        self.send_header("Content-Type", "text/html" if "login" in self.path else "text/plain")
        self.send_header("Content-Length", len(content) - start)
        self.end_headers()
        return self.wfile.write(content[start:][: server.cuts.pop(0) if server.cuts else None])

    def log_message(self, *_):
        pass


@contextmanager
def serving(monkeypatch, content=None):
    """`content` answers for every path that is not among its `files`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content, server.files, server.cuts, server.starts = content, {}, [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
