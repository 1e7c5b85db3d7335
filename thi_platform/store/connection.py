"""A connection, its address and its locks."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

Connection = psycopg.Connection[Any]
Address = dict[str, Any]
"""libpq's connection parameters, password included."""

# The first half of every advisory lock's key, to keep clear of other programs on a shared server.
_LOCK_SPACE = 0x746869


SESSION = """
    SELECT count(set_config(name, value, false)) FROM (VALUES
        ('DateStyle', 'ISO, MDY'), ('IntervalStyle', 'postgres'), ('extra_float_digits', '1'),
        ('standard_conforming_strings', 'on'), ('default_transaction_isolation', 'read committed'),
        ('statement_timeout', '0'), ('lock_timeout', '0'), ('transaction_timeout', '0'),
        ('idle_session_timeout', '0'), ('idle_in_transaction_session_timeout', '0')
    ) AS wanted (name, value) WHERE current_setting(name, true) IS NOT NULL"""
"""The first statement on every connection. A server's own defaults would break a night, or drop its lock.

A pooler may refuse the same settings in the connection string.
"""


def address_of(db: Connection) -> Address:
    """For this process, now. It holds the host's present IP address, and parameters that an older libpq refuses."""
    return conninfo_to_dict(db.info.dsn) | ({"password": db.info.password} if db.info.password else {})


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
