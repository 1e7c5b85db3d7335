"""Frames in and out of PostgreSQL, in its binary format."""

from typing import Any

import pandas as pd
import psycopg
import pyarrow as pa
from adbc_driver_postgresql import dbapi
from pgpq import ArrowToPostgresBinaryEncoder
from psycopg import sql
from psycopg.conninfo import make_conninfo

from thi_platform.store.connection import Connection

_ROWS_PER_WRITE = 20_000


def read_arrow(db: Connection, query: str, params: dict[str, Any] | None = None) -> pa.Table:
    """Reads on a connection of its own, so it does not see what `db` has not committed."""
    text = psycopg.ClientCursor(db).mogrify(query, params)
    address = make_conninfo(db.info.dsn, password=db.info.password)
    with dbapi.connect(address, autocommit=True) as reader, reader.cursor() as cursor:
        cursor.execute(text)
        return cursor.fetch_arrow_table()


def read_frame(db: Connection, query: str, params: dict[str, Any] | None = None) -> pd.DataFrame:
    return read_arrow(db, query, params).to_pandas(date_as_object=False)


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
