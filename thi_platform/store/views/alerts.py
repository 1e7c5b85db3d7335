"""Open alerts, and the record of all alerts."""

from thi_platform.alerts.kinds import KINDS, SEVERITIES
from thi_platform.store.views.base import View

_WHICH = {
    "alert_id": ("a.alert_id", "For `thi alerts acknowledge` and `thi alerts resolve`"),
    "unit_id": ("u.unit_id", "The transformer"),
    "kind": ("a.kind", ", ".join(KINDS)),
}

open_alerts = View(
    "open_alerts",
    "One row for each open alert. A unit has at most one of each kind",
    {
        **_WHICH,
        "severity": ("a.severity", ", ".join(reversed(SEVERITIES))),
        "priority": (
            "a.priority",
            "Highest first: severity (1 to 4) + health index x criticality / 5, "
            "with 3 for an unknown criticality; 1 less on old evidence or a late sample",
        ),
        "message": ("a.message", "What is wrong"),
        "action": ("a.action", "What to do"),
        "due_on": ("a.due_on", "When to do it by"),
        "opened_at": ("a.opened_at", "When the alert opened"),
        "raised_at": ("a.raised_at", "When it opened or last worsened"),
        "run_id": ("a.run_id", "The run in which it opened or last worsened"),
        "acknowledged_at": ("a.acknowledged_at", "When a person acknowledged it. Cleared if things worsen"),
        "acknowledged_by": ("a.acknowledged_by", "Who acknowledged it"),
        "assigned_to": ("a.assigned_to", "Who is to deal with it"),
        "work_order": ("a.work_order", "The number of the work order that was raised for it"),
        "still_applies": ("a.still_applies", "False if it is open only until a measurement confirms an improvement"),
        "awaits": ("a.panel", "The panel, or panels, whose next result can resolve it"),
        "component": ("a.component", "The component of the worst finding behind it"),
        "evidence_on": ("a.evidence_on", "The date of the newest finding behind it"),
        "evidence_is_old": ("a.is_old", "Whether that is too long ago to be urgent, so that it needs confirming"),
        "grade": ("s.grade", "The unit's grade now"),
        "station": ("u.station", "Where the unit stands"),
        "criticality": ("u.criticality", "1 to 5 (most critical)"),
    },
    """FROM thi_data.alerts a JOIN thi_data.units u USING (unit_key)
LEFT JOIN thi_data.scores s ON s.unit_key = a.unit_key AND s.run_id <= (SELECT run_id FROM thi_data.published)
WHERE a.resolved_at IS NULL""",
)

alert_history = View(
    "alert_history",
    "One row for each thing that has happened to an alert, open or resolved",
    {
        **_WHICH,
        "event_id": ("e.event_id", "Later events have higher numbers"),
        "event": ("e.event", "opened, worsened, acknowledged, assigned, annotated or resolved"),
        "happened_at": ("e.happened_at", "When"),
        "who": ("e.who", "The person; NULL for a run"),
        "note": ("e.note", "The alert's message then, the cause of its resolution, or the person's note"),
        "run_id": ("e.run_id", "The run, in thi.runs; NULL for a person"),
        "work_order": ("a.work_order", "The alert's work order now"),
    },
    """FROM thi_data.alert_events e JOIN thi_data.alerts a USING (alert_id) JOIN thi_data.units u USING (unit_key)""",
)

VIEWS = [open_alerts, alert_history]
