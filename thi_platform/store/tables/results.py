"""Runs and their results.

A run writes rows under its own `run_id`, which no view shows until `published` reaches it. Publishing moves that
pointer and deletes the rows that the run replaces, in one transaction.
"""

from typing import Any

import sqlalchemy as sa

from thi_platform.domain.grades import PROBABILITY_COLUMNS
from thi_platform.store.tables.base import check, identity, metadata, moment, one_of, only_row, required, stamp


def result_key() -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Integer, primary_key=True, autoincrement=False) for name in ("unit_key", "run_id")]


def _result() -> list[sa.Column[Any]]:
    return [
        sa.Column("grade", sa.SmallInteger),
        sa.Column("previous_grade", sa.SmallInteger),
        sa.Column("limits_grade", sa.SmallInteger),
        *(sa.Column(name, sa.Double) for name in ("p_high_risk", "health_index")),
        sa.Column("last_sampled_on", sa.Date),
        required("model_id", sa.Integer),
        required("reason", sa.Text),
        required("limits_version", sa.Text),
        required("cause", sa.Text),
    ]


runs = sa.Table(
    "runs",
    metadata,
    identity("run_id"),
    required("job", sa.Text),
    sa.Column("dagster_run_id", sa.Text),
    required("as_of", sa.Date),
    required("status", sa.Text, "'running'"),
    stamp("started_at"),
    moment("finished_at"),
    sa.Column("units_scored", sa.Integer),
    sa.Column("error", sa.Text),
    one_of("status", "running", "published", "finished", "failed"),
)

published = sa.Table(
    "published",
    metadata,
    *only_row(),
    sa.Column("run_id", sa.ForeignKey("runs.run_id"), nullable=False),
    required("as_of", sa.Date),
    required("stale_after_days", sa.Integer),
    # A hash of the models, limits and settings behind every published score. When it changes, all units are scored.
    required("basis", sa.Text),
)

scores = sa.Table(
    "scores",
    metadata,
    *result_key(),
    *_result(),
    *(sa.Column(name, sa.Double) for name in (*PROBABILITY_COLUMNS, "health_index_low", "health_index_high")),
    # What a label for this unit would teach the ageing model.
    sa.Column("label_value", sa.Double),
    required("input_hash", sa.BigInteger),
    required("results", sa.Integer),
    required("data_issues", sa.Integer),
    # The sum of the ids of the decisions in force, which changes when one starts, ends or is revoked.
    required("decisions", sa.BigInteger),
    required("revision", sa.Integer),
    # The first day after the run's on which a stored sample or decision starts or stops counting.
    sa.Column("rescore_on", sa.Date),
    *(sa.Column(name, sa.Date) for name in ("last_gas_on", "gas_due_on", "gas_overdue_on")),
    # The newest sample or recorded work of a unit in service.
    sa.Column("last_seen_on", sa.Date),
    # The panel that would most reduce the doubt about the grade. It is `next_test` unless a task presses.
    sa.Column("settling_test", sa.Text),
    sa.Column("override_id", sa.Integer),
    sa.Column("condition_model_id", sa.Integer),
    required("imputer_id", sa.Integer),
    *(sa.Column(name, sa.SmallInteger) for name in ("computed_grade", "ageing_grade", "condition_grade")),
    required("in_service", sa.Boolean),
    # Whether the result differs enough from the one before to enter the history.
    required("changed", sa.Boolean),
    required("evidence", sa.Text),
    *(sa.Column(name, sa.Text) for name in ("action", "next_test", "drivers", "unfamiliar_inputs")),
    check("probabilities_sum_to_one", f"abs({' + '.join(PROBABILITY_COLUMNS)} - 1) < 1e-9"),
    check("grade_respects_its_floor", "computed_grade >= limits_grade"),
    # So that a night finds its work from the key's index alone.
    sa.PrimaryKeyConstraint("unit_key", "run_id", postgresql_include=["revision", "rescore_on"]),
    sa.Index("scores_by_run", "run_id"),
    sa.Index("scores_by_last_seen", "last_seen_on"),
    sa.Index("scores_by_index", "health_index"),
    # No health index is NULL, but analysts write NULLS LAST out of habit, and the planner takes them at their word.
    sa.Index("scores_by_index_nulls_last", sa.text("health_index DESC NULLS LAST")),
    sa.Index("scores_by_risk", "p_high_risk"),
    sa.Index("scores_by_risk_nulls_last", sa.text("p_high_risk DESC NULLS LAST")),
    sa.Index("scores_by_grade", "grade", "health_index"),
)

# Parallel arrays, one element for each measurement that the unit has a value for: a twentieth of the rows.
score_inputs = sa.Table(
    "score_inputs",
    metadata,
    *result_key(),
    required("measurement", sa.ARRAY(sa.SmallInteger)),
    required("source", sa.ARRAY(sa.SmallInteger)),
    *(required(name, sa.ARRAY(sa.Double)) for name in ("value", "low", "high", "last_measured_value")),
    required("last_measured_on", sa.ARRAY(sa.Date)),
)

history = sa.Table("history", metadata, *result_key(), *_result(), sa.Index("history_by_run", "run_id"))

# The newest run whose date lay before that of the published results.
replay = sa.Table(
    "replay",
    metadata,
    sa.Column("unit_key", sa.Integer, primary_key=True, autoincrement=False),
    required("as_of", sa.Date),
    *(sa.Column(name, sa.SmallInteger) for name in ("grade", "ageing_grade", "condition_grade", "limits_grade")),
    *(sa.Column(name, sa.Double) for name in ("p_high_risk", "health_index")),
    *(sa.Column(name, sa.Date) for name in ("last_sampled_on", "last_gas_on")),
    *(required(name, sa.Text) for name in ("evidence", "reason")),
    required("stale_after_days", sa.Integer),
)
