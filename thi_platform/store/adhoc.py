"""A user's own query, which can change nothing."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import psycopg
from psycopg.adapt import AdaptersMap
from psycopg.types.string import StrDumper, TextLoader

from thi_platform.errors import ThiError
from thi_platform.store.connection import Connection

Row = tuple[str | None, ...]
_ROWS_PER_FETCH = 2_000


class _TextCursor(psycopg.Cursor[Row]):
    """Leaves every value as the text that the server sent."""

    def __init__(self, db: Connection) -> None:
        super().__init__(db)
        self._adapters = AdaptersMap()
        self._adapters.register_loader(0, TextLoader)
        self._adapters.register_dumper(str, StrDumper)


@contextmanager
def read_only(db: Connection, query: str) -> Iterator[tuple[list[str], Iterator[Row]]]:
    """The column names, and the rows as they arrive."""
    try:
        with db.transaction(force_rollback=True):
            db.execute("SET TRANSACTION READ ONLY; SET LOCAL search_path = thi; SET LOCAL DateStyle = ISO")
            names = _column_names(db, query)
            stream: Any = _TextCursor(db).stream(query.encode(), size=_ROWS_PER_FETCH)
            with closing(stream) as rows:
                yield names, rows
    except psycopg.errors.ReadOnlySqlTransaction as error:
        raise ThiError(f"`thi sql` only reads: {error}") from None
    except psycopg.Error as error:
        raise ThiError(f"The query failed: {error}") from None


def _column_names(db: Connection, query: str) -> list[str]:
    # The server refuses to prepare several statements, so none can end the read-only transaction for the next.
    prepared = db.pgconn.prepare(b"", query.encode())
    if prepared.status != psycopg.pq.ExecStatus.COMMAND_OK:
        raise ThiError(f"The query failed: {prepared.get_error_message()}")
    described = db.pgconn.describe_prepared(b"")
    if not described.nfields:
        raise ThiError("`thi sql` only reads. Give it one statement that returns rows, such as SELECT.")
    return [(described.fname(column) or b"").decode() for column in range(described.nfields)]
