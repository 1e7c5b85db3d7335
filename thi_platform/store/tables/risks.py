"""Each unit's risk, the fleet's totals, and the plans.

A unit's row holds for a whole calendar year and knows nothing of other units, so only its own news rewrites it.
"""

import sqlalchemy as sa

from thi_platform.planning.cnaim.consequence import PARTS
from thi_platform.store.tables.base import identity, metadata, one_of, only_row, required, stamp
from thi_platform.store.tables.results import result_key


def _amounts(*names: str) -> list[sa.Column[float]]:
    return [required(name, sa.Double) for name in names]


def _key(**types: type[sa.types.TypeEngine]) -> list[sa.Column[int]]:
    return [sa.Column(name, type_, primary_key=True, autoincrement=False) for name, type_ in types.items()]


risks = sa.Table(
    "risks",
    metadata,
    *result_key(),
    # A bit for each of planning.assumed.ASSUMPTIONS.
    required("assumed", sa.BigInteger),
    *_amounts("risk_per_year", "relative_risk", "replacement_cost", *PARTS, "least_score", "least_growth"),
    *_amounts("expected_life_years", "condition_factor", "collar", "reference_consequence"),
    *(sa.Column(name, sa.Double) for name in ("age_years", "initial_score")),
    *(sa.Column(f"{part}_{name}", sa.Double) for part in ("main", "tap") for name in ("score", "growth")),
    # Grade 0 is no grade, and band 0 no score.
    *(required(name, sa.SmallInteger) for name in ("grade", "band", "criticality", "voltage_class")),
    required("in_service", sa.Boolean),
    sa.Index("risks_by_run", "run_id"),
    sa.Index("risks_by_risk", "risk_per_year"),
    # No risk is NULL, but the planner cannot use the index above for those who write NULLS LAST out of habit.
    sa.Index("risks_by_risk_nulls_last", sa.text("risk_per_year DESC NULLS LAST")),
)

# What every published risk was worked out with.
risk_basis = sa.Table(
    "risk_basis",
    metadata,
    *only_row(),
    required("year", sa.Integer),
    required("currency", sa.Text),
    # The whole costs file, as JSON.
    required("costs", sa.Text),
    # Turns a relative risk into a probability of major failure.
    required("scale", sa.Double),
)

risk_totals = sa.Table(
    "risk_totals",
    metadata,
    *_key(in_service=sa.Boolean, grade=sa.SmallInteger, band=sa.SmallInteger, criticality=sa.SmallInteger),
    required("units", sa.Integer),
    *_amounts("relative_risk", "risk_per_year"),
)

# The units in service on each day that was published.
risk_history = sa.Table(
    "risk_history",
    metadata,
    *_key(as_of=sa.Date, grade=sa.SmallInteger),
    required("units", sa.Integer),
    *_amounts("major_failures_per_year", "risk_per_year"),
    required("currency", sa.Text),
)

plans = sa.Table(
    "plans",
    metadata,
    identity("plan_id"),
    stamp("made_at"),
    required("who", sa.Text),
    required("name", sa.Text),
    required("as_of", sa.Date),
    required("years", sa.Integer),
    required("currency", sa.Text),
    *_amounts("budget", "discount_rate", "cost", "risk_removed", "bound"),
    *(required(name, sa.ARRAY(sa.Text)) for name in ("must", "must_not")),
    required("note", sa.Text),
)


def _plan_id() -> sa.Column[int]:
    return sa.Column("plan_id", sa.ForeignKey("plans.plan_id", ondelete="CASCADE"), primary_key=True)


plan_units = sa.Table(
    "plan_units",
    metadata,
    _plan_id(),
    *_key(unit_key=sa.Integer),
    required("year", sa.Integer),
    *_amounts("cost", "risk_removed"),
    *(required(name, sa.Text) for name in ("action", "work", "why")),
    one_of("action", "replace", "refurbish", "treat"),
)

# Units in a poor state for which the plan was not free to buy a new transformer.
plan_holds = sa.Table(
    "plan_holds",
    metadata,
    _plan_id(),
    *_key(unit_key=sa.Integer),
    *_amounts("risk_per_year"),
    required("why", sa.Text),
)

plan_years = sa.Table(
    "plan_years",
    metadata,
    _plan_id(),
    *_key(strategy=sa.Text, year=sa.Integer),
    *_amounts("cost", "risk_removed", "fleet_risk"),
)

plan_budgets = sa.Table(
    "plan_budgets", metadata, _plan_id(), *_key(budget=sa.Double), *_amounts("risk_removed", "fleet_risk")
)
