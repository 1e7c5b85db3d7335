"""Connections to the application's database, which is started and migrated on first use."""

import re
import time

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from thi_platform.errors import ThiError
from thi_platform.hosting.cluster import Cluster
from thi_platform.settings import Settings
from thi_platform.store.connection import SESSION, Address, Connection
from thi_platform.store.revisions import known_revisions, stored_revision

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


def open_session(where: Address) -> Connection:
    db = psycopg.connect(make_conninfo(**where), autocommit=True, client_encoding="UTF8")
    db.execute(SESSION)
    return db


def open_connection(settings: Settings) -> Connection:
    """A connection in autocommit mode, whatever the state of the schema."""
    deadline = time.monotonic() + _RECOVERY_S
    while True:
        try:
            return open_session(address(settings))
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


def lasting_address(db: Connection, settings: Settings) -> Address:
    """For other programs: the settings' own words, and the password wherever libpq found it."""
    return address(settings) | ({"password": db.info.password} if db.info.password else {})
