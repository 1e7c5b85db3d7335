"""Writing a run's results out of sight, and publishing them at once."""

from collections.abc import Sequence
from datetime import date

import pandas as pd
import pyarrow as pa

from thi_platform.domain.fleet import Ints
from thi_platform.store.bulk import read_arrow, write_arrow, write_frame
from thi_platform.store.connection import Connection
from thi_platform.store.fleet import AMONG_KEYS, Keys, among, read_keys
from thi_platform.store.runs import CURRENT_TABLES, RESULT_TABLES, finish_run, hold_run
from thi_platform.store.totals import count_in, delete_results

_PUBLISHED_RUN = "(SELECT run_id FROM thi_data.published)"
_UNLISTED = "ARRAY(SELECT unit_key FROM thi_data.units WHERE NOT listed)"
_OF_RUN_AND_RANGE = "run_id = %(run_id)s AND unit_key BETWEEN %(first)s AND %(last)s"
_HISTORY_COLUMNS = (
    "unit_key, run_id, grade, previous_grade, limits_grade, p_high_risk, health_index, last_sampled_on, model_id, "
    "reason, limits_version, cause"
)
REPLAY_COLUMNS = (
    "unit_key", "grade", "ageing_grade", "condition_grade", "limits_grade", "p_high_risk", "health_index",
    "last_sampled_on", "last_gas_on", "evidence", "reason",
)  # fmt: skip


def outdated_unit_keys(db: Connection, as_of: date) -> Ints:
    """Units whose records have changed since they were scored, or for which a later record now counts."""
    query = f"""
        SELECT unit_key FROM thi_data.units u
        WHERE listed AND NOT EXISTS (
            SELECT FROM thi_data.scores s
            WHERE s.unit_key = u.unit_key AND s.revision = u.revision AND s.run_id <= {_PUBLISHED_RUN}
              AND coalesce(s.rescore_on > %(as_of)s, true))"""
    return read_keys(db, query, {"as_of": as_of})


def read_previous(db: Connection, unit_keys: Keys, columns: Sequence[str]) -> pd.DataFrame:
    """The published scores of these units, in their order, with an empty row for a unit that has none."""
    query = (
        f"SELECT unit_key, {', '.join(columns)} FROM thi_data.scores WHERE run_id <= {_PUBLISHED_RUN} AND {AMONG_KEYS}"
    )
    # A float cannot hold a 64-bit hash.
    types = {pa.int64(): pd.Int64Dtype()}.get
    found = read_arrow(db, query, among(unit_keys)).to_pandas(date_as_object=False, types_mapper=types)
    return found.set_index("unit_key").reindex(unit_keys).reset_index(drop=True)


def write_results(
    db: Connection, run_id: int, scores: pd.DataFrame, details: dict[str, pd.DataFrame], inputs: dict[str, pa.Array]
) -> None:
    """One batch, whole or not at all. Writing it again replaces it, so a step can be retried.

    `details` has the rows of other CURRENT_TABLES, each indexed by its unit's position in `scores`.
    """
    keys = pd.DataFrame({"unit_key": scores["unit_key"], "run_id": run_id}, dtype="int32")
    batch = {"run_id": run_id, "first": int(keys["unit_key"].min()), "last": int(keys["unit_key"].max())}
    with db.transaction():
        hold_run(db, run_id)
        for table in RESULT_TABLES:
            db.execute(f"DELETE FROM thi_data.{table} WHERE {_OF_RUN_AND_RANGE}", batch)
        write_frame(db, "thi_data.scores", scores.assign(run_id=run_id))
        for table, rows in details.items():
            write_frame(
                db, f"thi_data.{table}", rows.assign(unit_key=keys["unit_key"].to_numpy()[rows.index], run_id=run_id)
            )
        write_arrow(db, "thi_data.score_inputs", pa.table({name: keys[name].to_numpy() for name in keys} | inputs))
        db.execute(
            f"INSERT INTO thi_data.history ({_HISTORY_COLUMNS}) "
            f"SELECT {_HISTORY_COLUMNS} FROM thi_data.scores WHERE changed AND {_OF_RUN_AND_RANGE}",
            batch,
        )


def count_written(db: Connection, run_id: int) -> int:
    return db.execute("SELECT count(*) FROM thi_data.scores WHERE run_id = %s", (run_id,)).fetchall()[0][0]


def publish(db: Connection, run_id: int, as_of: date, basis: str, stale_after_days: int, units_scored: int) -> None:
    """Call it in a transaction."""
    hold_run(db, run_id)
    count_in(db, run_id)
    replaced = (
        f"run_id <= {_PUBLISHED_RUN} AND unit_key IN (SELECT unit_key FROM thi_data.scores WHERE run_id = %(id)s)"
    )
    for table in CURRENT_TABLES:
        delete_results(db, table, replaced, {"id": run_id})
        delete_results(db, table, f"unit_key = ANY({_UNLISTED})", {})
    db.execute("DELETE FROM thi_data.published")
    db.execute(
        "INSERT INTO thi_data.published (run_id, as_of, basis, stale_after_days) VALUES (%s, %s, %s, %s)",
        (run_id, as_of, basis, stale_after_days),
    )
    finish_run(db, run_id, "published", units_scored)


def refresh_statistics(db: Connection) -> None:
    """After bulk writes, and before anything plans a join on them."""
    keys = ", ".join(f"thi_data.{table} (unit_key, run_id)" for table in RESULT_TABLES)
    # A tenth of the usual sample is ample for two integer keys.
    db.execute(f"SET LOCAL default_statistics_target = 10; ANALYZE {keys}")


def clear_replay(db: Connection) -> None:
    db.execute("DELETE FROM thi_data.replay")


def write_replay(db: Connection, scores: pd.DataFrame, as_of: date, stale_after_days: int) -> None:
    rows = scores[list(REPLAY_COLUMNS)].assign(as_of=pd.Timestamp(as_of), stale_after_days=stale_after_days)
    write_frame(db, "thi_data.replay", rows)
