"""What time alone does to the work list. It runs in the transaction that publishes a run, and reads only indexes."""

from datetime import date

from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.tasks import HIGH, LOW, Task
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
