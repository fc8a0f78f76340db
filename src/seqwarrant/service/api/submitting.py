"""What the service offers, and asking it for a run."""

from typing import Annotated, Any

from fastapi import APIRouter, Header
from pydantic import BaseModel, ConfigDict

from seqwarrant.governance.plans.tools.offer import Offer
from seqwarrant.service.api.caller import Anyone, Submitter
from seqwarrant.service.api.errors import Error, Refused, failure, listed
from seqwarrant.service.api.limits import Limits
from seqwarrant.service.state.runs import KeyReused
from seqwarrant.service.state.uploads import UploadStore
from seqwarrant.service.tools import child_runs
from seqwarrant.service.tools.dispatch import Dispatcher
from seqwarrant.service.tools.placement import Placement, place
from seqwarrant.service.tools.project import offer
from seqwarrant.spec.servers import ServerCard
from seqwarrant.spec.tools import Resources, ToolCard, ToolRun

Key = Annotated[str | None, Header(max_length=255, description="A repeat gives the same run.")]


class RunRequest(ToolRun):
    model_config = ConfigDict(defer_build=False)  # FastAPI warns of a body that is built late.


class Tool(BaseModel):
    tool_id: str
    display_name: str
    description: str
    inputs_schema: dict[str, Any]
    outputs_schema: dict[str, Any]
    outputs: list[str]
    requirements: list[str]
    resources: Resources
    max_resources: Resources


class Tools(BaseModel):
    tools: list[Tool]


class Servers(BaseModel):
    servers: list[ServerCard]


class Verdict(BaseModel):
    ok: bool
    errors: list[Error]
    warnings: list[Error]
    server_id: str | None


class Accepted(BaseModel):
    run_id: str


def submit_routes(dispatcher: Dispatcher, limits: Limits) -> APIRouter:
    router = APIRouter(prefix="/api")
    service, runs, uploaded = dispatcher.service, dispatcher.runs, UploadStore(dispatcher.service)

    def judge(run: ToolRun, name: str) -> Placement:
        uploads = uploaded.of(name)
        if problems := child_runs.problems(service, run, uploads):
            return Placement(None, problems)
        return place(run, offer(service).cards[run.tool_id], dispatcher.servers, service, uploads)

    @router.get("/tools", tags=["offers"])
    def tools() -> Tools:
        """Those in the service's plan. An input that is chosen by name has its names as `enum`."""
        offered = offer(service)
        return Tools(tools=[_described(card, offered) for card in offered.cards.values()])

    @router.get("/servers", tags=["offers"])
    async def servers() -> Servers:
        """In order of preference."""
        return Servers(servers=list(dispatcher.servers))

    @router.post("/runs/validate", tags=["runs"])
    def validate(run: RunRequest, who: Anyone) -> Verdict:
        """What `submit` would say, and the server that would run it. Nothing starts."""
        placed, warnings = judge(run, who.name), []
        if placed.server and placed.server.adapter_type == "http":
            warnings.append(("leaves_site", f"The inputs would go to {placed.server.url}."))
        if who.role != "submitter":
            warnings.append(("forbidden", "Only a submitter's token may submit it."))
        return Verdict(
            ok=placed.server is not None,
            errors=listed([(problem.code, problem.message) for problem in placed.problems]),
            warnings=listed(warnings),
            server_id=placed.server.server_id if placed.server else None,
        )

    @router.post("/runs/submit", tags=["runs"], response_model=Accepted)
    def submit(run: RunRequest, who: Submitter, idempotency_key: Key = None) -> Any:
        key = idempotency_key or None
        try:
            # A repeat is answered even where the warrant has lapsed since.
            if before := runs.repeated(who.name, key, run):
                return Accepted(run_id=before.run_id)
            if runs.count_unfinished(who.name) >= limits.unfinished_runs:
                message = f"You may have {limits.unfinished_runs:,} unfinished runs. Wait for some."
                raise Refused(429, "too_many_runs", message, {"Retry-After": "10"})
            placed = judge(run, who.name)
            if not placed.server:
                return failure(422, [(p.code, p.message) for p in placed.problems])
            uploads = uploaded.of(who.name)
            return Accepted(run_id=dispatcher.submit(who.name, run, placed.server, uploads, key))
        except KeyReused as error:
            raise Refused(409, "idempotency_conflict", str(error)) from None

    return router


def _described(card: ToolCard, offered: Offer) -> Tool:
    choices = {name: list(offered.fixed[name]) for name in card.named("fixed")}
    choices |= {name: list(offered.plan.models) for name in card.named("model")}
    named = {name: card.properties[name] | {"enum": among} for name, among in choices.items()}
    schema = card.inputs_schema | {"properties": card.properties | named}
    return Tool.model_validate(dict(card) | {"inputs_schema": schema})
