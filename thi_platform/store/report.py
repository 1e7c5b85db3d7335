"""What the pages show of the fleet and of its units. PostgreSQL writes the large parts as JSON, a list a column."""

from collections.abc import Sequence

from thi_platform.alerts.kinds import CRITICAL
from thi_platform.domain.components import MAIN_TANK, MONITOR
from thi_platform.domain.electrical import READING
from thi_platform.domain.grades import MODERATE
from thi_platform.domain.measurements import CATALOGUE, TEST_PANELS
from thi_platform.domain.severity import Severity
from thi_platform.store import listings, totals
from thi_platform.store.connection import Connection
from thi_platform.store.paging import Listing
from thi_platform.store.units import Row, rows

MOST_SAMPLES, MOST_READINGS, MOST_CHANGES, MOST_ISSUES = 60, 200, 20, 100_000


def _for_each_unit(query: str) -> str:
    return f"SELECT u.unit_id, each.* FROM thi_data.units u CROSS JOIN LATERAL ({query}) each"


_OF_OIL_SAMPLES = tuple(name for name, entry in CATALOGUE.items() if entry.panel in ("gas", "oil", "furan"))
_SHOWN = f"""unit_key = u.unit_key AND superseded_at IS NULL AND {READING} IS NULL
    AND sampled_on <= (SELECT as_of FROM thi_data.published)"""
_BY_MONITOR = f"component = '{MAIN_TANK}' AND series = '{MONITOR}'"
# A monitor's older days are left out before the rows are numbered, since sorting them is most of a report's time.
_SAMPLES = f"""
    SELECT sampled_on, component, nullif(series, '') AS series,
        nullif(excluded OR excluded_by IS NOT NULL, false) AS excluded,
        (SELECT json_object_agg(split_part(bound, ' ', 1), substr(bound, strpos(bound, ' ') + 1))
         FROM unnest(string_to_array(qualifiers, '; ')) bound) AS bounds,
        {", ".join(CATALOGUE)}
    FROM (
        SELECT *, row_number() OVER (PARTITION BY component, series ORDER BY sampled_on DESC) AS age
        FROM thi_data.samples
        WHERE {_SHOWN} AND NOT ({_BY_MONITOR} AND sampled_on <= coalesce((
            SELECT sampled_on FROM thi_data.samples WHERE {_SHOWN} AND {_BY_MONITOR}
            ORDER BY sampled_on DESC OFFSET {MOST_SAMPLES} LIMIT 1), '-infinity'))
    ) s WHERE age <= {MOST_SAMPLES}"""

# What a unit's page has besides its rows of the lists. Each query has a `unit_id`.
DETAILS = {
    "diagnostics": f"""
        SELECT unit_id, dga_status, rise_unconfirmed, o2_n2_ratio, preservation, age_band, above_table3, above_table4,
            tdcg_ppm, tdcg_condition, duval_triangle, duval_pentagon, triangle_ch4_pct, triangle_c2h4_pct,
            triangle_c2h2_pct, pentagon_x, pentagon_y, co2_co_ratio, c2h2_h2_ratio, gas_factor, gas_factor_grade,
            triangle_on, pentagon_on, duval_triangle_4, duval_triangle_5, duval_pentagon_2, dp_on,
            relative_saturation_pct, voltage_class, oil_class, dp, worst_furan_ppm, electrical_class, inspection_class,
            to_json(string_to_array(components, ', ')) AS points_to,
            {", ".join(f"{panel}_sampled_on" for panel in TEST_PANELS)}
        FROM thi.unit_diagnostics""",
    "findings": """
        SELECT unit_id, rank, component, measurement, value, limit_value, measured_on, floor, text FROM thi.findings""",
    "samples": _for_each_unit(_SAMPLES),
    "imputed": f"""
        SELECT unit_id, measurement, round(value::numeric, 3) AS value, round(low::numeric, 3) AS low,
            round(high::numeric, 3) AS high
        FROM thi.unit_inputs WHERE source = 'imputed' AND measurement IN {_OF_OIL_SAMPLES}""",
    "history": _for_each_unit(f"""
        SELECT run_id, as_of, grade, previous_grade, health_index, cause, last_sampled_on FROM thi.health_history
        WHERE unit_id = u.unit_id ORDER BY run_id DESC LIMIT {MOST_CHANGES}"""),
    "responses": """
        SELECT unit_id, event_id, alert_id, kind, event, happened_at::date AS happened_on, who, note
        FROM thi.alert_history WHERE who IS NOT NULL OR event = 'resolved'""",
    "outlook": """
        SELECT unit_id, round(p_gas_fault_1y::numeric, 4) AS p_1y, round(p_gas_fault_2y::numeric, 4) AS p_2y, drivers,
            counted_from, paper_years_left, paper_years_left_low, paper_years_left_high
        FROM thi.unit_outlook""",
    "risk": """
        SELECT unit_id, round(cnaim_score::numeric, 1) AS cnaim_score, cnaim_band, currency, assumed,
            round(p_major_failure::numeric, 4) AS p_major_failure, round(risk_per_year) AS risk_per_year,
            round(replacement_cost) AS replacement_cost
        FROM thi.unit_risk""",
    "readings": _for_each_unit(f"""
        SELECT component, sampled_on, test, concat_ws(', ', mode, winding, 'tap ' || tap, phase, label) AS place,
            value, unit_of_measure, is_reference
        FROM thi.electrical_readings WHERE unit_id = u.unit_id ORDER BY sampled_on DESC LIMIT {MOST_READINGS}"""),
    "pending": """
        SELECT unit_id FROM thi_data.units u WHERE listed AND NOT EXISTS (
            SELECT FROM thi_data.scores s WHERE (s.unit_key, s.revision) = (u.unit_key, u.revision)
              AND run_id <= (SELECT run_id FROM thi_data.published))""",
}


def read_tables(db: Connection, unit_ids: Sequence[str], lists: Sequence[Listing]) -> dict[str, str]:
    """Those units' rows of each list and detail, as JSON with a list for each column that is not NULL throughout."""
    tables = {}
    for name, source in ({listing.name: listing.source for listing in lists} | DETAILS).items():
        shown = f"({source}) shown WHERE unit_id = ANY(%(ids)s::text[])"
        names = [column.name for column in db.execute(f"SELECT * FROM {shown} LIMIT 0", {"ids": []}).description or ()]
        columns = ", ".join(f'CASE WHEN count("{each}") > 0 THEN json_agg("{each}") END AS "{each}"' for each in names)
        # OFFSET keeps a subquery from being run once for the count and again for the list.
        query = f"SELECT row_to_json(t)::text FROM (SELECT {columns} FROM (SELECT * FROM {shown} OFFSET 0) rows) t"
        tables[name] = db.execute(query, {"ids": list(unit_ids)}).fetchall()[0][0]
    return tables


def read_limit_classes(db: Connection, unit_ids: Sequence[str]) -> list[Row]:
    """What chose each unit's limits."""
    query = """
        SELECT unit_id, fluid, rated_kv, d.preservation, age_band
        FROM thi.unit_diagnostics d JOIN thi_data.units USING (unit_id) WHERE unit_id = ANY(%s::text[])"""
    return rows(db, query, (list(unit_ids),))


def worst_units(db: Connection, most: int) -> list[str]:
    """Those in service come first."""
    query = "SELECT unit_id FROM thi.fleet_health WHERE in_service = %s ORDER BY health_index DESC LIMIT %s"
    chosen: list[str] = []
    for in_service in (True, False):
        chosen += [unit_id for (unit_id,) in db.execute(query, (in_service, most - len(chosen)))]
    return chosen


def grades_changed_since(db: Connection, run_id: int, most: int) -> list[Row]:
    """The worst first. `total` is how many there are in all."""
    query = f"""
        SELECT unit_id, grade, previous_grade, cause, reason, count(*) OVER () AS total FROM (
            SELECT unit_id, run_id, grade, previous_grade, health_index, cause, reason FROM thi.health_history
            WHERE run_id > %(run)s AND (grade IS DISTINCT FROM previous_grade OR cause = 'first result')
            UNION
            SELECT unit_id, run_id, grade, previous_grade, health_index, cause, reason
            FROM ({listings.changes.source}) c WHERE run_id > %(run)s AND grade >= {MODERATE}) changed
        ORDER BY health_index DESC, unit_id LIMIT %(most)s"""
    return rows(db, query, {"run": run_id, "most": most})


def read_summary(db: Connection) -> Row:
    """Of the whole fleet. `run_id`, `as_of` and `limits_version` are None until there are results."""
    # New limits have every unit scored again, so any one score gives the version.
    run = """
        SELECT run_id, as_of, stale_after_days,
            (SELECT limits_version FROM thi_data.scores s WHERE s.run_id <= p.run_id ORDER BY unit_key LIMIT 1),
            (SELECT error FROM thi_data.runs r WHERE r.run_id > coalesce(p.run_id, 0) AND status = 'failed'
               AND job = 'nightly' ORDER BY r.run_id DESC LIMIT 1) AS night_error
        FROM (SELECT) always LEFT JOIN thi_data.published p ON true"""
    groups = totals.by_grade(db)
    return rows(db, run)[0] | {"units": sum(group["units"] for group in groups), "groups": groups}


def read_urgent_counts(db: Connection) -> Row:
    """`critical` alerts and `late` tasks, each from an index."""
    query = f"""
        SELECT
            (SELECT count(*) FROM thi_data.alerts
             WHERE resolved_at IS NULL AND priority >= {Severity.CRITICAL:d} AND severity = '{CRITICAL}') AS critical,
            (SELECT count(*) FROM thi_data.tasks
             WHERE due_on < (SELECT as_of FROM thi_data.published)
               AND run_id <= (SELECT run_id FROM thi_data.published)) AS late"""
    return rows(db, query)[0]


def read_coverage(db: Connection) -> Row:
    issues = f"SELECT count(*) FROM (SELECT FROM thi.data_issues LIMIT {MOST_ISSUES}) i"
    return {"panels": totals.by_panel(db), "issues": db.execute(issues).fetchall()[0][0], "most_issues": MOST_ISSUES}
