"""Dagster's UI, closed to other web sites.

It has no login, so a page open in the operator's browser could otherwise start runs through loopback, or read the
fleet's grades by pointing a name of its own at 127.0.0.1.
"""

from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

import dagster as dg
import uvicorn
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import WorkspaceFileTarget
from dagster_webserver.app import create_app_from_workspace_process_context
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from thi_platform.hosting.control import DEFAULT_UI_PORT
from thi_platform.hosting.plots import plot_route
from thi_platform.settings import Settings


def is_own_request(scope: Scope, names: Collection[str]) -> bool:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    origin = urlsplit(headers.get("origin", f"//{host}"))
    if urlsplit(f"//{host}").hostname not in {"localhost", "127.0.0.1", "::1", *names}:
        return False
    if origin.netloc != host and origin.hostname not in names:
        return False
    # A link from elsewhere may open a page, but Dagster runs mutations on GET too.
    return headers.get("sec-fetch-site") in (None, "none", "same-origin") or not scope["path"].startswith("/graphql")


def _guarded(app: ASGIApp, names: Collection[str]) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = PlainTextResponse("thi answers only to localhost and to the names in THI_UI_NAMES.", 403)
        await (app if is_own_request(scope, names) else refusal)(scope, receive, send)

    return guard


def serve_ui(settings: Settings, instance: dg.DagsterInstance, workspace_file: str) -> None:
    names = {settings.ui_host, *settings.ui_names.lower().split()} - {"0.0.0.0", "127.0.0.1"}
    context: Any = WorkspaceProcessContext(
        instance, WorkspaceFileTarget(paths=[workspace_file]), version=dg.__version__
    )
    with context:
        app = create_app_from_workspace_process_context(context)
        app.routes.insert(0, plot_route(settings))
        uvicorn.run(
            _guarded(app, names),
            host=settings.ui_host,
            port=settings.ui_port or DEFAULT_UI_PORT,
            log_level="warning",
            lifespan="off",
            timeout_graceful_shutdown=2,
        )
