import getpass
import socket
from pathlib import Path
from typing import Annotated

from typer import Option

from seqwarrant.spec.errors import UserError

_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 8080,
    tools: Annotated[Path | None, Option(metavar="FILE", help="A site's tool cards.")] = None,
    servers: Annotated[Path | None, Option(metavar="FILE", help="A site's server cards.")] = None,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another name that people reach it by.")
    ] = None,
    max_upload_gb: Annotated[float, Option(min=0, max=10**6, help="The largest upload.")] = 20,
    quota_gb: Annotated[float, Option(min=0, max=10**6, help="One person's uploads.")] = 100,
) -> None:
    """Serve the tool API and the workbench. Every request needs a token."""
    try:
        import uvicorn

        from seqwarrant.service.api.app import create_app
    except ModuleNotFoundError as error:
        raise UserError(
            f"{error.name} is missing. In seqwarrant's clone: pip install '.[service]'."
        ) from None
    from seqwarrant.governance.project import Project
    from seqwarrant.registry.servers import server_cards
    from seqwarrant.service.api.limits import Limits
    from seqwarrant.service.state.tokens import TokenStore
    from seqwarrant.service.tools.dispatch import Dispatcher
    from seqwarrant.service.tools.project import service_project

    project, cards = Project(Path.cwd()), server_cards(servers)
    service = service_project(project, tools and tools.absolute())
    dispatcher, tokens = Dispatcher(service, cards), TokenStore(service)
    limits = Limits(upload_bytes=int(max_upload_gb * 1e9), quota_bytes=int(quota_gb * 1e9))
    with _listen(host, port) as listener:
        dispatcher.start()
        try:
            app = create_app(project, dispatcher, [host, *(allow_host or [])], limits)
            name = _EVERY_ADDRESS.get(host, host)
            url = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
            if tokens.all():
                entry = "Open it with /?token=TOKEN. `seqwarrant tokens add NAME` makes one."
            else:
                entry = f"Open {url}/?token={tokens.add(getpass.getuser(), 'submitter')}"
            print(f"Serving at {url}\n{entry}", flush=True)
            config = uvicorn.Config(
                app,
                access_log=False,  # A link holds a token.
                log_level="warning",
                server_header=False,
                timeout_graceful_shutdown=5,
                timeout_keep_alive=75,
                ws="none",
            )
            uvicorn.Server(config).run([listener])
        finally:
            dispatcher.stop()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Change --host or --port."
        ) from None
    # Connections inherit it. Without it, each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
