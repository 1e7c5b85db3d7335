"""Small questions about what has been loaded, for the asset checks and `thi status`."""

from thi_platform.store.connection import Connection
from thi_platform.store.units import Row, rows

# Counting more would take longer than the rest of a quiet night.
_MOST_COUNTED = 2_000_000
# A file that is sent again under its name answers for itself.
_RECENT_FILES = """
    SELECT * FROM thi.source_files AS this
    WHERE loaded_at > now() - interval '7 days' AND status <> 'withdrawn' AND NOT EXISTS (
        SELECT FROM thi.source_files AS later
        WHERE later.name = this.name AND later.status = 'loaded' AND later.loaded_at > this.loaded_at)"""
# So does a later file of any name with results for the unit.
_NOT_MENDED = """
    NOT EXISTS (
        SELECT FROM thi_data.units JOIN thi_data.samples AS later USING (unit_key)
        WHERE units.unit_id = issues.unit_id AND later.superseded_at IS NULL AND later.file_id > issues.file_id)"""


def refused_files(db: Connection) -> list[Row]:
    """The `file` and `cause` of each that gave nothing in the last week and has not been mended, newest first."""
    query = f"""
        SELECT name AS file, error AS cause FROM ({_RECENT_FILES}) AS recent
        WHERE status = 'refused' AND (refused > 0 IS NOT TRUE OR EXISTS (
            SELECT FROM thi_data.issues WHERE issues.file_id = recent.file_id AND {_NOT_MENDED}))
        ORDER BY loaded_at DESC"""
    return rows(db, query)


def standing_issues(db: Connection, scope: str, most: int) -> list[Row]:
    """Those of the last week that have not been mended, newest file first. `scope` is `row` or `value`."""
    query = f"""
        SELECT name AS file, source_row AS row, unit_id AS unit, source_column AS column, raw_text AS text, cause
        FROM ({_RECENT_FILES}) AS recent JOIN thi_data.issues USING (file_id)
        WHERE scope = %s AND {_NOT_MENDED} ORDER BY loaded_at DESC, source_row LIMIT %s"""
    return rows(db, query, (scope, most))


def standing_doubts(db: Connection, most: int) -> list[Row]:
    """As `standing_issues`, with at most that many for each `check_name`."""
    query = f"""
        SELECT * FROM (
            SELECT name AS file, source_row AS row, unit_id AS unit, source_column AS column, raw_text AS text, cause,
                check_name, row_number() OVER (PARTITION BY check_name ORDER BY loaded_at DESC, source_row) AS place
            FROM ({_RECENT_FILES}) AS recent JOIN thi_data.issues USING (file_id)
            WHERE scope = 'unit' AND check_name IS NOT NULL) AS doubts
        WHERE place <= %s ORDER BY place"""
    return rows(db, query, (most,))


def count_loaded(db: Connection) -> tuple[int, int]:
    """The rows of all files in force, and how many of them were accepted."""
    query = "SELECT sum(rows), sum(accepted) FROM thi.source_files WHERE status = 'loaded'"
    read, accepted = db.execute(query).fetchall()[0]
    return int(read or 0), int(accepted or 0)


def count_inspections(db: Connection) -> tuple[int, bool]:
    """The rows of thi.inspections, and whether that is exact. For a very large fleet it is PostgreSQL's estimate."""
    (plan,) = db.execute("EXPLAIN (FORMAT JSON) SELECT FROM thi.inspections").fetchall()[0][0]
    if (estimate := plan["Plan"]["Plan Rows"]) > _MOST_COUNTED:
        return estimate, False
    return db.execute("SELECT count(*) FROM thi.inspections").fetchall()[0][0], True
