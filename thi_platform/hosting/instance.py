"""The one Dagster instance that `thi run`, the daemon and the UI share."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import dagster as dg
import psycopg
import sqlalchemy as sa
import yaml
from dagster._core.instance.ref import InstanceRef
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin
from dagster_postgres.utils import DagsterPostgresException

from thi_platform.errors import ThiError
from thi_platform.hosting.dagster_database import dagster_address, setting_up
from thi_platform.hosting.database import connect
from thi_platform.hosting.failures import in_plain_words
from thi_platform.private_files import private_folder, write_private
from thi_platform.resources import DAGSTER_HOME
from thi_platform.settings import Settings, load_settings
from thi_platform.store.connection import SESSION, exclusive

LOCATION = "thi"
RUN_TAGS = {".dagster/repository": f"__repository__@{LOCATION}"}
"""Lists a run that was started outside the UI on its job's page."""

DATABASE_LOST = (sa.exc.OperationalError, DagsterPostgresException)

_FAILURES = {
    dg.DagsterEventType.STEP_FAILURE,
    dg.DagsterEventType.RESOURCE_INIT_FAILURE,
    dg.DagsterEventType.RUN_FAILURE,
}
_ENDINGS = {dg.DagsterEventType.RUN_SUCCESS, dg.DagsterEventType.RUN_FAILURE, dg.DagsterEventType.RUN_CANCELED}


def run_lock(dagster_run_id: str) -> str:
    return f"run {dagster_run_id}"


def job_title(run: dg.DagsterRun) -> str:
    """Dagster has only an internal name for the job that makes the assets which someone picked in the UI."""
    return "chosen assets" if run.job_name.startswith("__") else run.job_name


class WatchedInstance(dg.DagsterInstance):
    """Holds an advisory lock in the process that executes a run, since Dagster cannot tell when that process dies."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._run_locks: dict[str, ExitStack] = {}

    @classmethod
    def config_schema(cls) -> dict[str, Any]:
        return {}

    @staticmethod
    def config_defaults(base_dir: str) -> Mapping[str, Any]:
        return InstanceRef.config_defaults(base_dir)

    def create_run_for_job(self, job_def: dg.JobDefinition, *args: Any, **kwargs: Any) -> dg.DagsterRun:
        """The UI's first page, the timeline, leaves out a run that names no code location, as `thi run`'s would."""
        if RUN_TAGS.items() <= (kwargs.get("tags") or {}).items():
            repository = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(LOCATION), "__repository__")
            kwargs["remote_job_origin"] = RemoteJobOrigin(repository, job_def.name)
        return super().create_run_for_job(job_def, *args, **kwargs)

    def handle_new_event(self, event: dg.EventLogEntry, *args: Any, **kwargs: Any) -> None:
        if event.dagster_event_type == dg.DagsterEventType.RUN_START:
            held = self._run_locks.setdefault(event.run_id, ExitStack())
            held.enter_context(exclusive(held.enter_context(connect(load_settings())), run_lock(event.run_id)))
        if event.dagster_event and event.dagster_event_type in _FAILURES:
            plain = in_plain_words(event.dagster_event)
            event = event._replace(dagster_event=plain, user_message=plain.message or "")
        try:
            super().handle_new_event(event, *args, **kwargs)
        except DATABASE_LOST as error:
            # Dagster would print any other exception in full, and again for each event that reports it.
            raise dg.DagsterExecutionInterruptedError from error
        if event.dagster_event_type in _ENDINGS:
            self._release(event.run_id)

    def dispose(self) -> None:
        for run_id in list(self._run_locks):
            self._release(run_id)
        super().dispose()

    def _release(self, run_id: str) -> None:
        with suppress(psycopg.OperationalError):
            self._run_locks.pop(run_id, ExitStack()).close()


@sa.event.listens_for(sa.Pool, "connect")
def _begin_session(connection: Any, record: object) -> None:
    """Dagster makes its own engines, and takes no settings for them."""
    if type(connection).__module__.startswith("psycopg2"):
        with connection, connection.cursor() as cursor:
            cursor.execute(SESSION)


def _configuration(settings: Settings) -> str:
    own = settings.home / "dagster.yaml"
    try:
        changes = dict(yaml.safe_load(own.read_bytes()) or {}) if own.exists() else {}
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise ThiError(f"{own} is not a YAML mapping: {error}") from None
    return yaml.safe_dump(yaml.safe_load((DAGSTER_HOME / "dagster.yaml").read_bytes()) | changes)


@contextmanager
def open_instance(settings: Settings) -> Iterator[dg.DagsterInstance]:
    """Creates or upgrades Dagster's tables if need be. Meanwhile the environment leads child processes to it."""
    address = dagster_address(settings)
    folder = private_folder(settings.home / "dagster")
    write_private(folder / "dagster.yaml", _configuration(settings))
    # Dagster's storage works only with psycopg2. It shows its configuration in the UI and passes it on command
    # lines, so the URL with its password travels in the environment.
    url = sa.URL.create("postgresql+psycopg2", query=address).render_as_string(hide_password=False)
    variables = {"DAGSTER_HOME": str(folder), "DAGSTER_POSTGRES_URL": url}
    with ExitStack() as stack:
        for name, value in variables.items():
            if name in os.environ:
                stack.callback(os.environ.__setitem__, name, os.environ[name])
            else:
                stack.callback(os.environ.pop, name, None)
            os.environ[name] = value
        with setting_up(address, dg.__version__) as outdated:
            instance = stack.enter_context(dg.DagsterInstance.from_config(str(folder)))
            if outdated:
                instance.upgrade()
        # Otherwise each event logs in anew, which takes longer than a small fleet's scoring.
        instance.optimize_for_webserver(statement_timeout=0, pool_recycle=3600, max_overflow=20)
        yield instance
