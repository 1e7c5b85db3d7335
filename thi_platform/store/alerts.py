"""What people do with alerts: list, acknowledge and resolve them."""

from collections.abc import Sequence
from datetime import date

from thi_platform.alerts.kinds import KINDS
from thi_platform.errors import NotFoundError
from thi_platform.store.connection import Connection
from thi_platform.store.units import Row, rows, unit_key
from thi_platform.store.usable import loaded_through

_SEEN = f"seen_at = {loaded_through('alerts.unit_key')}"
_FILTER = "(%(kind)s::text IS NULL OR kind = %(kind)s)"


def list_open(db: Connection, unit_id: str | None, kind: str | None, acknowledged: bool, most: int) -> list[Row]:
    """The most pressing first."""
    query = f"""
        SELECT * FROM thi.open_alerts
        WHERE {_FILTER} AND (%(unit_id)s::text IS NULL OR unit_id = %(unit_id)s)
          AND (%(acknowledged)s OR acknowledged_at IS NULL)
        ORDER BY priority DESC, alert_id LIMIT %(most)s"""
    return rows(db, query, {"kind": kind, "unit_id": unit_id, "acknowledged": acknowledged, "most": most})


def count_open(db: Connection, unit_id: str | None = None, kind: str | None = None) -> list[Row]:
    """For each `kind`: how many `alerts` are open, and how many of those are `acknowledged`."""
    query = f"""
        SELECT kind, count(*) AS alerts, count(acknowledged_at) AS acknowledged FROM thi_data.alerts
        WHERE resolved_at IS NULL AND {_FILTER} AND (%(key)s::integer IS NULL OR unit_key = %(key)s) GROUP BY kind"""
    counts = rows(db, query, {"kind": kind, "key": None if unit_id is None else unit_key(db, unit_id)})
    return sorted(counts, key=lambda count: KINDS.index(count["kind"]))


def open_alert_ids(db: Connection, unit_id: str) -> list[int]:
    query = "SELECT alert_id FROM thi_data.alerts WHERE unit_key = %s AND resolved_at IS NULL ORDER BY alert_id"
    return [alert_id for (alert_id,) in db.execute(query, (unit_key(db, unit_id),))]


def acknowledge(db: Connection, alert_ids: Sequence[int], who: str, note: str) -> list[Row]:
    return _change(
        db, alert_ids, "acknowledged", f"acknowledged_at = now(), acknowledged_by = %(who)s, {_SEEN}", who, note
    )


def resolve(db: Connection, alert_ids: Sequence[int], who: str, note: str) -> list[Row]:
    return _change(db, alert_ids, "resolved", f"resolved_at = now(), dismissed = true, {_SEEN}", who, note)


def assign(db: Connection, alert_ids: Sequence[int], who: str, note: str, to: str) -> list[Row]:
    return _change(db, alert_ids, "assigned", "assigned_to = nullif(%(to)s, '')", who, note, to=to)


def annotate(db: Connection, alert_ids: Sequence[int], who: str, note: str) -> list[Row]:
    return _change(db, alert_ids, "annotated", "kind = kind", who, note)


def set_work_order(db: Connection, alert_ids: Sequence[int], work_order: str) -> None:
    query = "UPDATE thi_data.alerts SET work_order = nullif(%s, '') WHERE alert_id = ANY(%s)"
    db.execute(query, (work_order, list(alert_ids)))


def lock(db: Connection, alert_ids: Sequence[int]) -> list[Row]:
    """Waits for a night that is publishing. Each has its `alert_id`, `run_id` and, if resolved, `resolved_by`."""
    db.execute("SELECT FROM thi_data.alerts WHERE alert_id = ANY(%s) ORDER BY alert_id FOR UPDATE", (list(alert_ids),))
    query = """
        SELECT alert_id, run_id, (
            SELECT coalesce(who, 'a run') FROM thi_data.alert_events e
            WHERE e.alert_id = a.alert_id AND event = 'resolved' AND a.resolved_at IS NOT NULL
            ORDER BY event_id DESC LIMIT 1) AS resolved_by
        FROM thi_data.alerts a WHERE alert_id = ANY(%s) ORDER BY alert_id"""
    return rows(db, query, (list(alert_ids),))


def _change(
    db: Connection, alert_ids: Sequence[int], event: str, assignments: str, who: str, note: str, **values: str
) -> list[Row]:
    """All of the alerts, or none. A note alone can still be added once an alert is resolved."""
    query = f"""
        WITH changed AS (
            UPDATE thi_data.alerts SET {assignments}
            WHERE alert_id = ANY(%(ids)s) AND (resolved_at IS NULL OR %(event)s = 'annotated')
            RETURNING alert_id, unit_key, kind),
        logged AS (
            INSERT INTO thi_data.alert_events (alert_id, event, who, note)
            SELECT alert_id, %(event)s, %(who)s, %(note)s FROM changed)
        SELECT alert_id, unit_id, kind FROM changed JOIN thi_data.units USING (unit_key) ORDER BY alert_id"""
    with db.transaction():
        changed = rows(db, query, {"ids": list(alert_ids), "event": event, "who": who, "note": note, **values})
        if missing := set(alert_ids) - {alert["alert_id"] for alert in changed}:
            raise NotFoundError("alert", f"There is no open alert {min(missing)}, so nothing was changed.")
    return changed


def bring_back_from_the_future(db: Connection, today: date) -> None:
    """An alert that was raised as of a future day is due as long after today as it was after that day."""
    query = """
        UPDATE thi_data.alerts a SET due_on = due_on - (r.as_of - %(today)s) FROM thi_data.runs r
        WHERE r.as_of > %(today)s AND a.run_id = r.run_id AND resolved_at IS NULL AND due_on >= r.as_of"""
    if db.execute("SELECT FROM thi_data.published WHERE as_of > %s", (today,)).rowcount:
        db.execute(query, {"today": today})


def history(db: Connection, unit_id: str) -> list[Row]:
    unit_key(db, unit_id)
    return rows(db, "SELECT * FROM thi.alert_history WHERE unit_id = %s ORDER BY event_id", (unit_id,))
