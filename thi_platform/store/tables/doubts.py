"""Results that do not count in a grade, and that a person must still hear of."""

import sqlalchemy as sa

from thi_platform.domain.unread import Unread
from thi_platform.store.tables.base import identity, metadata, one_of, required, stamp

# What the files in force gave and could not be used. Each stands until a newer result of that measurement is loaded.
unread = sa.Table(
    "unread",
    metadata,
    sa.Column("file_id", sa.Integer, nullable=False, index=True),
    sa.Column("unit_key", sa.Integer, nullable=False, index=True),
    sa.Column("named_key", sa.Integer),
    *(required(name, sa.Text) for name in ("component", "measurement", "raw_text", "why")),
    # NULL if the row had no possible date.
    sa.Column("sampled_on", sa.Date),
    sa.Column("value", sa.Double),
    required("source_row", sa.Integer),
    # The floor that the value would set, if it were true.
    required("would_set", sa.SmallInteger),
    stamp("loaded_at"),
    one_of("why", *Unread),
)

# Floors of 4 or 5 that a correction or a withdrawal lifted. Each waits here until a person has acknowledged it.
lifts = sa.Table(
    "lifts",
    metadata,
    identity("lift_id", sa.BigInteger),
    sa.Column("unit_key", sa.Integer, nullable=False, index=True),
    *(required(name, sa.Text) for name in ("component", "measurement", "text")),
    required("floor", sa.SmallInteger),
    sa.Column("measured_on", sa.Date),
    stamp("lifted_at"),
    # Whether an alert has quoted it.
    required("is_shown", sa.Boolean, "false"),
)
