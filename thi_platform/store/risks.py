"""Publishing the units' risks, and what the planner reads and writes."""

from datetime import date
from typing import Any, NamedTuple

import pandas as pd

from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.fleet import Ints
from thi_platform.domain.tasks import TREATMENTS
from thi_platform.store.bulk import read_frame, write_frame
from thi_platform.store.connection import Connection
from thi_platform.store.fleet import AMONG_KEYS, Keys, among, read_keys
from thi_platform.store.runs import hold_run
from thi_platform.store.totals import delete_results


class Basis(NamedTuple):
    year: int
    costs: str


def read_basis(db: Connection) -> Basis | None:
    found = db.execute("SELECT year, costs FROM thi_data.risk_basis").fetchone()
    return Basis(*found) if found else None


def keys_left_by(db: Connection, run_id: int) -> Ints:
    """The graded units for which this run has written no risk."""
    query = """
        SELECT unit_key FROM thi_data.scores s WHERE run_id < %(run)s
        AND NOT EXISTS (SELECT FROM thi_data.risks r WHERE r.unit_key = s.unit_key AND r.run_id = %(run)s)"""
    return read_keys(db, query, {"run": run_id})


def write_risks(db: Connection, run_id: int, rows: pd.DataFrame) -> None:
    with db.transaction():
        hold_run(db, run_id)
        write_frame(db, "thi_data.risks", rows.assign(run_id=run_id))


def delete_earlier(db: Connection, run_id: int) -> None:
    delete_results(db, "risks", "run_id < %(run)s", {"run": run_id})


def sum_in_service(db: Connection) -> tuple[int, float]:
    """The number of units, and their relative risks."""
    query = "SELECT coalesce(sum(units), 0), coalesce(sum(relative_risk), 0) FROM thi_data.risk_totals WHERE in_service"
    return db.execute(query).fetchall()[0]


def write_basis(db: Connection, as_of: date, costs: str, currency: str, scale: float) -> None:
    """Also enters the day in the fleet's history."""
    db.execute("DELETE FROM thi_data.risk_basis")
    db.execute(
        "INSERT INTO thi_data.risk_basis (year, costs, currency, scale) VALUES (%s, %s, %s, %s)",
        (as_of.year, costs, currency, scale),
    )
    db.execute("DELETE FROM thi_data.risk_history WHERE as_of >= %s", (as_of,))
    db.execute(
        """INSERT INTO thi_data.risk_history (as_of, grade, units, major_failures_per_year, risk_per_year, currency)
           SELECT %s, grade, sum(units), sum(relative_risk) * %s, sum(risk_per_year), %s
           FROM thi_data.risk_totals WHERE in_service GROUP BY grade""",
        (as_of, scale, currency),
    )


def keys_in_service(db: Connection, run_id: int) -> Ints:
    return read_keys(db, "SELECT unit_key FROM thi_data.scores WHERE in_service AND run_id <= %(run)s", {"run": run_id})


def read_serious_findings(db: Connection, keys: Keys) -> pd.DataFrame:
    """The published ones with a floor of 3 or worse, the worst of each unit first."""
    query = f"""
        SELECT unit_key, component, measurement, rule, value, limit_value, floor, measured_on, text
        FROM thi_data.findings
        WHERE floor >= 3 AND run_id <= (SELECT run_id FROM thi_data.published) AND {AMONG_KEYS}
        ORDER BY unit_key, place"""
    return read_frame(db, query, among(keys))


def keys_with_oil_treated(db: Connection, as_of: date) -> Ints:
    """Units whose oil has been treated or changed since it was last sampled, and that await no other treatment."""
    query = f"""
        SELECT DISTINCT unit_key FROM thi_data.decisions w JOIN thi_data.diagnostics d USING (unit_key)
        WHERE (kind = 'oil_change' OR task = ANY(%(treatments)s)) AND revoked_at IS NULL
            AND run_id <= (SELECT run_id FROM thi_data.published)
            AND effective_on BETWEEN CASE coalesce(component, '{MAIN_TANK}') WHEN '{MAIN_TANK}' THEN oil_sampled_on
                ELSE greatest(oil_sampled_on, tap_changer_sampled_on) END AND %(as_of)s
            AND NOT EXISTS (SELECT FROM thi_data.tasks t
                            WHERE (t.unit_key, t.run_id) = (d.unit_key, d.run_id) AND t.task = ANY(%(treatments)s))"""
    return read_keys(db, query, {"as_of": as_of, "treatments": list(map(str, TREATMENTS))})


def write_plan(db: Connection, plan: dict[str, Any], details: dict[str, pd.DataFrame]) -> int:
    """`plan` is a row of `plans`, and `details` has the rows of its other tables. Returns its id."""
    values = ", ".join(f"%({name})s" for name in plan)
    with db.transaction():
        query = f"INSERT INTO thi_data.plans ({', '.join(plan)}) VALUES ({values}) RETURNING plan_id"
        plan_id = db.execute(query, plan).fetchall()[0][0]
        for table, rows in details.items():
            write_frame(db, f"thi_data.{table}", rows.assign(plan_id=plan_id))
    return plan_id
