"""The few pages that need no sign-in. None shows anything of the fleet."""

import re
from collections.abc import Awaitable, Callable
from typing import Any

import limits
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from thi_platform.errors import NotFoundError, ThiError
from thi_platform.settings import Settings
from thi_platform.web.templates import render
from thi_platform.workflows import accounts

# Behind a proxy, or on one machine, everyone has the same address, so its limit is the looser.
GUESSES_AT_A_NAME, GUESSES_FROM_AN_ADDRESS = limits.parse("5 per 10 minutes"), limits.parse("60 per 10 minutes")
_FORM_BYTES = 8_192
Form = dict[str, str]


def page(form: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(render("door.html", form=form, shortest=accounts.SHORTEST_PASSWORD, **values), status)


class Doors:
    def __init__(self, settings: Settings, cookie: str, is_ready: Callable[[], bool]) -> None:
        self.settings, self.cookie = settings, cookie
        self.guesses = limits.strategies.MovingWindowRateLimiter(limits.storage.MemoryStorage())
        routes = [
            Route("/sign-in", _with_form(self.sign_in), methods=["GET", "POST"]),
            Route("/welcome", _with_form(self.welcome), methods=["GET", "POST"]),
            Route("/sign-out", self.sign_out, methods=["POST"]),
            Route("/ready", lambda _: PlainTextResponse("ready") if is_ready() else PlainTextResponse("starting", 503)),
        ]
        self.paths = {route.path for route in routes}
        self.app = Starlette(routes=routes, max_body_size=_FORM_BYTES)

    def sign_in(self, request: Request, form: Form) -> Response:
        if request.method != "POST":
            return page("sign-in")
        name, address = form.get("name", ""), request.client.host if request.client else ""
        at_name, from_address = (GUESSES_AT_A_NAME, accounts.name_key(name)), (GUESSES_FROM_AN_ADDRESS, address)
        # A guess is counted before it is tried, or many sent at once would all be tried.
        if not (self.guesses.test(*from_address) and self.guesses.hit(*at_name)):
            return page("sign-in", 429, name=name, error="There have been too many attempts. Wait ten minutes.")
        try:
            secret = accounts.sign_in(self.settings, name, form.get("password", ""))
        except ThiError as error:
            self.guesses.hit(*from_address)
            return page("sign-in", 401, name=name, error=str(error))
        self.guesses.clear(*at_name)
        return self._signed_in(request, secret)

    def welcome(self, request: Request, form: Form) -> Response:
        """Opening a link does not spend it, since mail programs open links."""
        link, name, password = request.query_params.get("link", ""), form.get("name", ""), form.get("password", "")
        try:
            kind, account = accounts.read_link(self.settings, link)
        except NotFoundError as error:
            return page("sign-in", 404, error=str(error))
        name = account.name if account else name
        if request.method != "POST":
            return page(kind, name=name)
        if password != form.get("again", ""):
            return page(kind, 400, name=name, error="The two passwords differ.")
        try:
            return self._signed_in(request, accounts.follow_link(self.settings, link, name, password))
        except ThiError as error:
            return page(kind, 400, name=name, error=str(error))

    def sign_out(self, request: Request) -> Response:
        accounts.sign_out(self.settings, request.cookies.get(self.cookie, ""))
        response = RedirectResponse("/sign-in", 303)
        response.delete_cookie(self.cookie)
        return response

    def _signed_in(self, request: Request, secret: str) -> Response:
        onward = request.query_params.get("next", "")
        response = RedirectResponse(onward if re.fullmatch(r"/\w[\w/.?&=%-]*", onward) else "/", 303)
        # Behind a proxy, only the browser knows that it speaks HTTPS.
        is_secure = request.headers.get("origin", request.url.scheme).startswith("https")
        lasts = self.settings.sign_in_hours * 3600
        response.set_cookie(self.cookie, secret, lasts, secure=is_secure, httponly=True, samesite="lax")
        return response


def _with_form(handler: Callable[[Request, Form], Response]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        async with request.form(max_files=0) as form:
            return await run_in_threadpool(handler, request, {name: str(text) for name, text in form.items()})

    return endpoint
