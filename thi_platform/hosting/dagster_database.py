"""The second database, in which Dagster keeps its own state."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any

import psycopg
from psycopg import sql

from thi_platform.errors import ThiError
from thi_platform.hosting.database import connect, lasting_address, open_session, parse_url
from thi_platform.settings import Settings
from thi_platform.store.connection import Address, Connection, exclusive

_UNFINISHED = "unfinished"
_LONGEST_NAME = 63


def dagster_address(settings: Settings) -> Address:
    """By default the application's database's name with `_dagster` added, which is created if it is missing."""
    if settings.dagster_database_url:
        return parse_url(settings.dagster_database_url, "THI_DAGSTER_DATABASE_URL")
    with connect(settings) as db, exclusive(db, "dagster database"):
        name = db.info.dbname.encode()[: _LONGEST_NAME - len("_dagster")].decode(errors="ignore") + "_dagster"
        if not db.execute("SELECT FROM pg_database WHERE datname = %s", [name]).rowcount:
            try:
                create = "CREATE DATABASE {} ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0"
                db.execute(sql.SQL(create).format(sql.Identifier(name)))
            except psycopg.errors.InsufficientPrivilege:
                raise ThiError(
                    f"Dagster needs a database of its own, and the role {db.info.user} may not create one. Have an "
                    f'administrator run CREATE DATABASE "{name}" OWNER "{db.info.user}", or set '
                    "THI_DAGSTER_DATABASE_URL."
                ) from None
            db.execute(sql.SQL("REVOKE ALL ON DATABASE {} FROM PUBLIC").format(sql.Identifier(name)))
        return lasting_address(db, settings) | {"dbname": name}


@contextmanager
def setting_up(address: Address, version: str) -> Iterator[bool]:
    """Guards Dagster while it creates its tables, and yields whether they are another version's and need upgrading.

    Dagster creates them one by one outside a transaction, and never returns to a set that was left half made.
    """
    try:
        db = open_session(address)
    except psycopg.OperationalError as error:
        raise ThiError(f"Cannot connect to Dagster's database: {error}") from None
    with db, exclusive(db, "dagster tables"):
        _make_room(db)
        (stored,) = db.execute("SELECT version FROM thi_setup.dagster").fetchone() or (None,)
        tables = [row[0] for row in db.execute("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")]
        if not tables:
            _record(db, stored := _UNFINISHED)
        elif stored == _UNFINISHED:
            db.execute(sql.SQL("DROP TABLE {} CASCADE").format(sql.SQL(", ").join(map(sql.Identifier, tables))))
        yield stored not in (version, _UNFINISHED)
        if stored != version:
            _record(db, version)


def _make_room(db: Connection) -> None:
    """Dagster creates its tables in the first schema of the search path. Before PostgreSQL 15, and on some hosted
    servers, owning the database gives no right to do so in `public`."""
    try:
        db.execute("CREATE SCHEMA IF NOT EXISTS thi_setup; CREATE TABLE IF NOT EXISTS thi_setup.dagster (version text)")
    except psycopg.errors.InsufficientPrivilege:
        raise ThiError(f"The role {db.info.user} must own Dagster's database, {db.info.dbname}.") from None
    if not db.execute("SELECT has_schema_privilege(current_schema(), 'CREATE')").fetchall()[0][0]:
        db.execute(
            sql.SQL(
                "CREATE SCHEMA IF NOT EXISTS dagster; SET search_path = dagster; "
                "ALTER ROLE CURRENT_USER IN DATABASE {} SET search_path = dagster"
            ).format(sql.Identifier(db.info.dbname))
        )


def _record(db: Connection, version: str) -> None:
    with db.transaction():
        db.execute("DELETE FROM thi_setup.dagster")
        db.execute("INSERT INTO thi_setup.dagster VALUES (%s)", [version])


def _ask(settings: Settings, query: str) -> list[Any]:
    """Dagster's state is read directly, since Dagster is slow to import."""
    with suppress(psycopg.errors.UndefinedTable), open_session(dagster_address(settings)) as db:
        return [value for (value,) in db.execute(query)]
    return []


def last_heartbeat(settings: Settings) -> datetime | None:
    """When the daemon's scheduler last showed a sign of life."""
    query = "SELECT timestamp AT TIME ZONE 'UTC' FROM daemon_heartbeats WHERE daemon_type = 'SCHEDULER'"
    return max(_ask(settings, query), default=None)


def paused(settings: Settings) -> list[str]:
    """The names of the schedules and sensors that someone has switched off in the UI."""
    query = "SELECT instigator_body::json #>> '{origin, job_name}' FROM instigators WHERE status = 'STOPPED' ORDER BY 1"
    return _ask(settings, query)
