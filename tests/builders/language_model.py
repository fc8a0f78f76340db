"""An OpenAI-compatible server on loopback that follows a script, and keeps all that it receives."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer


@dataclass
class Raw:
    """A reply that is more than its content."""

    content: str | None = ""
    finish_reason: str = "stop"
    status: int = 200
    headers: dict = field(default_factory=dict)
    tokens: int = 100


class Scripted(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.received, self.bytes = [], [], b""
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    @property
    def heard(self):
        """Every header and body."""
        return self.bytes.decode()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.bytes += self.headers.as_bytes() + body
        self.server.received.append(request := json.loads(body))
        reply = self.server.script.pop(0) if self.server.script else Raw(status=400)
        if not isinstance(reply, Raw):
            reply = Raw(reply if isinstance(reply, str) else json.dumps(reply))
        said = {"role": "assistant", "content": reply.content}
        answer = {
            "id": "1",
            "object": "chat.completion",
            "created": 0,
            "model": request["model"],
            "choices": [{"index": 0, "message": said, "finish_reason": reply.finish_reason}],
            "usage": {"prompt_tokens": reply.tokens, "total_tokens": reply.tokens},
        }
        failure = {"error": {"message": f"scripted {reply.status}"}}
        content = json.dumps(answer if reply.status == 200 else failure).encode()
        self.send_response(reply.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(content)}
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
