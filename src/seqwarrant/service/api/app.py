"""The application: the tool API, its docs and the workbench, all behind one guard."""

from collections.abc import Collection
from importlib.resources import files

from fastapi import APIRouter, Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from seqwarrant import __version__
from seqwarrant.governance.project import Project
from seqwarrant.service.api.caller import Caller
from seqwarrant.service.api.docs import add_docs
from seqwarrant.service.api.errors import Failure, handle_errors
from seqwarrant.service.api.guard import Guard
from seqwarrant.service.api.limits import Limits
from seqwarrant.service.api.runs import run_routes
from seqwarrant.service.api.submitting import submit_routes
from seqwarrant.service.api.uploads import upload_routes
from seqwarrant.service.state.tokens import TokenStore
from seqwarrant.service.tools.dispatch import Dispatcher
from seqwarrant.service.workbench import routes as workbench


def create_app(
    project: Project, dispatcher: Dispatcher, hosts: Collection[str], limits: Limits
) -> FastAPI:
    """Whoever calls it starts and stops the dispatcher. `hosts` are the names it answers to."""
    tokens = TokenStore(dispatcher.service)

    def holder(token: str) -> Caller | None:
        found = tokens.get(token)
        return Caller(found.name, found.role) if found else None

    app = FastAPI(
        title="seqwarrant",
        summary="Governed genomic analysis. For research use.",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        # A span or a logged error could quote a link's token, or a person's inputs.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.add_middleware(Guard, holder=holder, hosts=hosts, limits=limits)
    handle_errors(app)

    api = APIRouter(
        dependencies=[Depends(HTTPBearer(auto_error=False))],  # For the docs. The guard checks.
        responses={"4XX": {"model": Failure, "description": "Refused"}},
    )
    api.include_router(submit_routes(dispatcher, limits))
    api.include_router(run_routes(dispatcher.service, dispatcher.runs, limits))
    api.include_router(upload_routes(dispatcher.service, dispatcher.runs, limits))
    api.include_router(workbench.router(project.root))
    app.include_router(api)
    add_docs(app)

    static = str(files("seqwarrant.service.workbench") / "static")
    app.mount("/static", StaticFiles(directory=static))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(f"{static}/index.html")

    return app
