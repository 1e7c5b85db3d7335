"""What has been taken from the inbox, and what waits in the staging table."""

from typing import BinaryIO

from thi_platform.store.connection import Connection

_STAGED = ("unit_id", "sampled_on", "test", "value", "uom")


def signatures(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT path, signature FROM thi_data.arrivals WHERE NOT is_gone").fetchall())


def note_gone(db: Connection, present: list[str]) -> None:
    query = """
        UPDATE thi_data.arrivals SET is_gone = true
        WHERE NOT is_gone AND NOT EXISTS (SELECT FROM unnest(%s::text[]) name WHERE name = path)"""
    db.execute(query, (present,))


def with_content(db: Connection, path: str, sha256: str) -> list[tuple[str, str, bool]]:
    """The path, signature and `is_gone` of each file that last had this content.

    Release 0.1.0 kept no hash of a path's content, so that path is taken to have had any content that is on record.
    """
    query = """
        SELECT path, signature, is_gone FROM thi_data.arrivals
        WHERE sha256 = %(hash)s
           OR path = %(path)s AND sha256 IS NULL AND EXISTS (SELECT FROM thi_data.files WHERE sha256 = %(hash)s)"""
    return db.execute(query, {"path": path, "hash": sha256}).fetchall()


def mark_read(db: Connection, path: str, signature: str, sha256: str | None) -> None:
    query = """
        INSERT INTO thi_data.arrivals (path, signature, sha256) VALUES (%s, %s, %s)
        ON CONFLICT (path) DO UPDATE SET signature = excluded.signature, sha256 = excluded.sha256, is_gone = false"""
    db.execute(query, (path, signature, sha256 or ""))


def commit_lazily(db: Connection) -> None:
    """This transaction does not wait for the disk. If a crash loses it, the file is still in the inbox, and unread."""
    db.execute("SET LOCAL synchronous_commit = off")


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
