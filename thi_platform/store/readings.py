"""Readings on their way into `samples`. A reading that is alone on its day is stored at once; the rest are merged."""

import io
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from thi_platform.domain.measurements import CATALOGUE
from thi_platform.domain.nameplate import NAMEPLATE
from thi_platform.store import scratch
from thi_platform.store.bulk import write_arrow, write_frame
from thi_platform.store.connection import Connection
from thi_platform.store.files import with_file_id
from thi_platform.store.usable import IN_FORCE, LISTED

DAY = ["unit_key", "sampled_on", "component", "series"]
"""Readings that agree in these are one sample."""
_DAY = ", ".join(DAY)
_SOURCE = {
    "unit_key": pa.int32(),
    "named_key": pa.int32(),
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
_COLUMNS = ", ".join([*_SOURCE, *CATALOGUE])
SCRATCH = {
    "touched": "SELECT unit_key FROM thi_data.samples",
    "incoming": f"SELECT {_COLUMNS} FROM thi_data.samples",
    "outgoing": f"SELECT {_COLUMNS}, file_id, is_merge, excluded_by FROM thi_data.samples",
    "taken": f"SELECT {_COLUMNS} FROM thi_data.samples",
    "contested": f"SELECT {_DAY}, 0::bigint AS readings, false AS is_lone FROM thi_data.samples",
    "turns": f"SELECT {_DAY}, 0::bigint AS turn FROM thi_data.samples",
}
_END_CONTESTED = f"""
    UPDATE thi_data.samples s SET superseded_at = now() FROM contested c WHERE {_CURRENT};
    INSERT INTO touched SELECT DISTINCT unit_key FROM contested"""


def add(db: Connection, file_id: int, readings: pa.Table) -> tuple[int, int]:
    """Stores those that are alone on a day after their unit's `newest`, and leaves the others in `incoming`.

    Returns how many it stored, and how many of those are not flagged.
    """
    is_later = pc.greater(readings["sampled_on"], readings["newest"]).fill_null(True).to_numpy()
    placed = readings.select(DAY).append_column("row", pa.array(np.arange(len(readings))))
    days = placed.group_by(DAY, use_threads=False).aggregate([("row", "min"), ("row", "count")])
    is_alone = np.zeros(len(readings), bool)
    is_alone[days["row_min"].to_numpy()] = days["row_count"].to_numpy() == 1
    is_new = is_later & is_alone
    readings = readings.drop_columns("newest")
    if not is_new.all():
        write_arrow(db, "incoming", readings.filter(~is_new))
        readings = readings.filter(is_new)
    if len(readings):
        write_arrow(db, "thi_data.samples", with_file_id(readings, file_id))
        write_arrow(db, "touched", pa.table({"unit_key": pc.unique(readings["unit_key"])}))
    return len(readings), int((~readings["excluded"].to_numpy()).sum())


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
    scratch.analyse(db, "incoming", "unit_key, sampled_on")
    db.execute(f"""
        INSERT INTO contested
        SELECT {_DAY}, count(*) AS readings, count(*) = 1 AND NOT bool_or(is_known) AS is_lone FROM (
            SELECT {", ".join(f"c.{name}" for name in DAY)},
                s.unit_key IS NOT NULL AS is_known, ({repeats}) IS TRUE AS is_repeat
            FROM incoming c LEFT JOIN thi_data.samples s ON {_CURRENT} OFFSET 0) compared
        GROUP BY {_DAY} HAVING count(*) > 1 OR NOT bool_and(is_repeat)""")
    scratch.analyse(db, "contested", f"{_DAY}, is_lone")
    db.execute("""
        UPDATE contested c SET is_lone = false FROM thi_data.decisions d
        WHERE is_lone AND (d.unit_key, effective_on, kind) = (c.unit_key, sampled_on, 'exclusion');
        INSERT INTO touched SELECT DISTINCT unit_key FROM contested WHERE is_lone""")
    query = f"""
        WITH lone AS (DELETE FROM contested WHERE is_lone RETURNING {_DAY}), stored AS (
            INSERT INTO thi_data.samples (file_id, {columns})
            SELECT {file_id}, {columns} FROM incoming JOIN lone USING ({_DAY}) RETURNING excluded)
        SELECT count(*) FILTER (WHERE NOT excluded),
            (SELECT count(*) FROM incoming) > (SELECT coalesce(sum(readings), 0) FROM contested)
        FROM stored"""
    return db.execute(query).fetchall()[0]


def withdraw(db: Connection, file_id: int) -> list[int]:
    """Leaves its readings in `taken`, and their days in `contested` with no current row. Returns their units."""
    db.execute(f"""
        WITH gone AS (
            UPDATE thi_data.samples SET withdrawn_at = now(), superseded_at = coalesce(superseded_at, now())
            WHERE file_id = {file_id} AND NOT is_merge AND withdrawn_at IS NULL RETURNING {_COLUMNS})
        INSERT INTO taken SELECT * FROM gone""")
    scratch.analyse(db, "taken", _DAY)
    _contest(db, f"SELECT {_DAY}, count(*) FROM taken GROUP BY {_DAY}")
    return [key for (key,) in db.execute("SELECT DISTINCT unit_key FROM contested")]


def not_said_again(db: Connection, file_id: int, before_file_id: int) -> list[int]:
    """The units of which the file just withdrawn gave a result or an item that no file between the two has given."""

    def covered(names: Iterable[str]) -> str:
        given = (f"(t.{name} IS NULL OR s.{name} IS NOT NULL)" for name in names)
        return " AND ".join(
            [f"s.unit_key = t.unit_key AND s.file_id > {file_id} AND s.file_id < {before_file_id}", *given]
        )

    db.execute(f"""
        DELETE FROM taken t USING thi_data.samples s
        WHERE {IN_FORCE} AND {covered(CATALOGUE)} AND s.slot IS NOT DISTINCT FROM t.slot
          AND (s.sampled_on, s.component, s.series) = (t.sampled_on, t.component, t.series);
        DELETE FROM taken_entries t USING thi_data.nameplates s WHERE {covered(NAMEPLATE)}""")
    return [key for (key,) in db.execute("SELECT unit_key FROM taken UNION SELECT unit_key FROM taken_entries")]


def move(db: Connection, which: str, moved: str, unit_keys: tuple[int, int]) -> None:
    """Hands readings from one unit to another, and leaves their days, at both, in `contested`."""
    _contest(db, f"""
        SELECT either, sampled_on, component, series, count(*)
        FROM thi_data.samples, unnest(ARRAY{list(unit_keys)}) either
        WHERE {which} AND {IN_FORCE} GROUP BY 1, 2, 3, 4""")  # fmt: skip
    # They were never the current rows of the unit that they go to, and none of its decisions has covered them.
    db.execute(f"""
        UPDATE thi_data.samples SET {moved}, superseded_at = loaded_at, excluded_by = NULL
        WHERE {which} AND {IN_FORCE}""")


def end_exclusion(db: Connection, unit_key: int, decision_id: int) -> None:
    """Days with readings that it did not cover are left in `contested`."""
    covered = f"""unit_key = {unit_key} AND excluded_by = {decision_id}
        AND (superseded_at IS NULL OR superseded_at IS NOT NULL)"""
    _contest(db, f"""
        SELECT {_DAY}, count(*) FROM thi_data.samples
        WHERE unit_key = {unit_key} AND {IN_FORCE} AND excluded_by IS DISTINCT FROM {decision_id}
          AND ({_DAY}) IN (SELECT {_DAY} FROM thi_data.samples WHERE {covered}) GROUP BY {_DAY}""")  # fmt: skip
    db.execute(f"UPDATE thi_data.samples SET excluded_by = NULL WHERE {covered}")


def _contest(db: Connection, days: str) -> None:
    db.execute(f"INSERT INTO contested {days}")
    scratch.analyse(db, "contested", _DAY)
    db.execute(_END_CONTESTED)


def contested_days(db: Connection) -> Iterator[pd.DataFrame]:
    """Whole days at a time: the staged readings, with `file_id` missing, the readings in force and the current row.

    Withdrawn readings come too if an exclusion covers them.
    """
    if not db.execute(f"""
        INSERT INTO turns SELECT {_DAY}, sum(readings) OVER (ORDER BY {_DAY})::bigint / {_ROWS_PER_MERGE} FROM contested
        """).rowcount:  # fmt: skip
        return
    turns = db.execute("SELECT turn, min(unit_key), max(unit_key) FROM turns GROUP BY 1 ORDER BY 1").fetchall()
    if len(turns) > 1:
        db.execute("CREATE INDEX by_day ON incoming (unit_key, sampled_on); CREATE INDEX by_turn ON turns (turn)")
    scratch.analyse(db, "turns", f"{_DAY}, turn")
    types = _SOURCE | dict.fromkeys(CATALOGUE, pa.float64()) | dict.fromkeys(("file_id", "excluded_by"), pa.int32())
    types |= dict.fromkeys(("is_merge", "is_current", "is_withdrawn"), pa.bool_())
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
        stored = f"""
            SELECT {_COLUMNS}, file_id, excluded_by, is_merge, superseded_at IS NULL, withdrawn_at IS NOT NULL
            FROM thi_data.samples {these}"""
        query = f"""
            SELECT {_COLUMNS}, NULL::integer AS file_id, NULL::integer AS excluded_by, false AS is_merge,
                false AS is_current, false AS is_withdrawn
            FROM incoming {these}
            UNION ALL {stored} AND superseded_at IS NULL
            UNION ALL {stored} AND superseded_at IS NOT NULL AND NOT is_merge
                AND (withdrawn_at IS NULL OR excluded_by IS NOT NULL)"""
        # The bulk reader has a connection of its own, and would not see this transaction.
        text = io.BytesIO()
        with db.cursor().copy(f"COPY ({query}) TO STDOUT (FORMAT csv, HEADER)") as copy:
            text.writelines(copy)
        text.seek(0)
        rows = csv.read_csv(text, parse_options=csv.ParseOptions(newlines_in_values=True), convert_options=options)
        if len(rows):
            unused = [name for name in CATALOGUE if rows[name].null_count == len(rows)]
            yield rows.drop_columns(unused).to_pandas(date_as_object=False).sort_values("source_row", kind="stable")
    if len(turns) > 1:
        db.execute("DROP INDEX by_day, by_turn")
    scratch.empty(db, "turns")


def store_merged(db: Connection, readings: pd.DataFrame, merged: pd.DataFrame) -> None:
    """`readings` go on record, and `merged` replace their days' current rows."""
    stored = [*_SOURCE, "file_id", "is_merge", "excluded_by", *(name for name in CATALOGUE if name in merged)]
    write_frame(db, "outgoing", readings[stored])
    write_frame(db, "outgoing", merged[stored].assign(is_merge=True, slot=None))
    scratch.analyse(db, "outgoing", "unit_key, sampled_on, is_merge")
    columns = ", ".join(stored)
    db.execute(f"""
        UPDATE thi_data.samples s SET superseded_at = now() FROM outgoing c WHERE c.is_merge AND {_CURRENT};
        INSERT INTO thi_data.samples ({columns}, superseded_at)
        SELECT {columns}, CASE WHEN NOT is_merge THEN now() END FROM outgoing;
        INSERT INTO touched SELECT DISTINCT unit_key FROM outgoing WHERE is_merge""")
    scratch.empty(db, "outgoing")


def tell_the_night(db: Connection, newest_old_key: int) -> int:
    """Marks the units that have news, and counts them. Those past that key were entered just now, and need no mark."""
    scratch.analyse(db, "touched")
    query = f"""
        UPDATE thi_data.units u SET revision = revision + 1, listed = {LISTED}
        WHERE unit_key <= %s AND unit_key IN (SELECT unit_key FROM touched)"""
    return db.execute(query, (newest_old_key,)).rowcount
