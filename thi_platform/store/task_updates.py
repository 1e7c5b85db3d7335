"""What time alone does to the work list. It runs in the transaction that publishes a run, and reads only indexes."""

from datetime import date

from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.tasks import HIGH, LOW, MEDIUM, Task
from thi_platform.store.connection import Connection


def age_tasks(db: Connection, as_of: date, stale_after_days: int) -> None:
    """Urgency comes from live evidence, as an alert's does: old evidence drops a task a step, and stale to low."""
    is_stale = "%(as_of)s - since > %(stale)s"
    db.execute(
        f"""UPDATE thi_data.tasks SET
                priority = round((priority - floor(priority))::numeric, 4)
                    + CASE WHEN {is_stale} THEN {LOW} ELSE least(urgency, {HIGH}) - 1 END,
                ages_on = CASE WHEN NOT {is_stale} THEN since + %(stale)s + 1 END
            WHERE ages_on <= %(as_of)s""",
        {"as_of": as_of, "stale": stale_after_days},
    )


def start_with_alerts(db: Connection, run_id: int, longest_wait_days: int) -> None:
    """A result takes days to come, and nobody is late with work that they could not know of.

    So this run's short tasks count from the night on which their result raised an alert, as that alert does. After a
    longer wait than any laboratory needs, the work is truly late.
    """
    db.execute(
        f"""UPDATE thi_data.tasks t SET due_on = t.due_on + (known.day - t.since)
            FROM (SELECT unit_key, since, min(r.as_of) AS day
                  FROM thi_data.tasks JOIN thi_data.alerts a USING (unit_key)
                  JOIN thi_data.runs r ON r.run_id = a.run_id AND r.as_of - since BETWEEN 0 AND %(wait)s
                  WHERE tasks.run_id = %(run_id)s AND urgency >= {MEDIUM} AND a.resolved_at IS NULL
                  GROUP BY unit_key, since) known
            WHERE (t.unit_key, t.run_id, t.since) = (known.unit_key, %(run_id)s, known.since)
                AND t.due_on - t.since <= %(wait)s AND known.day > t.since""",
        {"run_id": run_id, "wait": longest_wait_days},
    )


def ask_for_confirmations(db: Connection, run_id: int, as_of: date, last_as_of: date, stale_after_days: int) -> None:
    """For the units that this run scored, and for those that have become long unseen since the last one."""
    db.execute(
        f"""INSERT INTO thi_data.tasks (unit_key, run_id, component, task, urgency, priority, since, due_on, why)
            SELECT unit_key, run_id, '{MAIN_TANK}', '{Task.CONFIRM_IN_SERVICE}', {LOW},
                {LOW} + round(least(health_index, 0.999)::numeric, 4), last_seen_on, last_seen_on + %(stale)s,
                'Nothing has been sampled or recorded since ' || to_char(last_seen_on, 'YYYY-MM-DD') || '.'
            FROM thi_data.scores WHERE last_seen_on < %(as_of)s - %(stale)s
                AND (run_id = %(run_id)s OR last_seen_on >= %(last_as_of)s - %(stale)s)""",
        {"run_id": run_id, "as_of": as_of, "last_as_of": last_as_of, "stale": stale_after_days},
    )
