"""What the fleet report shows, read in one snapshot. PostgreSQL writes the large parts as JSON, a list a column."""

from collections.abc import Iterable
from dataclasses import dataclass

from thi_platform.domain.measurements import COMBUSTIBLE_GASES
from thi_platform.store import alerts, totals
from thi_platform.store.connection import Connection
from thi_platform.store.units import Row, rows

MOST_SAMPLES, MOST_CHANGES, MOST_ISSUES = 60, 20, 100_000

_UNIT = """
    unit_id station maker year_built rated_kv criticality in_service grade computed_grade overridden limits_grade
    ageing_grade condition_grade p_very_good p_good p_moderate p_bad p_very_bad p_high_risk health_index
    health_index_low health_index_high evidence reason action next_test drivers unfamiliar_inputs last_sampled_on
    data_issues"""
_DIAGNOSTICS = """
    unit_id dga_status rise_unconfirmed o2_n2_ratio preservation age_band above_table3 above_table4 tdcg_ppm
    tdcg_condition duval_triangle duval_pentagon triangle_ch4_pct triangle_c2h4_pct triangle_c2h2_pct pentagon_x
    pentagon_y co2_co_ratio c2h2_h2_ratio gas_factor gas_factor_grade voltage_class oil_class dp worst_furan_ppm
    electrical_class inspection_class findings components gas_sampled_on oil_sampled_on furan_sampled_on"""
_ALERT = "alert_id unit_id kind severity priority message action due_on acknowledged_by still_applies awaits"
_DECISION = "unit_id kind component effective_on until grade state who why"
_CHANGE = "unit_id as_of grade previous_grade health_index cause last_sampled_on"


@dataclass(frozen=True)
class Snapshot:
    summary: Row
    """Of the whole fleet."""
    fluids: dict[str, str]
    """The fluid of each unit that is shown."""
    tables: dict[str, str]
    """JSON, for the units that are shown."""


def read_snapshot(db: Connection, whole_up_to: int, worst: int, charted: tuple[str, ...]) -> Snapshot:
    """All units of a fleet of up to `whole_up_to`, else the `worst`."""
    with db.transaction():
        db.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        # Compiling these wide aggregates takes longer than running them.
        db.execute("SET LOCAL jit = off")
        summary = _summary(db)
        order = "health_index DESC" if summary["units"] > whole_up_to else "unit_key"
        chosen = f"""
            SELECT unit_key, unit_id, fluid FROM thi_data.scores s JOIN thi_data.units USING (unit_key)
            WHERE run_id <= %s ORDER BY {order} LIMIT %s"""
        most = worst if summary["units"] > whole_up_to else whole_up_to
        units = db.execute(chosen, (summary["run_id"], most)).fetchall()
        params = {
            "keys": [unit[0] for unit in units],
            "ids": [unit[1] for unit in units],
            "as_of": summary["as_of"],
            "charted": list(charted),
        }
        tables = {
            name: db.execute(_by_column(columns, source), params).fetchall()[0][0]
            for name, (columns, source) in _queries(charted).items()
        }
    return Snapshot(summary, {unit_id: fluid for _, unit_id, fluid in units}, tables)


def _queries(charted: tuple[str, ...]) -> dict[str, tuple[Iterable[str], str]]:
    shown = "unit_id = ANY(%(ids)s::text[])"
    derived = {"tdcg_ppm": f"greatest(tdcg_ppm, round(({' + '.join(COMBUSTIBLE_GASES)})::numeric, 2)) AS tdcg_ppm"}
    values = ", ".join(derived.get(name, name) for name in charted)
    samples = f"""
        thi_data.units u CROSS JOIN LATERAL (
            SELECT sampled_on, nullif(excluded OR excluded_by IS NOT NULL, false) AS excluded, {values}
            FROM thi_data.samples
            WHERE unit_key = u.unit_key AND superseded_at IS NULL AND sampled_on <= %(as_of)s
            ORDER BY sampled_on DESC LIMIT {MOST_SAMPLES}) s
        WHERE unit_key = ANY(%(keys)s::integer[])"""
    imputed = f"""(
        SELECT unit_id, measurement, round(value::numeric, 3) AS value, round(low::numeric, 3) AS low,
            round(high::numeric, 3) AS high
        FROM thi.unit_inputs WHERE {shown} AND source = 'imputed' AND measurement = ANY(%(charted)s)) i"""
    history = f"""(
        SELECT *, row_number() OVER (PARTITION BY unit_id ORDER BY run_id DESC) AS age
        FROM thi.health_history WHERE {shown}) h WHERE age <= {MOST_CHANGES}"""
    return {
        "units": (_UNIT.split(), f"thi.fleet_health WHERE {shown}"),
        "diagnostics": (_DIAGNOSTICS.split(), f"thi.unit_diagnostics WHERE {shown}"),
        "alerts": (_ALERT.split(), f"thi.open_alerts WHERE {shown}"),
        "decisions": (_DECISION.split(), f"thi.decisions WHERE {shown} AND revoked_at IS NULL"),
        "history": ([*_CHANGE.split(), "run_id"], history),
        "imputed": (("unit_id", "measurement", "value", "low", "high"), imputed),
        "samples": (("unit_id", "sampled_on", "excluded", *charted), samples),
    }


def _by_column(columns: Iterable[str], source: str) -> str:
    """A column that is NULL throughout is left out."""
    lists = ", ".join(f"CASE WHEN count({name}) > 0 THEN array_agg({name}) END AS {name}" for name in columns)
    return f"SELECT row_to_json(t)::text FROM (SELECT {lists} FROM {source}) t"


def _summary(db: Connection) -> Row:
    """`run_id`, `as_of` and `limits_version` are None until there are results."""
    # New limits have every unit scored again, so any one score gives the version.
    run = """
        SELECT run_id, as_of, stale_after_days,
            (SELECT limits_version FROM thi_data.scores s WHERE s.run_id <= p.run_id ORDER BY unit_key LIMIT 1)
        FROM (SELECT) always LEFT JOIN thi_data.published p ON true"""
    issues = f"SELECT count(*) FROM (SELECT FROM thi.data_issues LIMIT {MOST_ISSUES}) i"
    groups = totals.by_grade(db)
    return rows(db, run)[0] | {
        "units": sum(group["units"] for group in groups),
        "groups": groups,
        "alerts": alerts.count_open(db),
        "panels": totals.by_panel(db),
        "issues": db.execute(issues).fetchall()[0][0],
        "most_issues": MOST_ISSUES,
        "most_samples": MOST_SAMPLES,
    }
