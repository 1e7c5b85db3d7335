"""A night's reading and writing of alerts. Every function runs inside the transaction that publishes the run."""

from datetime import date

import numpy as np
import pandas as pd

from thi_platform.alerts.kinds import AGEING, OVERDUE, SEVERITIES
from thi_platform.domain.codes import MEASUREMENT_CODES, SOURCES
from thi_platform.domain.components import EVIDENCE, MAIN_TANK
from thi_platform.domain.fleet import Ints
from thi_platform.domain.grades import BAD
from thi_platform.store.bulk import read_frame, write_frame
from thi_platform.store.connection import Connection
from thi_platform.store.fleet import AMONG_KEYS, among

_LIVE = "(resolved_at IS NULL OR dismissed)"
_WORDING = (
    "severity",
    "message",
    "action",
    "panel",
    "awaits_after",
    "component",
    "evidence_on",
    "is_old",
    "review_on",
    "grade",
    "high_risk_findings",
    "summed_excess",
)
_COLUMNS = ("unit_key", "kind", "due_on", "grade_before", *_WORDING)
_NAMES = {code: name for name, code in MEASUREMENT_CODES.items()}
_PRIORITY = f"""array_position(ARRAY{list(SEVERITIES)}, a.severity)
    - (a.is_old OR a.kind = '{OVERDUE}')::integer + (
    SELECT health_index * coalesce(criticality, 3) / 5 FROM thi_data.scores JOIN thi_data.units USING (unit_key)
    WHERE unit_key = a.unit_key)"""
_LOG = "INSERT INTO thi_data.alert_events (alert_id, event, run_id, note)"


def begin_sweep(db: Connection, as_of: date, policy: str) -> date | None:
    """Returns the last night's `as_of`, or None if the policy has changed and every unit needs a look."""
    # People wait to acknowledge until the night is done, or their change could be read and then overwritten.
    db.execute("LOCK TABLE thi_data.alerts IN EXCLUSIVE MODE")
    last = db.execute("DELETE FROM thi_data.alert_sweep RETURNING as_of, policy").fetchone()
    db.execute("INSERT INTO thi_data.alert_sweep (as_of, policy) VALUES (%s, %s)", (as_of, policy))
    return last[0] if last and last[1] == policy else None


def units_to_review(db: Connection, run_id: int, as_of: date, last_as_of: date | None) -> Ints:
    """Units that the run scored, or whose sample or evidence time has aged, in order. The rules say which alert."""
    which, span = "true", {}
    if last_as_of is not None:
        which = "run_id = %(run_id)s OR gas_overdue_on > %(first)s AND gas_overdue_on <= %(end)s"
        span = dict(zip(("first", "end"), sorted((as_of, last_as_of)), strict=True))
    query = f"""
        SELECT array_agg(unit_key) FROM (
            SELECT unit_key FROM thi_data.scores WHERE {which} UNION ALL
            SELECT unit_key FROM thi_data.alerts
            WHERE resolved_at IS NULL AND review_on <= %(as_of)s) u"""
    return np.unique(db.execute(query, {"run_id": run_id, "as_of": as_of, **span}, binary=True).fetchall()[0][0] or [])


def read_results(db: Connection, run_id: int, keys: Ints, cause_if_unscored: str, risk: float) -> pd.DataFrame:
    """The newest result of each unit. The reader is outside this transaction, and still sees the replaced ones.

    `imputed` names the unit's imputed measurements, but only from a `p_high_risk` of `risk`.
    """
    unscored = f"SELECT unit_key FROM thi_data.scores WHERE {AMONG_KEYS} AND run_id < %(run_id)s"
    params = among(keys) | {"run_id": run_id, "cause": cause_if_unscored, "risk": risk}
    params["unscored"] = among([key for (key,) in db.execute(unscored, params, prepare=False)])["keys"]
    is_newest = "(run_id = %(run_id)s OR unit_key = ANY(%(unscored)s::integer[]))"
    query = f"""
        SELECT unit_key, CASE run_id WHEN %(run_id)s THEN cause ELSE %(cause)s END AS cause, s.grade, previous_grade,
            computed_grade, limits_grade, p_high_risk, reason, action, settling_test, in_service, last_sampled_on,
            gas_due_on, gas_overdue_on, override_id IS NOT NULL AS overridden,
            (SELECT coalesce(seen_through, effective_on) FROM thi_data.decisions WHERE decision_id = override_id)
                AS seen_through,
            (SELECT seen_at FROM thi_data.decisions WHERE decision_id = override_id) AS seen_at,
            CASE WHEN p_high_risk >= %(risk)s AND settling_test IS NOT NULL AND limits_grade < {BAD} THEN ARRAY(
                SELECT code FROM thi_data.score_inputs i, unnest(i.measurement, i.source) AS each (code, origin)
                WHERE (i.unit_key, i.run_id) = (s.unit_key, s.run_id) AND origin = {SOURCES.index("imputed")})
            END AS imputed,
            gassing, gassing_on, gas_urgency, gas_hold, leading_panel, leading_component, newest_finding_on,
            worst_finding_on, abnormal, abnormal_on, abnormal_floor, abnormal_severity, abnormal_panel,
            abnormal_component, CASE WHEN abnormal_component <> '{MAIN_TANK}' THEN (
                SELECT c.action FROM thi_data.components c
                WHERE (c.unit_key, c.run_id, c.component) = (s.unit_key, s.run_id, abnormal_component))
            END AS abnormal_action,
            high_risk_findings, summed_excess, {", ".join(f"{panel}_sampled_on" for panel in EVIDENCE)}, run_id
        FROM (SELECT * FROM thi_data.scores WHERE {AMONG_KEYS} AND {is_newest}) s
        JOIN (SELECT * FROM thi_data.diagnostics WHERE unit_key BETWEEN %(first)s AND %(last)s) d
            USING (unit_key, run_id)"""
    found = read_frame(db, query, params)
    found["imputed"] = [() if codes is None else [_NAMES[code] for code in codes] for codes in found["imputed"]]
    return found.sort_values("unit_key")


def read_live_alerts(db: Connection, keys: Ints) -> pd.DataFrame:
    query = f"""
        SELECT alert_id, {", ".join(_COLUMNS)}, dismissed, still_applies, acknowledged_at IS NOT NULL AS acknowledged,
            CASE WHEN dismissed OR acknowledged_at IS NOT NULL THEN coalesce(seen_at, resolved_at, acknowledged_at) END
                AS seen_at
        FROM thi_data.alerts WHERE {_LIVE} AND {AMONG_KEYS}"""
    return read_frame(db, query, among(keys))


def write_changes(db: Connection, run_id: int, changes: pd.DataFrame) -> None:
    """`changes` is what `alerts.life.reconcile` returns."""
    if changes.empty:
        return
    columns = ", ".join(_COLUMNS)
    db.execute(
        "CREATE TEMPORARY TABLE alert_changes AS "
        f"SELECT alert_id, kind AS change, {columns} FROM thi_data.alerts LIMIT 0"
    )
    write_frame(db, "pg_temp.alert_changes", changes)
    db.execute("ANALYZE alert_changes (alert_id, change)")
    reword = ", ".join(f"{name} = c.{name}" for name in _WORDING) + ", still_applies = true"
    raise_again = "raised_at = now(), run_id = %(run_id)s, acknowledged_at = NULL, acknowledged_by = NULL"
    assignments = {
        "forgotten": "dismissed = false",
        "resolved": "resolved_at = now()",
        "lapsed": ", ".join(f"{name} = c.{name}" for name in AGEING) + ", still_applies = false",
        "reworded": reword,
        "worsened": f"{reword}, {raise_again}, due_on = least(a.due_on, c.due_on)",
    }
    run = {"run_id": run_id}
    for change in assignments.keys() & set(changes["change"].unique()):
        db.execute(
            f"UPDATE thi_data.alerts a SET {assignments[change]} FROM alert_changes c "
            f"WHERE c.change = '{change}' AND c.alert_id = a.alert_id",
            run,
        )
    db.execute(
        f"{_LOG} SELECT alert_id, change, %(run_id)s, message FROM alert_changes "
        "WHERE change IN ('worsened', 'resolved')",
        run,
    )
    db.execute(
        f"""WITH opened AS (
                INSERT INTO thi_data.alerts ({columns}, run_id, priority)
                SELECT {columns}, %(run_id)s, {_PRIORITY} FROM alert_changes a WHERE change = 'opened'
                RETURNING alert_id, message)
            {_LOG} SELECT alert_id, 'opened', %(run_id)s, message FROM opened""",
        run,
    )
    db.execute("DROP TABLE alert_changes")


def rank(db: Connection, keys: Ints) -> None:
    """Brings the priority of these units' open alerts up to date."""
    query = f"""
        UPDATE thi_data.alerts a SET priority = {_PRIORITY}
        WHERE resolved_at IS NULL AND {AMONG_KEYS} AND opened_at <> now() AND priority <> {_PRIORITY}"""
    db.execute(query, among(keys))


def resolve_unlisted(db: Connection, run_id: int) -> int:
    """A unit whose files have all been withdrawn has no result left to alert on."""
    query = f"""
        WITH ended AS (
            UPDATE thi_data.alerts SET resolved_at = now()
            WHERE resolved_at IS NULL AND unit_key = ANY(ARRAY(SELECT unit_key FROM thi_data.units WHERE NOT listed))
            RETURNING alert_id)
        {_LOG} SELECT alert_id, 'resolved', %s, 'No file in force names the unit any more.' FROM ended"""
    return db.execute(query, (run_id,)).rowcount
