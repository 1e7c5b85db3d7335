"""Reading the work list."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date
from typing import TYPE_CHECKING

from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.tasks import HIGH, Task
from thi_platform.store.connection import Connection
from thi_platform.store.units import Row, rows

if TYPE_CHECKING:
    import pandas as pd

_CHOSEN = """(%(station)s::text IS NULL OR lower(station) = lower(%(station)s))
    AND (%(unit_id)s::text IS NULL OR unit_id = %(unit_id)s) AND (%(task)s::text IS NULL OR task = %(task)s)"""
_ORDER = "ORDER BY priority DESC, due_on, unit_id, component, task"


@dataclass(frozen=True)
class Choice:
    until: date
    station: str | None = None
    unit_id: str | None = None
    task: str | None = None


def due(db: Connection, choice: Choice, most: int) -> list[Row]:
    query = f"SELECT * FROM thi.work_list WHERE due_on <= %(until)s AND {_CHOSEN} {_ORDER} LIMIT %(most)s"
    return rows(db, query, asdict(choice) | {"most": most})


def due_at(db: Connection, choice: Choice, stations: Sequence[str], unit_ids: Sequence[str], most: int) -> list[Row]:
    """What is due at these stations and on these units."""
    query = f"""
        SELECT * FROM thi.work_list WHERE due_on <= %(until)s AND {_CHOSEN} AND unit_id = ANY(
            %(units)s::text[] || ARRAY(SELECT unit_id FROM thi_data.units WHERE station = ANY(%(stations)s::text[])))
        {_ORDER} LIMIT %(most)s"""
    return rows(db, query, asdict(choice) | {"stations": list(stations), "units": list(unit_ids), "most": most})


def count_due(db: Connection, choice: Choice) -> int:
    # With no station or unit to match, the index of due dates is enough.
    named = choice.station or choice.unit_id or choice.task
    source = (
        f"thi.work_list WHERE {_CHOSEN}"
        if named
        else "thi_data.tasks WHERE run_id <= (SELECT run_id FROM thi_data.published)"
    )
    return db.execute(f"SELECT count(*) FROM {source} AND due_on <= %(until)s", asdict(choice)).fetchall()[0][0]


def has_station(db: Connection, station: str) -> bool:
    query = "SELECT FROM thi_data.units WHERE listed AND lower(station) = lower(%s) LIMIT 1"
    return db.execute(query, (station,)).rowcount > 0


def gas_candidates(db: Connection, choice: Choice) -> "pd.DataFrame":
    """Each main tank in service and each other component that cannot wait, with what `best_first` weighs."""
    from thi_platform.store.bulk import read_frame

    query = f"""
        SELECT unit_id, component, p_gas_fault_1y AS p_1y, (%(until)s::date - counted_from)::float8 AS waited_days,
            CASE WHEN due_on <= %(until)s THEN priority ELSE 0 END AS pressing,
            EXISTS (SELECT FROM thi_data.tasks c WHERE (c.unit_key, c.run_id) = (t.unit_key, t.run_id)
                    AND c.task = '{Task.CONFIRM_IN_SERVICE}') AS unconfirmed
        FROM thi_data.tasks t JOIN thi_data.units USING (unit_key) LEFT JOIN thi_data.outlooks USING (unit_key, run_id)
        WHERE run_id <= (SELECT run_id FROM thi_data.published) AND task = '{Task.SAMPLE_GAS}' AND {_CHOSEN}
            AND (component = '{MAIN_TANK}' OR priority >= {HIGH} AND due_on <= %(until)s)
        ORDER BY unit_key, component"""
    return read_frame(db, query, asdict(choice))


def gas_samples_of(db: Connection, unit_ids: Sequence[str], components: Sequence[str]) -> list[Row]:
    """One for each pair of a unit and a component."""
    query = f"""
        SELECT * FROM thi.work_list JOIN unnest(%s::text[], %s::text[]) chosen (unit_id, component)
        USING (unit_id, component) WHERE task = '{Task.SAMPLE_GAS}' {_ORDER}"""
    return rows(db, query, (list(unit_ids), list(components)))
