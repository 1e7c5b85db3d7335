"""Readings on their way into `samples`. A reading that is alone on its day is stored at once; the rest are merged."""

import io
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from thi_platform.domain.measurements import CATALOGUE
from thi_platform.store.bulk import write_arrow, write_frame
from thi_platform.store.connection import Connection
from thi_platform.store.files import with_file_id

DAY = ["unit_key", "sampled_on", "component", "series"]
"""Readings that agree in these are one sample."""
_DAY = ", ".join(DAY)
_SOURCE = {
    "unit_key": pa.int32(),
    "sampled_on": pa.date32(),
    "component": pa.string(),
    "series": pa.string(),
    "slot": pa.string(),
    "excluded": pa.bool_(),
    "qualifiers": pa.string(),
    "sheet": pa.string(),
    "source_row": pa.int32(),
}
_ROWS_PER_MERGE = 30_000
_CURRENT = " AND ".join([*(f"s.{name} = c.{name}" for name in DAY), "s.superseded_at IS NULL"])


def begin(db: Connection) -> None:
    db.execute(f"""
        CREATE TEMP TABLE touched (unit_key integer) ON COMMIT DROP;
        CREATE TEMP TABLE incoming ON COMMIT DROP AS
        SELECT {", ".join([*_SOURCE, *CATALOGUE])} FROM thi_data.samples LIMIT 0""")


def add(db: Connection, file_id: int, readings: pa.Table) -> int:
    """Stores those that are alone on a day after their unit's `newest`, and leaves the others in `incoming`.

    Returns how many of the stored ones are not flagged.
    """
    is_later = pc.greater(readings["sampled_on"], readings["newest"]).fill_null(True).to_numpy()
    is_new = is_later & ~readings.select(DAY).to_pandas(date_as_object=False).duplicated(keep=False).to_numpy()
    readings = readings.drop_columns("newest")
    if not is_new.all():
        write_arrow(db, "incoming", readings.filter(~is_new))
        readings = readings.filter(is_new)
    write_arrow(db, "thi_data.samples", with_file_id(readings, file_id))
    write_arrow(db, "touched", pa.table({"unit_key": pc.unique(readings["unit_key"])}))
    return int((~readings["excluded"].to_numpy()).sum())


def store_lone(db: Connection, file_id: int, names: list[str]) -> tuple[int, bool]:
    """Stores the incoming readings that are alone on their day, and leaves the days to be merged in `contested`.

    Returns how many of the stored ones are not flagged, and whether any reading only repeated its day's one reading.
    """
    columns = ", ".join([*_SOURCE, *names])
    repeats = " AND ".join([
        f"NOT s.is_merge AND s.file_id <= {file_id} AND c.excluded = s.excluded",
        *(f"c.{name} IS NOT DISTINCT FROM s.{name}" for name in ("slot", "qualifiers")),
        *(f"(c.{name} IS NULL OR c.{name} = s.{name})" for name in names),
    ])  # fmt: skip
    db.execute(f"""
        ANALYZE incoming (unit_key, sampled_on);
        CREATE TEMP TABLE contested ON COMMIT DROP AS
        SELECT {_DAY}, count(*) AS readings, count(*) = 1 AND NOT bool_or(is_known) AS is_lone FROM (
            SELECT {", ".join(f"c.{name}" for name in DAY)},
                s.unit_key IS NOT NULL AS is_known, ({repeats}) IS TRUE AS is_repeat
            FROM incoming c LEFT JOIN thi_data.samples s ON {_CURRENT} OFFSET 0) compared
        GROUP BY {_DAY} HAVING count(*) > 1 OR NOT bool_and(is_repeat);
        ANALYZE contested;
        INSERT INTO touched SELECT DISTINCT unit_key FROM contested WHERE is_lone""")
    query = f"""
        WITH lone AS (DELETE FROM contested WHERE is_lone RETURNING {_DAY}), stored AS (
            INSERT INTO thi_data.samples (file_id, {columns})
            SELECT {file_id}, {columns} FROM incoming JOIN lone USING ({_DAY}) RETURNING excluded)
        SELECT count(*) FILTER (WHERE NOT excluded),
            (SELECT count(*) FROM incoming) > (SELECT coalesce(sum(readings), 0) FROM contested)
        FROM stored"""
    return db.execute(query).fetchall()[0]


def withdraw(db: Connection, file_id: int) -> None:
    """Leaves the days that it concerned in `contested`, with no current row."""
    db.execute(f"""
        CREATE TEMP TABLE contested ON COMMIT DROP AS WITH gone AS (
            UPDATE thi_data.samples SET withdrawn_at = now(), superseded_at = coalesce(superseded_at, now())
            WHERE file_id = {file_id} AND NOT is_merge AND withdrawn_at IS NULL RETURNING {_DAY})
        SELECT {_DAY}, count(*) AS readings FROM gone GROUP BY {_DAY};
        ANALYZE contested;
        UPDATE thi_data.samples s SET superseded_at = now() FROM contested c WHERE {_CURRENT};
        INSERT INTO touched SELECT DISTINCT unit_key FROM contested""")


def contested_days(db: Connection) -> Iterator[pd.DataFrame]:
    """Whole days at a time: the staged readings, with `file_id` missing, the readings in force and the current row."""
    db.execute(f"""
        CREATE TEMP TABLE turns ON COMMIT DROP AS
        SELECT {_DAY},
            sum(readings) OVER (ORDER BY {_DAY})::bigint / {_ROWS_PER_MERGE} AS turn
        FROM contested""")
    turns = db.execute("SELECT turn, min(unit_key), max(unit_key) FROM turns GROUP BY 1 ORDER BY 1").fetchall()
    if len(turns) > 1:
        db.execute("CREATE INDEX ON incoming (unit_key, sampled_on); CREATE INDEX ON turns (turn)")
    db.execute("ANALYZE turns")
    columns = ", ".join([*_SOURCE, *CATALOGUE])
    types = _SOURCE | dict.fromkeys(CATALOGUE, pa.float64()) | {"file_id": pa.int32()}
    types |= {"is_merge": pa.bool_(), "is_current": pa.bool_()}
    options = csv.ConvertOptions(
        column_types=types,
        true_values=["t"],
        false_values=["f"],
        null_values=[""],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )
    for turn, first, last in turns:
        these = f"JOIN turns USING ({_DAY}) WHERE turn = {turn} AND unit_key BETWEEN {first} AND {last}"
        stored = f"SELECT {columns}, file_id, is_merge, superseded_at IS NULL FROM thi_data.samples {these}"
        query = f"""
            SELECT {columns}, NULL::integer AS file_id, false AS is_merge, false AS is_current FROM incoming {these}
            UNION ALL {stored} AND superseded_at IS NULL
            UNION ALL {stored} AND superseded_at IS NOT NULL AND withdrawn_at IS NULL AND NOT is_merge"""
        # The bulk reader has a connection of its own, and would not see this transaction.
        text = io.BytesIO()
        with db.cursor().copy(f"COPY ({query}) TO STDOUT (FORMAT csv, HEADER)") as copy:
            text.writelines(copy)
        text.seek(0)
        rows = csv.read_csv(text, parse_options=csv.ParseOptions(newlines_in_values=True), convert_options=options)
        if len(rows):
            unused = [name for name in CATALOGUE if rows[name].null_count == len(rows)]
            yield rows.drop_columns(unused).to_pandas(date_as_object=False).sort_values("source_row", kind="stable")


def store_merged(db: Connection, readings: pd.DataFrame, merged: pd.DataFrame) -> None:
    """`readings` go on record, and `merged` replace their days' current rows."""
    stored = [*_SOURCE, "file_id", *(name for name in CATALOGUE if name in merged)]
    db.execute("CREATE TEMP TABLE outgoing (LIKE thi_data.samples INCLUDING DEFAULTS)")
    write_frame(db, "outgoing", readings[stored])
    write_frame(db, "outgoing", merged[stored].assign(is_merge=True, slot=None))
    columns = ", ".join([*stored, "is_merge"])
    db.execute(f"""
        ANALYZE outgoing (unit_key, sampled_on, is_merge);
        UPDATE thi_data.samples s SET superseded_at = now() FROM outgoing c WHERE c.is_merge AND {_CURRENT};
        INSERT INTO thi_data.samples ({columns}, superseded_at)
        SELECT {columns}, CASE WHEN NOT is_merge THEN now() END FROM outgoing;
        INSERT INTO touched SELECT DISTINCT unit_key FROM outgoing WHERE is_merge;
        DROP TABLE outgoing""")


def end(db: Connection, newest_old_key: int) -> None:
    """Tells the next night which units have news. Those past that key were entered just now, and need no telling."""
    db.execute(f"""
        ANALYZE touched;
        UPDATE thi_data.units u SET revision = revision + 1,
            listed = EXISTS (SELECT FROM thi_data.samples WHERE unit_key = u.unit_key AND superseded_at IS NULL)
                OR EXISTS (SELECT FROM thi_data.nameplates WHERE unit_key = u.unit_key)
        WHERE unit_key <= {newest_old_key} AND unit_key IN (SELECT unit_key FROM touched);
        DROP TABLE incoming, contested, touched, turns""")
