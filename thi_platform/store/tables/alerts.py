"""Alerts, and all that has happened to each."""

import sqlalchemy as sa

from thi_platform.alerts.kinds import KINDS, SEVERITIES
from thi_platform.domain.components import MAIN_TANK
from thi_platform.store.tables.base import identity, metadata, moment, one_of, only_row, required, stamp
from thi_platform.store.tables.records import units
from thi_platform.store.tables.results import scores

alerts = sa.Table(
    "alerts",
    metadata,
    identity("alert_id", sa.BigInteger),
    required("unit_key", sa.Integer),
    *(required(name, sa.Text) for name in ("kind", "severity", "message", "action")),
    required("due_on", sa.Date),
    # Kept up to date by each run, so that the most pressing of a large fleet's alerts are read from an index.
    required("priority", sa.Double),
    stamp("opened_at"),
    # When it was opened or last worsened, and by which run.
    stamp("raised_at"),
    required("run_id", sa.Integer),
    moment("acknowledged_at"),
    sa.Column("acknowledged_by", sa.Text),
    *(sa.Column(name, sa.Text) for name in ("assigned_to", "work_order")),
    moment("resolved_at"),
    # The person who acknowledged or resolved it saw nothing that was loaded after this.
    moment("seen_at"),
    # A person resolved it, and the same evidence must not open it again.
    required("dismissed", sa.Boolean, "false"),
    required("still_applies", sa.Boolean, "true"),
    # A result from this panel, dated after `awaits_after`, can resolve it.
    required("panel", sa.Text),
    sa.Column("awaits_after", sa.Date),
    # The component of the worst finding behind it, and the date of the newest.
    required("component", sa.Text, f"'{MAIN_TANK}'"),
    sa.Column("evidence_on", sa.Date),
    # Its evidence is no longer live, so it ranks behind alerts whose evidence is; and when that next changes.
    required("is_old", sa.Boolean, "false"),
    sa.Column("review_on", sa.Date),
    sa.Column("grade_before", sa.SmallInteger),
    # How bad things were. These stand still once a person has seen the alert, so that a slow worsening adds up.
    required("grade", sa.SmallInteger),
    required("high_risk_findings", sa.SmallInteger),
    required("summed_excess", sa.Double),
    one_of("kind", *KINDS),
    one_of("severity", *SEVERITIES),
    sa.Index(
        "one_live_alert", "unit_key", "kind", unique=True, postgresql_where=sa.text("resolved_at IS NULL OR dismissed")
    ),
    sa.Index("alerts_by_unit", "unit_key"),
    sa.Index("alerts_to_age", "review_on", postgresql_where=sa.text("resolved_at IS NULL")),
    sa.Index("alerts_by_run", "run_id"),
    sa.Index("open_alerts", "kind", "acknowledged_at", postgresql_where=sa.text("resolved_at IS NULL")),
    sa.Index("pressing_alerts", "priority", postgresql_where=sa.text("resolved_at IS NULL")),
)

alert_events = sa.Table(
    "alert_events",
    metadata,
    sa.Column("alert_id", sa.BigInteger, primary_key=True, autoincrement=False),
    identity("event_id", sa.BigInteger),
    required("event", sa.Text),
    stamp("happened_at"),
    sa.Column("run_id", sa.Integer),
    sa.Column("who", sa.Text),
    required("note", sa.Text),
    one_of("event", "opened", "worsened", "acknowledged", "assigned", "annotated", "resolved"),
)

# How far the last night got, so that the next looks only at units that have fallen overdue since.
alert_sweep = sa.Table(
    "alert_sweep",
    metadata,
    *only_row(),
    sa.Column("as_of", sa.Date),
    required("policy", sa.Text),
)

sa.Index("scores_by_overdue_date", scores.c.gas_overdue_on)
sa.Index("unlisted_units", units.c.unit_key, postgresql_where=sa.text("NOT listed"))
