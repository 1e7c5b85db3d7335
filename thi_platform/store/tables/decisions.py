"""What engineers have recorded about a unit."""

import sqlalchemy as sa

from thi_platform.domain.fleet import EVENT_KINDS
from thi_platform.store.tables.base import identity, metadata, moment, one_of, required, stamp

decisions = sa.Table(
    "decisions",
    metadata,
    identity("decision_id"),
    sa.Column("unit_key", sa.ForeignKey("units.unit_key"), nullable=False, index=True),
    required("kind", sa.Text),
    required("effective_on", sa.Date),
    sa.Column("until", sa.Date),
    sa.Column("grade", sa.SmallInteger),
    # The newest sample behind the unit's published grade when this was recorded.
    sa.Column("seen_through", sa.Date),
    required("who", sa.Text),
    required("why", sa.Text),
    stamp("recorded_at"),
    moment("revoked_at"),
    sa.Column("revoked_by", sa.Text),
    one_of("kind", *EVENT_KINDS, "exclusion", "retirement", "override"),
)
