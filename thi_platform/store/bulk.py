"""Frames in and out of PostgreSQL, in its binary format."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import adbc_driver_postgresql
import pandas as pd
import psycopg
import pyarrow as pa
from adbc_driver_manager import AdbcConnection, AdbcDatabase, AdbcStatement
from pgpq import ArrowToPostgresBinaryEncoder
from psycopg import sql
from psycopg.conninfo import make_conninfo

from thi_platform.store.connection import SESSION, Connection

_ROWS_PER_WRITE = 20_000
_RARE_SHARE = 0.15
# The driver counts a database's connections without a lock of its own.
_CONNECTING = threading.Lock()


@cache
def _database(address: str) -> AdbcDatabase:
    """Holds no connection. Making one reads the server's catalogue of types, which outlasts most of our queries."""
    return adbc_driver_postgresql.connect(address)


@contextmanager
def _reader(db: Connection, *first: str) -> Iterator[AdbcConnection]:
    with _CONNECTING:
        reader = AdbcConnection(_database(make_conninfo(db.info.dsn, password=db.info.password)))
    try:
        with AdbcStatement(reader) as statement:
            for command in (SESSION, *first):
                statement.set_sql_query(command)
                statement.execute_update()
        yield reader
    finally:
        with _CONNECTING:
            reader.close()


def read_arrow(db: Connection, query: str, params: dict[str, Any] | None = None) -> pa.Table:
    """Reads on a connection of its own, so it does not see what `db` has not committed."""
    with _reader(db) as reader:
        return _fetch(db, reader, query, params)


def _fetch(db: Connection, reader: AdbcConnection, query: str, params: dict[str, Any] | None) -> pa.Table:
    with AdbcStatement(reader) as statement:
        statement.set_sql_query(psycopg.ClientCursor(db).mogrify(query, params))
        with pa.RecordBatchReader.from_stream(statement.execute_query()[0]) as batches:
            return batches.read_all()


def read_frame(db: Connection, query: str, params: dict[str, Any] | None = None) -> pd.DataFrame:
    return read_arrow(db, query, params).to_pandas(date_as_object=False)


def read_sparse(
    db: Connection, keys: str, floats: Sequence[str], source: str, params: dict[str, Any] | None
) -> pd.DataFrame:
    """`SELECT keys, floats FROM source`, in no order and without the float columns that are wholly NULL.

    The driver takes as long over a NULL as over a number. Most fleets never fill half of the columns, and a monitor
    fills a tenth. So the rows that have none of the rare columns are read apart, without them.
    """
    with _reader(db, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY") as reader:

        def select(columns: Sequence[str], where: str = "true") -> pa.Table:
            return _fetch(
                db, reader, f"SELECT {', '.join(columns)} FROM (SELECT * FROM {source}) s WHERE {where}", params
            )

        (counts,) = select(["count(*)", *(f"count({name}) AS {name}" for name in floats)]).to_pylist()
        used = [name for name in floats if counts[name]]
        common = [name for name in used if counts[name] > _RARE_SHARE * counts["count"]]
        rare = f"coalesce({', '.join(['NULL', *(name for name in used if name not in common)])})"
        parts = [select([keys, *common], f"{rare} IS NULL")]
        if common != used:
            parts.insert(0, select([keys, *used], f"{rare} IS NOT NULL"))
    return pa.concat_tables(parts, promote_options="default").to_pandas(date_as_object=False)


def write_arrow(db: Connection, table: str, rows: pa.Table) -> None:
    """Appends in `db`'s transaction. Binary COPY casts nothing: each column must have its target's exact type."""
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT binary)").format(
        sql.Identifier(*table.split(".")), sql.SQL(", ").join(map(sql.Identifier, rows.column_names))
    )
    encoder = ArrowToPostgresBinaryEncoder(rows.schema)
    with db.cursor().copy(statement) as copy:
        copy.write(encoder.write_header())
        for batch in rows.to_batches(_ROWS_PER_WRITE):
            copy.write(encoder.write_batch(batch))
        copy.write(encoder.finish())


_ARROW_TYPES = {
    "bool": pa.bool_(),
    "int2": pa.int16(),
    "int4": pa.int32(),
    "int8": pa.int64(),
    "float4": pa.float32(),
    "float8": pa.float64(),
    "date": pa.date32(),
    "text": pa.large_string(),
}


def write_frame(db: Connection, table: str, frame: pd.DataFrame) -> None:
    """Appends, casting each column to its target's type. NaN and NaT become NULL."""
    if frame.empty:
        return
    probe = sql.SQL("SELECT * FROM {} LIMIT 0").format(sql.Identifier(*table.split(".")))
    types = {column.name: column.type_display for column in db.execute(probe).description or ()}
    columns = {name: pa.array(frame[name], from_pandas=True).cast(_ARROW_TYPES[types[name]]) for name in frame}
    write_arrow(db, table, pa.table(columns))
