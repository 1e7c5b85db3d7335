"""What `thi status` and the watchdog ask of the database."""

from datetime import datetime
from typing import Any

from psycopg.rows import dict_row

from thi_platform.store.connection import Connection
from thi_platform.store.intake_summary import refused_files


def vital_signs(db: Connection) -> dict[str, Any]:
    query = """
        WITH latest AS (
            SELECT DISTINCT ON (job) * FROM thi.runs WHERE status <> 'running' AND job <> 'replay'
            ORDER BY job, started_at DESC
        ), good AS (
            -- The workbench grades what an engineer has changed, which is no sign that the nights are running.
            SELECT * FROM thi.runs WHERE status = 'published' ORDER BY job = 'workbench', run_id DESC LIMIT 1
        )
        SELECT now(), good.run_id, good.finished_at, good.as_of, good.units_scored, good.error,
            (SELECT min(started_at) FROM thi.runs WHERE status = 'running') AS running_since,
            (SELECT coalesce(json_agg(json_build_object('job', job, 'run_id', run_id, 'error', error)), '[]')
             FROM latest WHERE status = 'failed' AND (job = 'retraining' OR started_at >= good.started_at IS NOT FALSE)
            ) AS failures,
            (SELECT max(sampled_on) FROM thi_data.panel_totals) AS newest_sample_on,
            (SELECT max(loaded_at) FROM thi.source_files WHERE status = 'loaded') AS last_loaded_at,
            (SELECT coalesce(json_agg(active ORDER BY kind), '[]') FROM (
                SELECT kind, model_id, trained_at::date AS trained_on FROM thi_data.models WHERE status = 'active'
             ) AS active) AS models,
            (SELECT count(*) FROM thi_data.outbox
             WHERE sent_at IS NULL AND queued_at < now() - interval '5 minutes') AS unsent_messages,
            (SELECT error FROM thi_data.outbox
             WHERE error IS NOT NULL AND sent_at < now() - interval '1 day' IS NOT TRUE
             ORDER BY message_id DESC LIMIT 1) AS digest_error
        FROM (SELECT) AS always LEFT JOIN good ON true"""
    with db.cursor(row_factory=dict_row) as cursor:
        return cursor.execute(query).fetchall()[0] | {"refused_files": [each["file"] for each in refused_files(db)]}


def staged_rows(db: Connection) -> tuple[int | None, int | None]:
    """The first and last ids waiting in the staging table."""
    return db.execute("SELECT min(staged_id), max(staged_id) FROM thi_data.staging").fetchall()[0]


def record_failure(db: Connection, dagster_run_id: str, job: str, started_at: datetime, error: str) -> bool:
    """Enters a failure that the run could not enter itself. Returns False if its outcome was already on record."""
    values = {"id": dagster_run_id, "job": job, "started_at": started_at, "error": error}
    ended = db.execute(
        "UPDATE thi_data.runs SET status = 'failed', finished_at = now(), error = %(error)s "
        "WHERE dagster_run_id = %(id)s AND status = 'running'",
        values,
    )
    entered = db.execute(
        "INSERT INTO thi_data.runs (job, dagster_run_id, as_of, status, started_at, finished_at, error) "
        "SELECT %(job)s, %(id)s, %(started_at)s::date, 'failed', %(started_at)s, now(), %(error)s "
        "WHERE NOT EXISTS (SELECT FROM thi_data.runs WHERE dagster_run_id = %(id)s)",
        values,
    )
    return bool(ended.rowcount or entered.rowcount)
