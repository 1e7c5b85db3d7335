"""Counts of the published results, so that neither a night nor the report has to read a large fleet to sum it up.

Key columns cannot be NULL, so grade 0 is no grade and the day -infinity is never.
"""

from typing import Any

import sqlalchemy as sa

from thi_platform.store.tables.base import metadata, required


def _totals(name: str, **keys: Any) -> sa.Table:
    columns = (sa.Column(key, type_, primary_key=True, autoincrement=False) for key, type_ in keys.items())
    return sa.Table(name, metadata, *columns, required("units", sa.Integer))


# By date, since time alone makes a unit stale.
grade_totals = _totals(
    "grade_totals", grade=sa.SmallInteger, in_service=sa.Boolean, evidence=sa.Text, last_gas_on=sa.Date
)
panel_totals = _totals("panel_totals", panel=sa.Text, sampled_on=sa.Date)
