"""What has been taken from the inbox, and what waits in the staging table."""

from typing import BinaryIO

from thi_platform.store.connection import Connection


def signatures(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT path, signature FROM thi_data.arrivals").fetchall())


def mark_read(db: Connection, path: str, signature: str) -> None:
    query = (
        "INSERT INTO thi_data.arrivals VALUES (%s, %s) ON CONFLICT (path) DO UPDATE SET signature = excluded.signature"
    )
    db.execute(query, (path, signature))


def take_staged(db: Connection, csv: BinaryIO, most: int) -> int:
    """Moves the oldest staged rows into a file. They come back if the transaction fails."""
    query = """
        COPY (
            WITH taken AS (
                DELETE FROM thi_data.staging
                WHERE staged_id IN (SELECT staged_id FROM thi_data.staging ORDER BY staged_id LIMIT %s) RETURNING *)
            SELECT staged_id, left(unit_id, 200) AS unit_id, left(sampled_on, 200) AS sampled_on,
                left(test, 200) AS test, left(value, 200) AS value, left(uom, 200) AS uom
            FROM taken ORDER BY staged_id
        ) TO STDOUT (FORMAT csv, HEADER)"""
    cursor = db.cursor()
    with cursor.copy(query, (most,)) as copy:
        csv.writelines(copy)
    return cursor.rowcount
