"""Europe PMC and ClinicalTrials.gov on this machine, so that no test reaches the real ones.

with serving() as services:
    lab.policy(network=True)
    lab.plan(literature=services.section())
"""

import json
import re
import threading
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

HITS = 7


class Reply(NamedTuple):
    body: object  # Bytes as they are, and anything else as JSON.
    status: int = 200
    headers: tuple = ()
    drip: float = 0  # Seconds between bytes.


def paper(number, title, **more):
    return {"source": "MED", "id": str(number), "pmid": str(number), "title": title} | more


def study(number, title):
    return {
        "protocolSection": {
            "identificationModule": {"nctId": f"NCT{number:08}", "briefTitle": title},
            "statusModule": {"overallStatus": "RECRUITING"},
        }
    }


def papers(rows, **more):
    return {"hitCount": len(rows), "resultList": {"result": rows}} | more


def _made_up(service, asked):
    """Titled "Paper 1 on CYP2C19 and clopidogrel" or "Study 1 of ...", after what was asked."""
    query = asked["query" if service == "papers" else "query.term"]
    names = " and ".join(dict.fromkeys(re.findall(r'"([^"]+)"', query.split(" AND NOT ")[0])))
    first, count = zlib.crc32(names.encode()) % 10**6 * 10, min(HITS, int(asked["pageSize"]))
    if service == "studies":
        rows = [study(first + n, f"Study {n + 1} of {names}") for n in range(count)]
        return {"studies": rows, "totalCount": HITS}
    more = {"authorString": "Doe J, Roe R.", "journalTitle": "J Test", "pubYear": "2024"}
    rows = [paper(first + n, f"Paper {n + 1} on <i>{names}</i>", **more) for n in range(count)]
    return papers(rows, hitCount=HITS)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, server = urlsplit(self.path), self.server
        service, asked = address.path.strip("/"), dict(parse_qsl(address.query))
        server.asked.setdefault(service, []).append(asked)
        server.heard += f"{self.path}\n{self.headers}"
        if server.down:
            reply = Reply(b"Down for maintenance", 503)
        else:
            script = server.scripts[service]
            reply = script.pop(0) if script else _made_up(service, asked)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in (("Content-Length", len(body)), *reply.headers):
            self.send_header(name, str(value))
        self.end_headers()
        with suppress(ConnectionError):
            for piece in [bytes([byte]) for byte in body] if reply.drip else [body]:
                self.wfile.write(piece)
                threading.Event().wait(reply.drip)

    def log_message(self, *_):
        pass


class Services(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.down = False
        self.scripts = {"papers": [], "studies": []}  # Replies to give first, such as recordings.
        self.asked = {"papers": [], "studies": []}  # Each request's parameters.
        self.heard = ""  # Every request line and header.

    def section(self, **changes):
        """The plan's `literature`."""
        root = f"http://127.0.0.1:{self.server_port}"
        return {"europepmc": f"{root}/papers", "clinicaltrials": f"{root}/studies"} | changes


@contextmanager
def serving():
    with Services() as services:
        threading.Thread(target=services.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield services
        finally:
            services.shutdown()
