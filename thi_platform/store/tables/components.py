"""The results of each component, for the units that have more than a main tank."""

import sqlalchemy as sa

from thi_platform.store.tables.base import metadata, required
from thi_platform.store.tables.results import result_key

components = sa.Table(
    "components",
    metadata,
    *result_key(),
    sa.Column("component", sa.Text, primary_key=True),
    required("kind", sa.Text),
    sa.Column("grade", sa.SmallInteger),
    required("reason", sa.Text),
    sa.Column("action", sa.Text),
    sa.Column("last_tested_on", sa.Date),
    # A tap changer's.
    *(sa.Column(name, sa.Text) for name in ("type", "model", "fault")),
    sa.Column("gas_level", sa.SmallInteger),
    *(sa.Column(name, sa.Double) for name in ("ch4_ppm", "c2h6_ppm", "c2h4_ppm", "c2h2_ppm", "c2h4_c2h2_ratio")),
    sa.Index("components_by_run", "run_id"),
    sa.Index("sisters", "model", postgresql_where=sa.text("model IS NOT NULL")),
)
