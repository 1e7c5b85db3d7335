"""The workbench's routes: the page, the data behind it, the workbooks and the actions."""

import asyncio
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, Any

import itsdangerous
import msgspec
import psycopg
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from thi_platform.domain.accounts import PassKind, Role
from thi_platform.errors import ConflictError, InvalidError, NotFoundError, ThiError
from thi_platform.hosting.control import DEFAULT_WORKBENCH_PORT
from thi_platform.hosting.database import connect
from thi_platform.private_files import replacing
from thi_platform.settings import Settings
from thi_platform.store import paging
from thi_platform.store.accounts import list_accounts
from thi_platform.store.connection import Connection
from thi_platform.store.listings import LISTINGS, OF_A_UNIT
from thi_platform.store.paging import Selection
from thi_platform.store.report import grades_changed_since
from thi_platform.web.actions import DAILY_ACTIONS, Desk
from thi_platform.web.background import Once, Regrader
from thi_platform.web.documents import DOCUMENTS, read_units, to_json
from thi_platform.web.file_actions import FILE_ACTIONS
from thi_platform.web.frame import render_frame
from thi_platform.web.gate import Gate, server_for
from thi_platform.web.pending import Pending, Undone
from thi_platform.workflows.exporting import write_workbook
from thi_platform.workflows.uploading import new_upload

ACTIONS = {kind.__name__.lower(): kind for kind in (*DAILY_ACTIONS, *FILE_ACTIONS)}
# After this an action is answered as pending, and goes on.
PATIENCE_S = 2.0
_READING_S, _ACTION_BYTES, _MOST_ROWS, _CHANGES_SHOWN = 60, 1 << 20, 5_001, 100
_STATUS = {NotFoundError: 404, ConflictError: 409}
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class _Page(msgspec.Struct):
    start: int = 0
    size: int = 50


class Workbench:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.once, self.regrader = settings, Once(), Regrader(settings)
        self.pending = Pending(settings.home / "pending")
        routes = [
            Route("/", self.frame),
            Route("/api/documents/{name}", self.document),
            Route("/api/lists/{name}/rows", self.rows),
            Route("/api/lists/{name}/count", self.count),
            Route("/api/lists/{name}/choices", self.choices),
            Route("/api/lists/{name}/workbook", self.workbook),
            Route("/api/workbook", self.workbook),
            Route("/api/unit", self.unit),
            Route("/api/changed", self.changed),
            Route("/api/uploads", self.upload, methods=["PUT"], max_body_size=settings.upload_mb << 20),
            Route("/api/accounts", self.accounts),
            Route("/api/actions/{name}", self.act, methods=["POST"], max_body_size=_ACTION_BYTES),
        ]
        handlers = dict.fromkeys((ThiError, msgspec.DecodeError, psycopg.OperationalError), _explain)
        self.gate = Gate(Starlette(routes=routes, exception_handlers=handlers), settings, Role.VIEWER, lambda: True)

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        with connect(self.settings) as db, paging.one_snapshot(db, _READING_S):
            yield db

    def frame(self, request: Request) -> Response:
        user = request.user
        given = {
            "name": user.name,
            "role": user.role,
            "roles": list(Role),
            "mayAct": user.may(Role.ENGINEER),
            "csrf": _signer(request).sign("action").decode(),
            "dagsterPort": self.settings.ui_port if user.may(Role.ADMIN) else None,
            "uploadMb": self.settings.upload_mb,
        }
        return HTMLResponse(render_frame("live", LISTINGS.values(), given))

    def document(self, request: Request) -> Response:
        # Asked before the results are read, so that grades from before a run never pass for its own.
        state: dict[str, Any] = {
            "grading": self.regrader.is_busy,
            "failure": self.regrader.failure,
            "today": self.settings.today(),
        }
        state["undone"] = self.pending.undone(request.user.name)
        with self._reading() as db:
            document = _named(DOCUMENTS, request)(db, self.settings)
        return _json(document | state if request.path_params["name"] == "summary" else document)

    def rows(self, request: Request) -> Response:
        page = msgspec.convert(dict(request.query_params), _Page, strict=False)
        if not (0 <= page.start < 2**40 and 0 < page.size <= _MOST_ROWS):
            raise InvalidError(f"A page has from 1 to {_MOST_ROWS:,} rows, and starts at 0 or later.")
        with self._reading() as db:
            return _json(paging.read_page(db, _selection(request), page.start, page.size))

    def count(self, request: Request) -> Response:
        with self._reading() as db:
            return _json(paging.count_rows(db, _selection(request)))

    def choices(self, request: Request) -> Response:
        with self._reading() as db:
            return _json(paging.read_choices(db, _named(LISTINGS, request)))

    def unit(self, request: Request) -> Response:
        with self._reading() as db:
            unit_id = request.query_params.get("id", "").replace("\0", "")
            return _json(read_units(db, self.settings, [unit_id], OF_A_UNIT))

    def changed(self, request: Request) -> Response:
        after = msgspec.convert(request.query_params.get("after", 0), int, strict=False)
        with self._reading() as db:
            return _json(grades_changed_since(db, after, _CHANGES_SHOWN))

    async def upload(self, request: Request) -> Response:
        _require(request, Role.ENGINEER, changes=True)
        upload, path = await run_in_threadpool(new_upload, self.settings, request.query_params.get("name", ""))
        with replacing(path) as file:
            async for chunk in request.stream():
                file.write(chunk)
        return _json(upload)

    def accounts(self, request: Request) -> Response:
        _require(request, Role.ADMIN)
        with self._reading() as db:
            return _json(list_accounts(db))

    def workbook(self, request: Request) -> Response:
        name = request.path_params.get("name")
        with ExitStack() as unless_sent:
            file = unless_sent.enter_context(tempfile.TemporaryFile())
            write_workbook(self.settings, file, [_selection(request)] if name else [])
            unless_sent.pop_all()
        saved_as = f'attachment; filename="thi-{name or "fleet"}-{self.settings.today()}.xlsx"'
        return StreamingResponse(_chunks(file), media_type=_XLSX, headers={"Content-Disposition": saved_as})

    async def act(self, request: Request) -> Response:
        """202 means that it is still at work. The same request, with the same key, then asks after it."""
        kind = _named(ACTIONS, request)
        _require(request, kind.least, changes=True)
        body = await request.body()
        action = msgspec.json.decode(body, type=kind)
        key = request.headers.get("idempotency-key") or secrets.token_hex()
        desk = Desk(self.settings, request.user.name, self.regrader, self.pending)
        started = self.once.start((request.user.account_id, key, kind, hash(body)), partial(action.run, desk))
        await asyncio.wait([asyncio.gather(asyncio.wrap_future(started), return_exceptions=True)], timeout=PATIENCE_S)
        if started.done():
            return _json(started.result())
        if kind.records:
            about = request.query_params.get("about", kind.__name__)
            await run_in_threadpool(
                self.pending.follow, desk.who, Undone(key, about, getattr(action, "why", "")), started
            )
        return Response(status_code=202)


def _signer(request: Request) -> itsdangerous.Signer:
    """Keyed by the sign-in's secret, which another site's page cannot read."""
    return itsdangerous.Signer(request.auth[1], salt="csrf")


def _require(request: Request, least: Role, changes: bool = False) -> None:
    if not request.user.may(least):
        raise HTTPException(403, f"This needs an {least}'s account.")
    # A browser never adds a script's token by itself, so only a cookie needs the second proof.
    is_from_page = request.auth[0] == PassKind.TOKEN or _signer(request).validate(
        request.headers.get("x-csrf-token", "")
    )
    if changes and not is_from_page:
        raise HTTPException(403, "This page is from an earlier sign-in. Reload it.")


def _named(choices: dict[str, Any], request: Request) -> Any:
    if (name := request.path_params["name"]) not in choices:
        raise HTTPException(404)
    return choices[name]


def _selection(request: Request) -> Selection:
    return Selection.of(_named(LISTINGS, request), request.query_params)


def _json(content: Any) -> Response:
    return Response(to_json(content), media_type="application/json")


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, 1 << 20), b"")


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, psycopg.errors.QueryCanceled):
        return PlainTextResponse("That took the database too long. Narrow the list, or try again.", 503)
    if isinstance(error, psycopg.OperationalError):
        return PlainTextResponse("The database does not answer. Try again in a moment.", 503)
    return PlainTextResponse(str(error), _STATUS.get(type(error), 400))


def serve_workbench(settings: Settings) -> None:
    server_for(Workbench(settings).gate, settings.workbench_port or DEFAULT_WORKBENCH_PORT).run()
