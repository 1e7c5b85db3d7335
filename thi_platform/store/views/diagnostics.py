"""The diagnostics of the standards, and what engineers have decided or could teach."""

from thi_platform.domain.decisions import ALIAS, DECISION_KINDS
from thi_platform.domain.rules import Rule
from thi_platform.store.tables.diagnostics import DESCRIBED
from thi_platform.store.views.base import View

_UNIT = {"unit_id": ("u.unit_id", "The transformer")}
_PUBLISHED = "JOIN thi_data.units u USING (unit_key) JOIN thi_data.published p ON s.run_id <= p.run_id"

unit_diagnostics = View(
    "unit_diagnostics",
    "One row for each unit: what the standards say of its measured values. Nothing here is imputed",
    _UNIT | {name: (f"s.{name}", comment) for name, (_, comment) in DESCRIBED.items()},
    f"FROM thi_data.diagnostics s {_PUBLISHED}",
)

findings = View(
    "findings",
    "One row for each limit that a component of a unit is past",
    {
        **_UNIT,
        "component": ("s.component", "The main tank, or such as diverter or bushing H1"),
        "measurement": ("s.measurement", "The name of an input column, or of a figure worked out from some"),
        "rule": ("s.rule", ", ".join(Rule)),
        "value": ("s.value", "What was measured"),
        "limit_value": ("s.limit_value", "The highest limit that it is past, in the same unit"),
        "source": ("s.source", "Where that limit comes from"),
        "measured_on": ("s.measured_on", "The date of the result"),
        "floor": ("s.floor", "The best grade that this finding allows"),
        "text": ("s.text", "The finding as a sentence"),
        "rank": ("s.place + 1", "1 for the unit's worst finding, and so on"),
    },
    f"FROM thi_data.findings s {_PUBLISHED}",
)

_STATE = """CASE
    WHEN d.revoked_at IS NOT NULL THEN 'revoked'
    WHEN d.effective_on > p.as_of THEN 'pending'
    WHEN d.kind = 'override' AND EXISTS (
        SELECT FROM thi_data.decisions n
        WHERE n.unit_key = d.unit_key AND n.kind = d.kind AND n.decision_id > d.decision_id AND n.revoked_at IS NULL
          AND n.effective_on <= least(p.as_of, d.until)) THEN 'replaced'
    WHEN d.until < p.as_of THEN 'expired'
    ELSE 'in force' END"""

decisions = View(
    "decisions",
    "One row for each decision that an engineer has recorded, revoked ones included",
    {
        "decision_id": ("d.decision_id", "For `thi record revoke`"),
        **_UNIT,
        "kind": ("d.kind", ", ".join((*DECISION_KINDS, ALIAS))),
        "alias": ("(SELECT unit_id FROM thi_data.units WHERE unit_key = d.alias_key)", "The unit's other id"),
        "component": ("d.component", "The component, if it names one"),
        "task": ("d.task", "For work, the task that was done"),
        "state": (_STATE, "pending, in force, replaced, expired or revoked, on the day of the published grades"),
        "effective_on": ("d.effective_on", "When it happened or starts. For an exclusion, the date of the sample"),
        "until": ("d.until", "The last day of an override"),
        "grade": ("d.grade", "The grade that an override sets"),
        "who": ("d.who", "Who decided"),
        "why": ("d.why", "Their reason"),
        "recorded_at": ("d.recorded_at", "When it was recorded"),
        "revoked_at": ("d.revoked_at", "When it was revoked; NULL while it stands"),
        "revoked_by": ("d.revoked_by", "Who revoked it"),
    },
    """FROM thi_data.decisions d JOIN thi_data.units u USING (unit_key),
(SELECT coalesce(max(as_of), current_date) AS as_of FROM thi_data.published) p""",
)

units_to_grade = View(
    "units_to_grade",
    "One row for each unit whose newest sample has no engineer's grade. Sort by label_value to teach the model most",
    {
        **_UNIT,
        "label_value": ("s.label_value", "The variance of the ageing grade that no further test would remove"),
        "ageing_grade": ("s.ageing_grade", "The ageing model's own grade"),
        "evidence": ("s.evidence", "partial (a model input is imputed) or complete"),
        "unfamiliar_inputs": ("s.unfamiliar_inputs", "Inputs far outside what the models were trained on"),
        "last_sampled_on": ("s.last_sampled_on", "The date of the sample to grade"),
    },
    f"""FROM thi_data.scores s {_PUBLISHED}
WHERE s.evidence <> 'insufficient' AND NOT EXISTS (
    SELECT FROM thi_data.samples x
    WHERE x.unit_key = s.unit_key AND x.sampled_on >= s.last_sampled_on AND x.superseded_at IS NULL
      AND coalesce(x.ageing_grade, x.ageing_index) IS NOT NULL)""",
)

VIEWS = [unit_diagnostics, findings, decisions, units_to_grade]
