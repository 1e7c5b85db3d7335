"""The digest's outbox, and the alerts that go into it."""

from datetime import timedelta
from typing import Any, NamedTuple

from psycopg.rows import namedtuple_row

from thi_platform.store.connection import Connection


def queue_message(db: Connection, subject: str, body: str) -> None:
    db.execute("INSERT INTO thi_data.outbox (subject, body) VALUES (%s, %s)", (subject, body))


def was_queued_lately(db: Connection, body: str) -> bool:
    query = "SELECT FROM thi_data.outbox WHERE body = %s AND queued_at > now() - interval '12 hours'"
    return db.execute(query, (body,)).rowcount > 0


class Message(NamedTuple):
    message_id: int
    subject: str
    body: str
    delivered_to: list[str]
    failed_rounds: int
    age: timedelta


def due_messages(db: Connection) -> list[Message]:
    """Those that some recipient lacks, and whose pause is over. Oldest first, but new ones before any retry."""
    query = """
        SELECT message_id, subject, body, delivered_to, failed_rounds, now() - queued_at FROM thi_data.outbox
        WHERE sent_at IS NULL AND retry_at > now() IS NOT TRUE ORDER BY failed_rounds > 0, message_id"""
    return [Message(*row) for row in db.execute(query)]


def mark_delivered(db: Connection, message_id: int, key: str) -> None:
    query = "UPDATE thi_data.outbox SET delivered_to = array_append(delivered_to, %s) WHERE message_id = %s"
    db.execute(query, (key, message_id))


def postpone(db: Connection, message_id: int, pause: timedelta, error: str) -> None:
    db.execute(
        "UPDATE thi_data.outbox SET failed_rounds = failed_rounds + 1, retry_at = now() + %s, error = %s "
        "WHERE message_id = %s",
        (pause, error, message_id),
    )


def close(db: Connection, message_id: int, error: str | None) -> None:
    db.execute("UPDATE thi_data.outbox SET sent_at = now(), error = %s WHERE message_id = %s", (error, message_id))


def new_alerts(db: Connection, run_id: int, limit: int) -> list[Any]:
    """The most urgent of the alerts that a run opened or escalated, each with the `total` of them."""
    query = """
        SELECT unit_id, severity, message, action, due_on, count(*) OVER () AS total
        FROM thi.open_alerts
        WHERE run_id = %s
        ORDER BY priority DESC, unit_id LIMIT %s"""
    with db.cursor(row_factory=namedtuple_row) as cursor:
        return cursor.execute(query, (run_id, limit)).fetchall()
