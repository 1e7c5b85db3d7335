"""The record of runs, and which one is published."""

from dataclasses import dataclass
from datetime import date

from psycopg.rows import class_row

from thi_platform.errors import ThiError
from thi_platform.store.connection import Connection

# Each holds rows that belong to a run, and that no view shows until the run is published.
CURRENT_TABLES = ("scores", "score_inputs", "diagnostics", "findings", "components", "outlooks", "tasks", "risks")
RESULT_TABLES = (*CURRENT_TABLES, "history")
STOPPED = "The run was stopped before it finished."


@dataclass(frozen=True)
class Published:
    run_id: int
    as_of: date
    basis: str


def read_published(db: Connection) -> Published | None:
    with db.cursor(row_factory=class_row(Published)) as cursor:
        return cursor.execute("SELECT run_id, as_of, basis FROM thi_data.published").fetchone()


def begin_run(db: Connection, job: str, as_of: date, dagster_run_id: str | None) -> int:
    """Call it holding the run lock: whatever else claims to be running has died, and its rows are swept away."""
    with db.transaction():
        db.execute(
            "UPDATE thi_data.runs SET status = 'failed', finished_at = now(), error = %s WHERE status = 'running'",
            (STOPPED,),
        )
        published = read_published(db)
        for table in RESULT_TABLES:
            db.execute(f"DELETE FROM thi_data.{table} WHERE run_id > %s", (published.run_id if published else 0,))
        query = "INSERT INTO thi_data.runs (job, as_of, dagster_run_id) VALUES (%s, %s, %s) RETURNING run_id"
        return db.execute(query, (job, as_of, dagster_run_id)).fetchall()[0][0]


def is_running(db: Connection, run_id: int) -> bool:
    """In a transaction, the answer holds until it ends: no later run can sweep this one away meanwhile."""
    query = "SELECT FROM thi_data.runs WHERE run_id = %s AND status = 'running' FOR SHARE"
    return db.execute(query, (run_id,)).rowcount > 0


def hold_run(db: Connection, run_id: int) -> None:
    if not is_running(db, run_id):
        raise ThiError(f"Run {run_id} has been given up, or overtaken by a later run. It published nothing.")


def finish_run(db: Connection, run_id: int, status: str, units_scored: int | None = None) -> None:
    db.execute(
        "UPDATE thi_data.runs SET status = %s, units_scored = %s, finished_at = now() "
        "WHERE run_id = %s AND status = 'running'",
        (status, units_scored, run_id),
    )


def fail_run(db: Connection, run_id: int, error: str) -> None:
    """A run that fails after publishing stays published, with its error beside it."""
    db.execute(
        "UPDATE thi_data.runs SET status = CASE status WHEN 'published' THEN status ELSE 'failed' END, "
        "finished_at = now(), error = coalesce(error, %s) WHERE run_id = %s",
        (error, run_id),
    )
