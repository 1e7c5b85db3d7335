"""Units, and the samples taken from them."""

from typing import Any

import sqlalchemy as sa

from thi_platform.domain.components import MAIN_TANK, ROUTINE
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.domain.nameplate import DEFAULTS, ITEMS
from thi_platform.store.tables.base import check, identity, metadata, moment, one_of, required, stamp

_TYPES = {"text": sa.Text, "choice": sa.Text, "number": sa.Double, "whole": sa.SmallInteger, "flag": sa.Boolean}
NAMEPLATE_TYPES: dict[str, Any] = {item.name: _TYPES[item.kind] for item in ITEMS}
NAMEPLATE_DEFAULTS = {name: repr(default).lower() for name, default in DEFAULTS.items()}
"""As SQL."""

units = sa.Table(
    "units",
    metadata,
    identity("unit_key"),
    sa.Column("unit_id", sa.Text, nullable=False, unique=True),
    # The id without case, punctuation or leading zeros, by which near matches are found.
    sa.Column("loose_id", sa.Text, index=True),
    *(
        required(name, type_, NAMEPLATE_DEFAULTS[name]) if name in NAMEPLATE_DEFAULTS else sa.Column(name, type_)
        for name, type_ in NAMEPLATE_TYPES.items()
    ),
    required("in_service_given", sa.Boolean, "false"),
    # The unit of which this is another id. It has no records of its own meanwhile.
    sa.Column("alias_of", sa.Integer),
    # False once every file that named the unit has been withdrawn.
    required("listed", sa.Boolean, "true"),
    # Raised by every write that can change the unit's result, so that a night finds its work without reading samples.
    required("revision", sa.Integer, "1"),
    *(one_of(item.name, *item.choices) for item in ITEMS if item.kind == "choice"),
)

# What each file in force says of a unit. `units` holds the last word on each column.
nameplates = sa.Table(
    "nameplates",
    metadata,
    identity("entry", sa.BigInteger),
    required("file_id", sa.Integer),
    sa.Column("unit_key", sa.Integer, nullable=False, index=True),
    sa.Column("named_key", sa.Integer),
    *(sa.Column(name, type_) for name, type_ in NAMEPLATE_TYPES.items()),
)

# A row is either a reading, as one file gave it, or a merge of a day's readings. A reading that is alone on its day
# is itself the current row, so that the common case is written once. Values are never updated.
samples = sa.Table(
    "samples",
    metadata,
    required("unit_key", sa.Integer),
    # The alias by which the file named the unit, if it did.
    sa.Column("named_key", sa.Integer),
    required("sampled_on", sa.Date),
    required("component", sa.Text, f"'{MAIN_TANK}'"),
    required("series", sa.Text, f"'{ROUTINE}'"),
    *(sa.Column(name, sa.Double) for name in CATALOGUE),
    sa.Column("qualifiers", sa.Text),
    # The time of day and sample number, which tell a second reading from a correction.
    sa.Column("slot", sa.Text),
    sa.Column("file_id", sa.Integer),
    sa.Column("sheet", sa.Text),
    sa.Column("source_row", sa.Integer),
    required("is_merge", sa.Boolean, "false"),
    required("excluded", sa.Boolean, "false"),
    # The exclusion that covers it. A result that is loaded later, for the same day, is not covered.
    sa.Column("excluded_by", sa.Integer),
    stamp("loaded_at"),
    moment("superseded_at"),
    moment("withdrawn_at"),
    sa.Index(
        "current_sample",
        "unit_key",
        "sampled_on",
        "component",
        "series",
        unique=True,
        postgresql_where=sa.text("superseded_at IS NULL"),
    ),
    sa.Index("past_sample", "unit_key", "sampled_on", postgresql_where=sa.text("superseded_at IS NOT NULL")),
    # PostgreSQL sorts NaN above every number, so one that slipped in would pass for the worst result on record.
    check("finite_values", f"greatest({', '.join(CATALOGUE)}) < 'Infinity'"),
)
