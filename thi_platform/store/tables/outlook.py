"""Each unit's outlook, and its tasks."""

import sqlalchemy as sa

from thi_platform.domain.tasks import Task
from thi_platform.store.tables.base import check, metadata, one_of, required
from thi_platform.store.tables.results import result_key

outlooks = sa.Table(
    "outlooks",
    metadata,
    *result_key(),
    *(sa.Column(f"p_gas_fault_{years}y", sa.Double) for years in (1, 2)),
    # Counted from `dp_on`, so that they need no rewriting as time passes.
    *(sa.Column(f"paper_years{end}", sa.Double) for end in ("", "_low", "_high")),
    sa.Column("dp_on", sa.Date),
    required("counted_from", sa.Date),
    # NULL for the shipped parameters.
    sa.Column("model_id", sa.Integer),
    required("drivers", sa.Text),
    check("two_years_include_one", "0 <= p_gas_fault_1y AND p_gas_fault_1y <= p_gas_fault_2y AND p_gas_fault_2y <= 1"),
    sa.Index("outlooks_by_run", "run_id"),
    sa.Index("outlooks_by_1y", sa.text("p_gas_fault_1y DESC NULLS LAST")),
    sa.Index("outlooks_by_2y", sa.text("p_gas_fault_2y DESC NULLS LAST")),
    # For a plain DESC, which puts first the units that are faulty already.
    sa.Index("outlooks_by_2y_nulls_first", "p_gas_fault_2y"),
)

# A unit has one row for each component and task. A key over all four columns would cost as much as the rest together.
tasks = sa.Table(
    "tasks",
    metadata,
    *(required(name, sa.Integer) for name in ("unit_key", "run_id")),
    required("priority", sa.Double),
    # The date of the result or the work that it follows from.
    required("since", sa.Date),
    required("due_on", sa.Date),
    # The next day on which the age of that result lowers the priority, from what `urgency` gave it while it was fresh.
    sa.Column("ages_on", sa.Date),
    required("urgency", sa.SmallInteger),
    *(required(name, sa.Text) for name in ("component", "task", "why")),
    sa.Column("tests", sa.Text),
    one_of("task", *Task),
    sa.Index("tasks_by_unit", "unit_key", "run_id"),
    sa.Index("tasks_by_run", "run_id"),
    sa.Index("tasks_by_priority", "priority"),
    sa.Index("tasks_by_priority_nulls_last", sa.text("priority DESC NULLS LAST")),
    sa.Index("tasks_by_due_date", "due_on"),
    sa.Index("ageing_tasks", "ages_on", postgresql_where=sa.text("ages_on IS NOT NULL")),
)
