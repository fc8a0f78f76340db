"""The workbench's routes. None signs, and viewing never computes a result.

A submitter may do all of it. A viewer sees all but the chat, and starts nothing. An auditor sees
the approvals, the ledger, and the models and resources: no genotype, and nothing that may quote
one, such as the plan's problems or a job's log.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Response
from fastapi.responses import HTMLResponse

from seqwarrant.governance.project import AUDIT, PLAN, Project
from seqwarrant.service.api.caller import Anyone, Submitter, caller
from seqwarrant.service.api.errors import Failure, Refused
from seqwarrant.service.tools.project import SERVICE
from seqwarrant.service.workbench import schemas
from seqwarrant.service.workbench.chat import chat_routes
from seqwarrant.service.workbench.schemas import Words
from seqwarrant.service.workbench.workers import Workers
from seqwarrant.storage import digests
from seqwarrant.views.record.status import Status

_AUDITED = ["approvals", "models", "ledger"]
_VIEWED = ["plan", "jobs", "variants", "figures", "twins", *_AUDITED]
_SCREENS = {"submitter": ["chat", *_VIEWED], "viewer": _VIEWED, "auditor": _AUDITED}
_KEPT = 20  # Seconds until a changed input, or an expiry, shows among the approvals.
_SVG = "image/svg+xml"
# A twin has its styles inline, and links to papers. It runs no script, and is not of our origin.
_TWIN_POLICY = (
    "sandbox allow-popups allow-popups-to-escape-sandbox; "
    "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"
)


async def _sees_data(who: Anyone) -> None:
    if who.role not in ("submitter", "viewer"):
        raise Refused(403, "forbidden", "An auditor sees the approvals and the ledger, not data.")


def _stamp(root: Path) -> list[object]:
    """It differs once the plan is edited or anything is signed."""
    stamp: list[object] = [time.monotonic() // _KEPT]
    for path in [*sorted((root / PLAN).parent.glob("*")), root / AUDIT / "ledger.jsonl"]:
        with suppress(OSError):
            stamp.append((path, digests.stamp(path)))
    return stamp


def router(root: Path) -> APIRouter:
    """For the project in this folder, under /api/workbench/."""
    root = root.absolute()
    views, speaker = Workers(2), Workers(1)  # A project has one plan, so turns wait in line.
    known: dict[str, tuple[list[object], asyncio.Task[schemas.Approval]]] = {}

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        views.close()
        speaker.close()

    routes = APIRouter(
        prefix="/api/workbench",
        tags=["workbench"],
        dependencies=[Depends(caller)],
        responses={status: {"model": Failure} for status in (403, 404, 409, 422)},
        lifespan=lifespan,
    )

    @routes.get("/me")
    async def me(who: Anyone) -> schemas.Me:
        screens = _SCREENS[who.role]
        return schemas.Me(
            **vars(who), project=root.name, screens=screens, may_start="chat" in screens
        )

    @routes.get("/approvals")
    async def approvals() -> list[schemas.Approval]:
        """The plan's and the service's, with the command to sign with. It is cheap to poll."""
        folders = {"plan": root, "service": root / SERVICE}
        if not (folders["service"] / PLAN).exists():
            del folders["service"]
        for of, folder in folders.items():
            stamp = _stamp(folder)
            if of not in known or (known[of][1].done() and known[of][0] != stamp):
                known[of] = stamp, asyncio.create_task(views(".plan:waiting", folder, of))
        return [await asyncio.shield(known[of][1]) for of in folders]

    @routes.post("/start", status_code=202, response_model=schemas.Start)
    async def start(_: Submitter, wanted: schemas.Start) -> Any:
        """Start the plan, if a person's warrant covers it as it stands now."""
        await views("seqwarrant.runner.projects.launcher:start_under", root, wanted.profile)
        return wanted

    @routes.get("/catalogue", response_model=schemas.Catalogue)
    async def catalogue() -> Any:
        """Models and resources."""
        return await views(".catalogue:catalogue", root)

    @routes.get("/ledger", response_model=schemas.LedgerView)
    async def ledger(last: Annotated[int, Query(ge=1, le=5000)] = 200, jobs: bool = False) -> Any:
        """Its last lines. Each call checks the chain, the signatures and every result again."""
        return await views(".ledger:ledger", root, last, jobs)

    routes.include_router(_data_routes(root, views))
    routes.include_router(chat_routes(Project(root), views, speaker))
    return routes


def _data_routes(root: Path, views: Workers) -> APIRouter:
    routes = APIRouter(dependencies=[Depends(_sees_data)])

    @routes.get("/plan", response_model=schemas.PlanView)
    async def plan() -> Any:
        """The plan in words, with its changes and cost, or else its problems."""
        return await views(".plan:plan", root)

    @routes.get("/jobs", response_model=Status)
    async def jobs() -> Any:
        """The warrant, the last run, and each sample's jobs."""
        return await views("seqwarrant.views.record.status:status", root)

    @routes.get("/variants", response_model=schemas.Variants)
    async def variants(paging: Annotated[schemas.Paging, Query()]) -> Any:
        """One page of the saved table, with each column's evidence layer."""
        return await views(".results:variants", root, paging)

    @routes.get("/figures", response_model=list[schemas.FigureChoice])
    async def figures() -> Any:
        """Those that the results hold, besides each variant's tracks."""
        return await views(".results:figures", root)

    @routes.get(
        "/figures/{figure}", response_class=Response, responses={200: {"content": {_SVG: {}}}}
    )
    async def draw(
        figure: schemas.Figure, model: Words | None = None, of: Words | None = None
    ) -> Response:
        """`of` is a variant such as chr20:1000:A>G, a saturated region's name, or a locus."""
        choice = schemas.FigureChoice(figure=figure, model=model, of=of)
        return Response(await views(".results:figure", root, choice), media_type=_SVG)

    @routes.get("/twins", response_model=list[str])
    async def twins() -> Any:
        """The samples that have one."""
        return await views(".results:twins", root)

    @routes.get("/twins/{sample}/page", response_class=HTMLResponse)
    async def twin_page(sample: Words) -> HTMLResponse:
        """A page of its own, which the workbench frames."""
        page = await views(".results:twin_page", root, sample)
        return HTMLResponse(page, headers={"Content-Security-Policy": _TWIN_POLICY})

    return routes
