"""What stands before the workbench and before Dagster: nothing passes without a sign-in, or from another web site."""

import hashlib
import logging
import time
from collections.abc import Callable, Collection
from urllib.parse import urlencode, urlsplit

import psycopg
import uvicorn
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from thi_platform.domain.accounts import Account, PassKind, Role
from thi_platform.errors import ThiError
from thi_platform.settings import Settings
from thi_platform.web.signing_in import Doors, page
from thi_platform.workflows.accounts import holder_of

# How long an open websocket goes on after its user is removed.
SOCKET_CHECK_S = 2
_POLICY_VIOLATION = 1008
_HEADERS = {"X-Frame-Options": "SAMEORIGIN", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}
_log = logging.getLogger("thi.web")


def _is_graphql(scope: Scope) -> bool:
    return scope["path"].startswith("/graphql")


def is_own_request(scope: Scope, names: Collection[str]) -> bool:
    """A page open in the browser could otherwise act through loopback, or point a name of its own at 127.0.0.1."""
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    try:
        origin, own = urlsplit(headers.get("origin", f"//{host}")), urlsplit(f"//{host}")
    except ValueError:
        return False
    if own.hostname not in {"localhost", "127.0.0.1", "::1", *names}:
        return False
    if origin.netloc != host and origin.hostname not in names:
        return False
    # A link from elsewhere may open a page and no more. Dagster runs mutations on GET too.
    is_a_page = scope.get("method", "GET") == "GET" and not (_is_graphql(scope) or scope["path"].startswith("/api"))
    return headers.get("sec-fetch-site") in (None, "none", "same-origin") or is_a_page


class Gate:
    """`app` finds the account in `scope["user"]`, and in `scope["auth"]` the kind of its pass and its secret."""

    def __init__(self, app: ASGIApp, settings: Settings, least: Role, is_ready: Callable[[], bool]) -> None:
        self.app, self.settings, self.least = app, settings, least
        self.names = {settings.ui_host, *settings.ui_names.lower().split()} - {"0.0.0.0", "127.0.0.1"}
        # A cookie goes to every port of a host. So Dagster shares the sign-in, and another home needs another name.
        self.cookie = f"thi_{hashlib.sha256(bytes(settings.home)).hexdigest()[:8]}"
        self.doors = Doors(settings, self.cookie, is_ready)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if not scope["path"].startswith("/_next/static/"):
                    headers["Cache-Control"] = "no-store"
            await send(message)

        app = await self._admit(HTTPConnection(scope))
        if scope["type"] == "http":
            await app(scope, receive, send_guarded)
        elif app is self.app:
            await self._watch_socket(scope, receive, send)
        else:
            await WebSocketClose(_POLICY_VIOLATION)(scope, receive, send)

    async def _admit(self, request: HTTPConnection) -> ASGIApp:
        """What is to answer: the application, the sign-in's own pages, or a refusal."""
        scope = request.scope
        if not is_own_request(scope, self.names):
            return PlainTextResponse("thi answers only to its own pages, at localhost or a name in THI_UI_NAMES.", 403)
        if scope["path"] in self.doors.paths:
            return self.doors.app
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        is_script = scheme.lower() == "bearer"
        # Over plain HTTP a browser does not say whose link it followed, and a link can hold a mutation.
        if not is_script and scope.get("method") == "GET" and "query" in request.query_params and _is_graphql(scope):
            return PlainTextResponse("Send a GraphQL query by POST.", 403)
        scope["auth"] = (PassKind.TOKEN, token) if is_script else (PassKind.SESSION, request.cookies.get(self.cookie))
        try:
            scope["user"] = account = await self._account(scope)
        except (ThiError, psycopg.Error) as error:
            _log.error("%s", error)
            return PlainTextResponse("The database does not answer. Try again in a moment.", 503)
        if account and account.may(self.least):
            return self.app
        return self._refusal(request, account)

    def _refusal(self, request: HTTPConnection, account: Account | None) -> Response:
        is_reader = request.scope.get("method") == "GET" and "text/html" in request.headers.get("accept", "")
        if account:
            text = f"This needs an {self.least}'s account, and {account.name} is signed in as {account.role}."
            return page("sign-in", 403, error=text) if is_reader else PlainTextResponse(text, 403)
        if is_reader:
            back = f"{request.url.path}?{request.url.query}".rstrip("?")
            return RedirectResponse("/sign-in" + f"?{urlencode({'next': back})}" * (back != "/"), 303)
        text = "Sign in, or send a token from `thi users token` as Authorization: Bearer TOKEN."
        return PlainTextResponse(text, 401, {"WWW-Authenticate": "Bearer"})

    async def _account(self, scope: Scope) -> Account | None:
        kind, secret = scope["auth"]
        return await run_in_threadpool(holder_of, self.settings, secret, kind) if secret else None

    async def _watch_socket(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A socket outlives the check at its opening, so nothing crosses it on a check that is no longer fresh."""
        checked_at, is_open = time.monotonic(), True

        async def is_still_admitted() -> bool:
            nonlocal checked_at, is_open
            if is_open and time.monotonic() - checked_at >= SOCKET_CHECK_S:
                account = await self._account(scope)
                checked_at = time.monotonic()
                if is_open and not (account and account.may(self.least)):
                    is_open = False
                    await WebSocketClose(_POLICY_VIOLATION)(scope, receive, send)
            return is_open

        async def checked_receive() -> Message:
            message = await receive()
            if message["type"] != "websocket.receive" or await is_still_admitted():
                return message
            return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}

        async def checked_send(message: Message) -> None:
            if await is_still_admitted():
                await send(message)

        await self.app(scope, checked_receive, checked_send)


def server_for(gate: Gate, port: int) -> uvicorn.Server:
    # There is no access log, since a one-time link is an address.
    options = {"log_level": "warning", "lifespan": "off", "timeout_graceful_shutdown": 2}
    return uvicorn.Server(uvicorn.Config(gate, gate.settings.ui_host, port, **options))  # type: ignore[arg-type]
