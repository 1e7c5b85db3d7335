"""Dagster's UI. It has no login of its own and can start runs that read files, so only admins reach it."""

from typing import Any

import dagster as dg
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import WorkspaceFileTarget
from dagster_webserver.app import create_app_from_workspace_process_context

from thi_platform.domain.accounts import Role
from thi_platform.hosting.control import DEFAULT_UI_PORT
from thi_platform.hosting.instance import LOCATION
from thi_platform.hosting.plots import plot_route
from thi_platform.settings import Settings
from thi_platform.web.gate import Gate, server_for


def serve_ui(settings: Settings, instance: dg.DagsterInstance, workspace_file: str) -> None:
    context: Any = WorkspaceProcessContext(
        instance, WorkspaceFileTarget(paths=[workspace_file]), version=dg.__version__
    )

    def has_loaded_the_jobs() -> bool:
        return context.create_request_context().has_code_location(LOCATION)

    with context:
        app = create_app_from_workspace_process_context(context)
        app.routes.insert(0, plot_route(settings))
        server_for(Gate(app, settings, Role.ADMIN, has_loaded_the_jobs), settings.ui_port or DEFAULT_UI_PORT).run()
