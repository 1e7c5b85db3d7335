"""The limits that each unit is past."""

import sqlalchemy as sa

from thi_platform.store.tables.base import metadata, required
from thi_platform.store.tables.results import result_key

findings = sa.Table(
    "findings",
    metadata,
    *result_key(),
    # Among the unit's findings, from 0 for the worst.
    sa.Column("place", sa.SmallInteger, primary_key=True, autoincrement=False),
    required("floor", sa.SmallInteger),
    sa.Column("measured_on", sa.Date),
    *(sa.Column(name, sa.Double) for name in ("value", "limit_value")),
    *(required(name, sa.Text) for name in ("component", "measurement", "rule", "source", "text")),
    sa.Index("findings_by_run", "run_id"),
)
