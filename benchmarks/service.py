"""The service: a small BLAST run from end to end, and 50 clients at once."""

import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.measure import Row
from tests.builders.project import Lab
from tests.builders.service import ENDED, Service, serving
from tests.builders.submissions import search, tools_file

CLIENTS, ALONE = 50, 5
POLL = 0.5  # Seconds between one client's status calls.


def _row(measure: str, value: str, target: str = "") -> Row:
    return Row("service", {"Measure": measure, "Result": value, "Target": target})


def _alone(service: Service) -> float:
    inputs, best = search(service.lab)
    time.sleep(2)  # So that it meets an idle service.
    started = time.perf_counter()
    hits = service.results(service.submit("blastn", inputs, cpu=2, ram_gb=2))["hits"]
    if not best.items() <= hits[0].items():
        sys.exit(f"The best hit is {hits[0]}, and not {best}.")
    return time.perf_counter() - started


def _crowd(service: Service) -> tuple[list[float], int]:
    """Each status call's seconds, and how many clients got the right hit."""
    inputs, best = search(service.lab)
    body = {"tool_id": "blastn", "inputs": inputs, "resources": {"cpu": 1, "ram_gb": 1}}
    people = [service.person(f"client{number}") for number in range(CLIENTS)]
    calls = []

    def client(number: int) -> bool:
        http, state = people[number], "QUEUED"
        run_id = http.post("/api/runs/submit", json=body).raise_for_status().json()["run_id"]
        while state not in ENDED:
            started = time.perf_counter()
            state = http.get(f"/api/runs/{run_id}").raise_for_status().json()["state"]
            calls.append(time.perf_counter() - started)
            time.sleep(POLL)
        reply = http.get(f"/api/runs/{run_id}/results")
        return reply.is_success and best.items() <= reply.json()["results"]["hits"][0].items()

    with ThreadPoolExecutor(CLIENTS) as pool:
        return calls, sum(pool.map(client, range(CLIENTS)))


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    lab = Lab.new(scratch)
    with serving(lab, "--tools", tools_file(lab)) as service:
        yield _row("The first BLAST run, which builds the database", f"{_alone(service):.1f} s")
        slowest = max(_alone(service) for _ in range(ALONE))
        yield _row(f"A BLAST run, the slowest of {ALONE}", f"{slowest:.1f} s", "5 s")
        started = time.perf_counter()
        calls, right = _crowd(service)
        wall = time.perf_counter() - started
    yield _row(f"Runs lost or wrong, of {CLIENTS} at once", str(CLIENTS - right), "0")
    yield _row("Until the last of them ends", f"{wall:.0f} s")
    p95 = statistics.quantiles(calls, n=20)[-1] * 1000
    yield _row(f"95th percentile of {len(calls):,} status calls", f"{p95:.1f} ms", "50 ms")
