"""The fleet's totals. Keeping them costs in step with what a run scored, and reading them is the same at any size."""

from typing import Any, NamedTuple

from thi_platform.domain.measurements import TEST_PANELS
from thi_platform.store.connection import Connection
from thi_platform.store.units import Row, rows

_DAYS = ", ".join(f"{panel}_sampled_on" for panel in TEST_PANELS)
_PANEL = "CASE " + " ".join(f"WHEN {panel}_sampled_on IS NOT NULL THEN '{panel}'" for panel in TEST_PANELS) + " END"
_GRADE_KEY = "grade, in_service, evidence, last_gas_on"
_RISK_KEY = "in_service, grade, band, criticality"


class _Tally(NamedTuple):
    totals: str
    key: str
    reads: str
    """The columns of the results that `counts` needs."""
    counts: str
    """A query for each key in `counted`, and its `amounts`."""
    amounts: tuple[str, ...] = ("units",)


_COUNTED = {
    "scores": _Tally(
        "grade_totals",
        _GRADE_KEY,
        _GRADE_KEY,
        "SELECT coalesce(grade, 0), in_service, evidence, coalesce(last_gas_on, '-infinity'), count(*) "
        f"FROM counted GROUP BY {_GRADE_KEY}",
    ),
    "diagnostics": _Tally(
        "panel_totals",
        "panel, sampled_on",
        _DAYS,
        f"SELECT {_PANEL}, coalesce({_DAYS}), count(*) FROM counted "
        f"GROUP BY GROUPING SETS ({_DAYS}) HAVING coalesce({_DAYS}) IS NOT NULL",
    ),
    "risks": _Tally(
        "risk_totals",
        _RISK_KEY,
        f"{_RISK_KEY}, relative_risk, risk_per_year",
        f"SELECT {_RISK_KEY}, count(*), sum(relative_risk), sum(risk_per_year) FROM counted GROUP BY {_RISK_KEY}",
        ("units", "relative_risk", "risk_per_year"),
    ),
}
_IS_LATE = "as_of - stale_after_days >"


def count_in(db: Connection, run_id: int) -> None:
    """Adds the results of a run that is being published."""
    for table, tally in _COUNTED.items():
        _count(db, tally, 1, f"SELECT {tally.reads} FROM thi_data.{table} WHERE run_id = %(id)s", {"id": run_id})


def delete_results(db: Connection, table: str, which: str, params: dict[str, Any]) -> None:
    """The only way to delete published results, since it takes them out of the totals too."""
    deletion = f"DELETE FROM thi_data.{table} WHERE {which}"
    if tally := _COUNTED.get(table):
        _count(db, tally, -1, f"{deletion} RETURNING {tally.reads}", params)
        db.execute(f"DELETE FROM thi_data.{tally.totals} WHERE units = 0")
    else:
        db.execute(deletion, params)


def _count(db: Connection, tally: _Tally, sign: int, results: str, params: dict[str, Any]) -> None:
    totals, key, _, counts, amounts = tally
    columns = ", ".join([key, *amounts])
    signed = ", ".join(f"{sign} * {name}" for name in amounts)
    added = ", ".join(f"{name} = t.{name} + excluded.{name}" for name in amounts)
    db.execute(
        f"""WITH counted AS ({results})
            INSERT INTO thi_data.{totals} AS t ({columns})
            SELECT {key}, {signed} FROM ({counts}) c ({columns})
            ON CONFLICT ({key}) DO UPDATE SET {added}""",
        params,
    )


def by_grade(db: Connection) -> list[Row]:
    """`units` for each `grade`, `in_service` and `evidence` of thi.fleet_health."""
    query = f"""
        SELECT nullif(grade, 0) AS grade, in_service, sum(units) AS units,
            CASE WHEN isfinite(last_gas_on) AND {_IS_LATE} last_gas_on THEN 'stale' ELSE evidence END AS evidence
        FROM thi_data.grade_totals, thi_data.published GROUP BY 1, 2, 4"""
    return rows(db, query)


def by_panel(db: Connection) -> list[Row]:
    """For each `panel` with a result: the units that have `ever` had one, those that had one `lately`, its `newest`."""
    query = f"""
        SELECT panel, sum(units) AS ever, max(sampled_on) AS newest,
            coalesce(sum(units) FILTER (WHERE NOT {_IS_LATE} sampled_on), 0) AS lately
        FROM thi_data.panel_totals, thi_data.published GROUP BY panel"""
    return rows(db, query)
