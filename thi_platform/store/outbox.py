"""The digest's outbox, and the alerts that go into it."""

from typing import Any

from psycopg.rows import namedtuple_row

from thi_platform.store.connection import Connection


def queue_message(db: Connection, subject: str, body: str) -> None:
    db.execute("INSERT INTO thi_data.outbox (subject, body) VALUES (%s, %s)", (subject, body))


def was_queued_lately(db: Connection, body: str) -> bool:
    query = "SELECT FROM thi_data.outbox WHERE body = %s AND queued_at > now() - interval '12 hours'"
    return db.execute(query, (body,)).rowcount > 0


def unsent_messages(db: Connection, destination: str) -> list[tuple[int, str, str]]:
    """The id, subject and body of each message that this destination lacks, oldest first."""
    return db.execute(
        "SELECT message_id, subject, body FROM thi_data.outbox "
        "WHERE sent_at IS NULL AND %s <> ALL (delivered_to) ORDER BY message_id",
        (destination,),
    ).fetchall()


def mark_delivered(db: Connection, message_id: int, destination: str) -> None:
    query = "UPDATE thi_data.outbox SET delivered_to = array_append(delivered_to, %s) WHERE message_id = %s"
    db.execute(query, (destination, message_id))


def close_delivered(db: Connection, destinations: list[str]) -> None:
    query = "UPDATE thi_data.outbox SET sent_at = now() WHERE sent_at IS NULL AND delivered_to @> %s::text[]"
    db.execute(query, (destinations,))


def new_alerts(db: Connection, run_id: int, limit: int) -> list[Any]:
    """The most urgent of the alerts that a run opened or escalated, each with the `total` of them."""
    query = """
        SELECT unit_id, severity, message, action, due_on, count(*) OVER () AS total
        FROM thi.open_alerts
        WHERE run_id = %s
        ORDER BY priority DESC, unit_id LIMIT %s"""
    with db.cursor(row_factory=namedtuple_row) as cursor:
        return cursor.execute(query, (run_id, limit)).fetchall()
