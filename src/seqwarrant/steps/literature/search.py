"""Papers and studies for each topic. A search that fails is recorded, and fails nothing else."""

import time
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

from seqwarrant.spec.literature import Literature, Names, Record, Searches, Topic
from seqwarrant.steps.literature.asking import Outage, Unavailable, ask, connect
from seqwarrant.steps.literature.services import CLINICAL_TRIALS, EUROPE_PMC, Service
from seqwarrant.steps.literature.topics import topics
from seqwarrant.storage.atomic import write_bytes

_PAGE_SIZE, _MAX_PAGES = 100, 20


def literature(
    *, variants: Path, samples: list[str], pgx: list[Path], searches: Searches, out: Path
) -> None:
    wanted, withheld = topics(variants, samples, pgx, searches)
    found = Literature(topics=tuple(search(wanted, searches)), withheld=withheld)
    write_bytes(out, found.model_dump_json(indent=1).encode())
    print(f"Topics: {len(found.topics):,}. Searches unavailable: {found.unavailable:,}.")


def search(wanted: Sequence[Topic], searches: Searches) -> Iterator[Topic]:
    papers = _each(EUROPE_PMC, searches.europepmc, searches.papers, wanted, searches.patience)
    studies = _each(
        CLINICAL_TRIALS, searches.clinicaltrials, searches.studies, wanted, searches.patience
    )
    for topic, its_papers, its_studies in zip(wanted, papers, studies, strict=True):
        yield Topic.model_validate(dict(topic) | {"papers": its_papers, "studies": its_studies})


def _each(
    service: Service[Record], address: str, most: int, wanted: Sequence[Names], patience: float
) -> Iterator[dict[str, Any] | None]:
    """After one outage the service is left alone, so a run waits once and not for each topic."""
    if not most:
        yield from repeat(None, len(wanted))
        return
    down: Outage | None = None
    with connect(address) as client:
        for query in map(service.query, wanted):
            try:
                if down:
                    raise Unavailable(f"not asked, since an earlier search ended with: {down}")
                get = partial(ask, client, address, deadline=time.monotonic() + patience)
                outcome = {"status": "retrieved"} | _paged(service, get, query, most)
            except Unavailable as error:
                down = error if isinstance(error, Outage) else down
                outcome = {"status": "unavailable", "reason": str(error)}
            now = datetime.now(UTC).replace(microsecond=0)
            yield {
                "service": service.name,
                "address": address,
                "query": query,
                "time": now,
            } | outcome


def _paged(
    service: Service[Record], get: Callable[[dict[str, str]], Any], query: str, most: int
) -> dict[str, Any]:
    records: dict[str, Record] = {}
    tokens: list[str | None] = [None]
    hits = None
    for _ in range(_MAX_PAGES):
        reply = get(
            service.parameters(query, tokens[-1]) | {"pageSize": str(min(most, _PAGE_SIZE))}
        )
        try:
            page = service.page(reply)
            hits = int(page.hits) if hits is None and page.hits is not None else hits
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Unavailable("the reply had an unknown form") from None
        records |= {record.url: record for record in page.records}
        if len(records) >= most or not page.following or str(page.following) in tokens:
            return {"hits": hits, "records": list(records.values())[:most]}
        tokens.append(str(page.following))
    raise Unavailable("the pages did not end")
