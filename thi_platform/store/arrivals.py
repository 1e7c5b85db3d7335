"""What has been taken from the inbox, and what waits in the staging table."""

from typing import BinaryIO

from thi_platform.store.connection import Connection

_STAGED = ("unit_id", "sampled_on", "test", "value", "uom")


def signatures(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT path, signature FROM thi_data.arrivals").fetchall())


def mark_read(db: Connection, path: str, signature: str) -> None:
    query = (
        "INSERT INTO thi_data.arrivals VALUES (%s, %s) ON CONFLICT (path) DO UPDATE SET signature = excluded.signature"
    )
    db.execute(query, (path, signature))


def take_staged(db: Connection, csv: BinaryIO, most: int) -> int:
    """Moves the oldest staged rows into a file. They come back if the transaction fails."""
    # A row must stay one line of bounded length, whatever its sender put in it.
    cells = (f"left(regexp_replace({name}, '[[:cntrl:]]', ' ', 'g'), 200) AS {name}" for name in _STAGED)
    query = f"""
        COPY (
            WITH taken AS (
                DELETE FROM thi_data.staging
                WHERE staged_id IN (SELECT staged_id FROM thi_data.staging ORDER BY staged_id LIMIT %s) RETURNING *)
            SELECT staged_id, {", ".join(cells)} FROM taken ORDER BY staged_id
        ) TO STDOUT (FORMAT csv, HEADER)"""
    cursor = db.cursor()
    with cursor.copy(query, (most,)) as copy:
        csv.writelines(copy)
    return cursor.rowcount
