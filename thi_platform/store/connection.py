"""Connections to the application's database, which is started and migrated on first use."""

import re
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from thi_platform.errors import ThiError
from thi_platform.resources import MIGRATIONS
from thi_platform.settings import Settings
from thi_platform.store.cluster import Cluster

Connection = psycopg.Connection[Any]
Address = dict[str, Any]
"""libpq's connection parameters, password included."""

# The first half of every advisory lock's key, to keep clear of other programs on a shared server.
_LOCK_SPACE = 0x746869
_RECOVERY_S = 120


def parse_url(url: str, setting: str) -> Address:
    try:
        return conninfo_to_dict(re.sub(r"^postgresql\+\w+:", "postgresql:", url))
    except psycopg.ProgrammingError:
        # libpq's message quotes the URL, password and all.
        raise ThiError(
            f"{setting} is not a PostgreSQL URL. Write it as postgresql://user:password@host:5432/database, with "
            "special characters in the password percent-encoded."
        ) from None


def address(settings: Settings) -> Address:
    if not settings.database_url:
        return Cluster(settings).address()
    parsed = parse_url(settings.database_url, "THI_DATABASE_URL")
    if "@" in parsed.get("host", "")[1:] or not re.fullmatch(r"[\d,]*", parsed.get("port", "")):
        raise ThiError("The password in THI_DATABASE_URL seems to hold @ or /. Write them as %40 and %2F.")
    return {"connect_timeout": "10"} | parsed


def open_connection(settings: Settings) -> Connection:
    """A connection in autocommit mode, whatever the state of the schema."""
    deadline = time.monotonic() + _RECOVERY_S
    while True:
        try:
            return psycopg.connect(make_conninfo(**address(settings)), autocommit=True, client_encoding="UTF8")
        except psycopg.OperationalError as error:
            if settings.database_url:
                raise ThiError(f"Cannot connect to the database in THI_DATABASE_URL: {error}") from None
            # After a crash the private server still calls itself ready while it recovers or its last processes end.
            passing = re.search("refused|system is|closed the connection|reset by peer", str(error))
            if not passing or time.monotonic() > deadline:
                raise ThiError(
                    f"Cannot connect to the private database: {error}\nSee {Cluster(settings).log}"
                ) from None
            time.sleep(0.1)


def connect(settings: Settings) -> Connection:
    """A connection in autocommit mode to a database with the current schema."""
    db = open_connection(settings)
    try:
        if stored_revision(db) != known_revisions()[-1]:
            from thi_platform.store.migration import upgrade

            upgrade(db)
    except BaseException:
        db.close()
        raise
    return db


def address_of(db: Connection) -> Address:
    """For this process, now. It holds the host's present IP address, and parameters that an older libpq refuses."""
    return conninfo_to_dict(db.info.dsn) | ({"password": db.info.password} if db.info.password else {})


def lasting_address(db: Connection, settings: Settings) -> Address:
    """For other programs: the settings' own words, and the password wherever libpq found it."""
    return address(settings) | ({"password": db.info.password} if db.info.password else {})


def known_revisions() -> list[str]:
    """Oldest first. Read from the files' names, since importing Alembic takes longer than a light command."""
    return sorted(file.name.partition("_")[0] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def stored_revision(db: Connection) -> str | None:
    try:
        row = db.execute("SELECT version_num FROM thi_meta.alembic_version").fetchone()
    except psycopg.errors.UndefinedTable:
        return None
    except psycopg.errors.InsufficientPrivilege:
        raise ThiError(
            f"The role {db.info.user} does not own thi's tables. Put their owner in THI_DATABASE_URL."
        ) from None
    return row[0] if row else None


def _lock_key(name: str) -> tuple[int, int]:
    return _LOCK_SPACE, zlib.crc32(name.encode()) >> 1


@contextmanager
def exclusive(db: Connection, name: str) -> Iterator[None]:
    """Waits for the named lock of this database, and holds it. The server frees it if its holder dies."""
    db.execute("SELECT pg_advisory_lock(%s, %s)", _lock_key(name))
    try:
        yield
    finally:
        # A failed transaction takes no more statements; the lock then ends with the connection.
        if not db.closed and db.info.transaction_status != psycopg.pq.TransactionStatus.INERROR:
            db.execute("SELECT pg_advisory_unlock(%s, %s)", _lock_key(name))


def held_sql(name: str) -> str:
    """SQL for whether any session is inside `exclusive(db, name)`."""
    space, key = _lock_key(name)
    return (
        "EXISTS (SELECT FROM pg_locks JOIN pg_database ON pg_database.oid = database WHERE locktype = 'advisory' "
        f"AND granted AND datname = current_database() AND classid = {space} AND objid = {key} AND objsubid = 2)"
    )


def is_held(db: Connection, name: str) -> bool:
    return db.execute(f"SELECT {held_sql(name)}").fetchall()[0][0]
