"""A twin as its own page, which the workbench frames."""

from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from seqwarrant.governance.project import Project
from seqwarrant.service.workbench.replies import Words
from seqwarrant.service.workbench.workers import Workers

# It has its styles inline, and links to papers. It runs no script, and is not of our origin.
_POLICY = (
    "sandbox allow-popups allow-popups-to-escape-sandbox; "
    "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"
)


def twin_page_routes(root: Path, views: Workers) -> APIRouter:
    routes = APIRouter()

    @routes.get("/twins/{sample}/page", response_class=HTMLResponse)
    async def twin_page(sample: Words) -> HTMLResponse:
        page = await views(".twin_page:rendered", root, sample)
        return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})

    return routes


def rendered(project: Project, sample: str) -> bytes:
    """In a worker. The saved page lacks the flags and changes that later runs brought."""
    from seqwarrant.views.pages import write_page
    from seqwarrant.views.twins.read import read_twin

    with TemporaryDirectory() as scratch:
        write_page(out := Path(scratch, "twin.html"), "twin.html", twin=read_twin(project, sample))
        return out.read_bytes()
