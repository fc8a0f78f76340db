"""What every request passes before a route sees it: host, token, origin, rate and size."""

import ipaddress
from collections.abc import Callable, Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seqwarrant.service.api.caller import Caller
from seqwarrant.service.api.errors import Refused, reply_to
from seqwarrant.service.api.limits import Limits, Rate, require_plain_json, require_size
from seqwarrant.service.api.sessions import Sessions

UPLOADS = "/api/uploads"  # It streams its body, and keeps its own limits.
_PAGES = ("/", "/docs")
_READING = ("GET", "HEAD")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
        "font-src 'self'; connect-src 'self'; frame-src 'self'; frame-ancestors 'self'; "
        "base-uri 'none'; form-action 'self'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(
        self,
        app: ASGIApp,
        holder: Callable[[str], Caller | None],
        hosts: Collection[str],
        limits: Limits,
    ) -> None:
        self.app, self.holder, self.limits = app, holder, limits
        self.hosts = {"localhost", *(host.lower() for host in hosts)}
        self.sessions = Sessions()
        self.reads = Rate(limits.reads_per_second, limits.burst_seconds)
        self.writes = Rate(limits.writes_per_second, limits.burst_seconds)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request, app = Request(scope, receive), self.app
        try:
            self._require_known_host(request)
            if scope["path"] in _PAGES and "token" in request.query_params:
                app = self._trade_for_cookie(request)
            else:
                token = self._token(request)
                who = request.state.caller = self._holder(token)
                request.state.is_admitted = lambda: self.holder(token) is not None
                (self.reads if request.method in _READING else self.writes).spend(who.name)
                if scope["path"] != UPLOADS:
                    receive = _replaying(await self._body(request), receive)
        except Refused as error:
            app = reply_to(error)
        except ClientDisconnect:
            return None
        return await app(scope, receive, send_guarded)

    def _require_known_host(self, request: Request) -> None:
        """A stranger's page can point its own name at this address, but not a bare address."""
        try:
            name = urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
            if name not in self.hosts:
                ipaddress.ip_address(name)
        except ValueError:
            message = "The service does not answer to this name. `serve --allow-host` adds one."
            raise Refused(421, "unknown_host", message) from None

    def _holder(self, token: str) -> Caller:
        if token and (who := self.holder(token)):
            return who
        raise Refused(
            401,
            "unauthorized",
            "Send a valid token as `Authorization: Bearer TOKEN`, or open /?token=TOKEN in a "
            "browser. `seqwarrant tokens add NAME` makes one.",
            {"WWW-Authenticate": "Bearer"},
        )

    def _trade_for_cookie(self, request: Request) -> Response:
        token = request.query_params["token"]
        self.writes.spend(self._holder(token).name)
        session = self.sessions.begin(token)
        reply = RedirectResponse(request.scope["path"], 303)
        secure = request.scope["scheme"] == "https"
        reply.set_cookie(_cookie(request), session, httponly=True, samesite="lax", secure=secure)
        return reply

    def _token(self, request: Request) -> str:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return token.strip()
        token = self.sessions.token(request.cookies.get(_cookie(request), ""))
        # SameSite is not enough: every port of a shared machine is the same site.
        origin = request.headers.get("origin", "").partition("://")[2]
        if token and request.method not in _READING and origin != request.headers["host"]:
            message = "Only the service's own pages may change anything by cookie."
            raise Refused(403, "cross_origin", message)
        return token

    async def _body(self, request: Request) -> bytes:
        most, hint = self.limits.body_bytes, f" Send large inputs to {UPLOADS}."
        require_size(int(request.headers.get("content-length", 0)), most, hint)
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            require_size(len(body), most, hint)
        if body:
            if not request.headers.get("content-type", "").lower().startswith("application/json"):
                raise Refused(415, "not_json", "Send `Content-Type: application/json`.")
            require_plain_json(bytes(body), self.limits.json_depth)
        return bytes(body)


def _cookie(request: Request) -> str:
    """Browsers share cookies between ports, so two services need two names."""
    port = request.headers["host"].rpartition(":")[2]
    return f"seqwarrant-{port}" if port.isascii() and port.isdigit() else "seqwarrant"


def _replaying(body: bytes, receive: Receive) -> Receive:
    waiting = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
