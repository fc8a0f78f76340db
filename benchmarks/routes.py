"""Every route of a real `seqwarrant serve` in a finished study, and the commands for its tokens."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

import httpx
import polars as pl
from fastapi.routing import iter_route_contexts

from benchmarks.measure import require_timed
from benchmarks.study import GENE, Study
from seqwarrant.governance.project import Project
from seqwarrant.registry.servers import cores, server_cards
from seqwarrant.service.api.app import create_app
from seqwarrant.service.api.limits import Limits
from seqwarrant.service.state.tokens import TokenStore
from seqwarrant.service.tools.dispatch import Dispatcher
from tests.builders.language_model import Scripted
from tests.builders.service import Service, serving
from tests.builders.submissions import servers_file

QUESTION = f"Show the saved variants in {GENE}"
SCRIPT = [{"goal": "show_saved"}, {"action": "query_scores"}, {"gene": GENE}]
SCRIPT += [{"action": "answer"}, {"answer": "These."}]
_MOST_RUNS, _MOST_TURNS = 200, 10


@dataclass
class _Stopwatch:
    http: httpx.Client
    places: dict[str, str] = field(default_factory=dict)  # What fills a route's blanks.
    seconds: dict[str, float] = field(default_factory=dict)

    def __call__(self, route: str, **options: object) -> httpx.Response:
        """A GET is timed at its second call, when the workers have their imports."""
        method, path = route.format(**self.places).split()
        for _ in range(2 if method == "GET" else 1):
            started = time.perf_counter()
            reply = self.http.request(method, path, **options)
            self.seconds[route] = time.perf_counter() - started
            if reply.is_error:
                raise SystemExit(f"{route} failed: {reply.text}")
        return reply


def scored_variant(study: Study) -> str:
    scored = study.lab.variants().filter(pl.col("ci-spliceai_status") == "scored")
    return "{chrom}:{pos}:{ref}>{alt}".format(**scored.row(0, named=True))


def seconds(study: Study, model: Scripted) -> dict[str, float]:
    (card,) = (card for card in server_cards(None) if card.adapter_type == "local")
    local = ["--servers", servers_file(study.lab, card.plain())]
    started = time.perf_counter()
    with serving(study.lab, *local, signed=False, env=os.environ | study.env) as service:
        service.http.get("/").raise_for_status()
        study.seconds["`serve`, until its first reply"] = time.perf_counter() - started
        study.typed.append("serve")
        tools = Project(study.lab / "service")
        study.do("approve", "--standing", "--key", study.lab.home / "ada", "--yes", cwd=tools.root)
        _tokens(study, TokenStore(tools))
        timed = _Stopwatch(service.http)
        _pages(timed)
        _api(timed, study, service)
        _workbench(timed, study, model)
    names = (route.partition("?")[0] for route in timed.seconds)
    require_timed(_routes(Project(study.lab.root), tools), names)
    return timed.seconds


def _routes(project: Project, tools: Project) -> Iterator[str]:
    app = create_app(project, Dispatcher(tools, []), [], Limits())
    for route in iter_route_contexts(app.routes):
        if route.methods:
            yield from (f"{method} {route.path}" for method in route.methods - {"HEAD"})
        else:  # A folder of files.
            yield f"GET {route.path}/{{file}}"


def _tokens(study: Study, tokens: TokenStore) -> None:
    for number in range(study.samples):
        tokens.add(f"person{number}", "viewer")
    study.time("tokens add", "grace")
    study.time("tokens list")
    study.time("tokens revoke", "grace")


def _pages(timed: _Stopwatch) -> None:
    for path in ("/", "/docs", "/docs/start.js", "/openapi.json"):
        timed(f"GET {path}")
    for folder, file in (("/static", "main.js"), ("/docs/assets", "swagger-ui-bundle.js")):
        timed.places["file"] = file
        timed(f"GET {folder}/{{file}}")


def _api(timed: _Stopwatch, study: Study, service: Service) -> None:
    """The run annotates the genome. Those that queue behind it are cancelled, to fill the store."""
    upload = service.http.post("/api/uploads", content=study.genome.read_bytes()).json()
    inputs = {"vcf": upload["upload_id"], "source": "kg"}
    run_id = service.submit("annotate", inputs, cpu=cores(), ram_gb=4)
    for _ in range(min(study.samples, _MOST_RUNS) - 1):
        service.http.post(f"/api/runs/{service.submit('annotate', inputs, ram_gb=4)}/cancel")
    service.results(run_id)

    timed("GET /api/tools")
    timed("GET /api/servers")
    with (study.lab.home / "weights.bin").open("rb") as file:
        timed.places["upload_id"] = timed("POST /api/uploads", content=file).json()["upload_id"]
    timed("GET /api/uploads")
    timed("DELETE /api/uploads/{upload_id}")
    timed("GET /api/runs", params={"limit": 1000})
    timed.places |= {"run_id": run_id, "name": "annotations.tsv"}
    for part in ("", "/results", "/files/{name}", "/logs", "/events"):
        timed(f"GET /api/runs/{{run_id}}{part}")
    body = {"tool_id": "annotate", "inputs": inputs, "resources": {"ram_gb": 4}}
    timed("POST /api/runs/validate", json=body)
    timed.places["run_id"] = timed("POST /api/runs/submit", json=body).json()["run_id"]
    timed("POST /api/runs/{run_id}/cancel")
    service.wait(timed.places["run_id"])


def _workbench(timed: _Stopwatch, study: Study, model: Scripted) -> None:
    here = "/api/workbench"
    said = {"request": QUESTION}
    for _ in range(min(study.samples, _MOST_TURNS)):
        model.script[:] = SCRIPT
        if '"reply"' not in (events := timed(f"POST {here}/chat", json=said).text):
            raise SystemExit(f"The chat failed: {events}")
        said["conversation"] = timed(f"GET {here}/conversations").json()[0]["id"]
    timed.places |= {"conversation": said["conversation"], "sample": "genome", "figure": "tracks"}
    for path in ("conversations/{conversation}", "planner", "me", "plan", "approvals", "catalogue"):
        timed(f"GET {here}/{path}")
    for path in ("jobs", "ledger", "twins", "twins/{sample}/page", "variants"):
        timed(f"GET {here}/{path}")
    timed(f"GET {here}/variants?sort=kg_AF")
    timed(f"GET {here}/variants?sample=genome")
    timed(f"GET {here}/figures")
    timed(f"GET {here}/figures/{{figure}}", params={"of": scored_variant(study)})
    ended = len(study.lab.ledger("ended"))
    timed(f"POST {here}/start", json={})
    while len(study.lab.ledger("ended")) == ended:
        time.sleep(0.5)
