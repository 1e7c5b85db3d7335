"""Units, and the samples taken from them."""

import sqlalchemy as sa

from thi_platform.measurements import CATALOGUE
from thi_platform.store.tables.base import identity, metadata, moment, one_of, required, stamp

units = sa.Table(
    "units",
    metadata,
    identity("unit_key"),
    sa.Column("unit_id", sa.Text, nullable=False, unique=True),
    sa.Column("serial_number", sa.Text),
    sa.Column("station", sa.Text),
    sa.Column("maker", sa.Text),
    sa.Column("year_built", sa.SmallInteger),
    sa.Column("rated_kv", sa.Double),
    required("fluid", sa.Text, "'mineral'"),
    required("in_service", sa.Boolean, "true"),
    sa.Column("criticality", sa.SmallInteger),
    # False once every file that named the unit has been withdrawn.
    required("listed", sa.Boolean, "true"),
    # Raised by every write that can change the unit's result, so that a night finds its work without reading samples.
    required("revision", sa.Integer, "1"),
    one_of("fluid", "mineral", "ester", "other"),
)

samples = sa.Table(
    "samples",
    metadata,
    required("unit_key", sa.Integer),
    required("sampled_on", sa.Date),
    *(sa.Column(name, sa.Double) for name in CATALOGUE),
    required("excluded", sa.Boolean, "false"),
    stamp("loaded_at"),
    moment("superseded_at"),
    sa.Index("current_sample", "unit_key", "sampled_on", unique=True, postgresql_where=sa.text("superseded_at IS NULL")),
)
