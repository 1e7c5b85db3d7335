"""What the manager's page shows. Nothing here reads a large fleet."""

from dataclasses import asdict

from thi_platform.store.connection import Connection
from thi_platform.store.plans import list_plans, read_plan
from thi_platform.store.units import Row, rows

MOST_AT_RISK = 10
# With no plan to take it from, the forecast is summed only for a fleet of up to this size.
_FORECAST_UP_TO_UNITS = 5_000

_MATRIX = """
    SELECT band, criticality, sum(units) AS units, sum(risk_per_year) AS risk_per_year
    FROM thi_data.risk_totals WHERE in_service GROUP BY band, criticality"""
# The first day, and then the last of each week.
_TREND = """
    SELECT as_of, sum(units) AS units, coalesce(sum(units) FILTER (WHERE grade >= 4), 0) AS bad_units,
        sum(risk_per_year) AS risk_per_year, sum(major_failures_per_year) AS major_failures, currency
    FROM thi_data.risk_history
    WHERE as_of IN (SELECT max(as_of) FROM thi_data.risk_history GROUP BY date_trunc('week', as_of)
                    UNION SELECT min(as_of) FROM thi_data.risk_history)
    GROUP BY as_of, currency ORDER BY as_of"""
# Default costs make many risks equal, so more are read, and ranked by their evidence.
_MOST_AT_RISK = """
    SELECT r.*, h.action AS advice, h.evidence, h.last_gas_on, p.work, p.year, p.cost, l.why AS left_out
    FROM (SELECT unit_id, station, grade, cnaim_band, p_major_failure, risk_per_year, replacement_cost
          FROM thi.unit_risk WHERE risk_per_year > 0 ORDER BY risk_per_year DESC LIMIT 10 * %(most)s) r
    JOIN thi.fleet_health h USING (unit_id)
    LEFT JOIN thi.plan_units p ON p.unit_id = r.unit_id AND p.plan_id = %(plan)s
    LEFT JOIN thi.plan_left_out l ON l.unit_id = r.unit_id AND l.plan_id = %(plan)s
    ORDER BY r.risk_per_year DESC, h.evidence = 'stale', h.health_index DESC, r.unit_id LIMIT %(most)s"""
_FORECAST = """
    SELECT 'do nothing' AS strategy, year, sum(risk_per_year) AS fleet_risk
    FROM thi.risk_forecast GROUP BY year ORDER BY year"""


def read_manager(db: Connection) -> Row:
    """`trend` is empty until a unit in service has been graded, and `plan` None until one is made."""
    matrix, newest = rows(db, _MATRIX), list_plans(db, 1)
    plan = read_plan(db, newest[0]["plan_id"], 0) if newest else None
    is_small = sum(cell["units"] for cell in matrix) <= _FORECAST_UP_TO_UNITS
    return {
        "matrix": matrix,
        "trend": rows(db, _TREND) if matrix else [],
        "units": rows(db, _MOST_AT_RISK, {"most": MOST_AT_RISK, "plan": newest[0]["plan_id"] if newest else 0}),
        "plan": asdict(plan) if plan else None,
        "years": plan.years if plan else rows(db, _FORECAST) if is_small else [],
    }
