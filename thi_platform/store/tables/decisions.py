"""What engineers have recorded about a unit."""

import sqlalchemy as sa

from thi_platform.domain.decisions import ALIAS, DECISION_KINDS, OF_WHOLE_UNIT
from thi_platform.domain.tasks import Task
from thi_platform.store.tables.base import check, identity, metadata, moment, one_of, required, stamp

_RULES = {
    "only_an_override_has_a_grade": "(kind = 'override') = (grade IS NOT NULL)",
    "only_work_has_a_task": "(kind = 'work') = (task IS NOT NULL)",
    "only_an_alias_has_a_second_unit": f"(kind = '{ALIAS}') = (alias_key IS NOT NULL)",
    "grade_from_1_to_5": "grade BETWEEN 1 AND 5",
    "only_an_override_ends_and_not_before_it_starts": "until IS NULL OR kind = 'override' AND until >= effective_on",
    "dates_in_range": "effective_on >= '1900-01-01' AND greatest(effective_on, until) <= '2200-01-01'",
    "component_fits_the_kind": f"CASE WHEN component IS NULL THEN kind <> 'replacement' "
    f"ELSE kind NOT IN {OF_WHOLE_UNIT} END",
}

decisions = sa.Table(
    "decisions",
    metadata,
    identity("decision_id"),
    sa.Column("unit_key", sa.ForeignKey("units.unit_key"), nullable=False, index=True),
    required("kind", sa.Text),
    sa.Column("component", sa.Text),
    sa.Column("task", sa.Text),
    sa.Column("alias_key", sa.Integer),
    required("effective_on", sa.Date),
    sa.Column("until", sa.Date),
    sa.Column("grade", sa.SmallInteger),
    # The newest sample behind the unit's published grade when this was recorded.
    sa.Column("seen_through", sa.Date),
    # It covers the samples as they stood at this time, and nothing that was loaded later.
    stamp("seen_at"),
    required("who", sa.Text),
    required("why", sa.Text),
    stamp("recorded_at"),
    moment("revoked_at"),
    sa.Column("revoked_by", sa.Text),
    one_of("kind", *DECISION_KINDS, ALIAS),
    one_of("task", *Task),
    *(check(name, f"revoked_at IS NOT NULL OR {rule}", of_new_rows=True) for name, rule in _RULES.items()),
)
