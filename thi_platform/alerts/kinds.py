"""The kinds of alert and their severities."""

KINDS = ("high_risk", "gassing", "grade_worsened", "possibly_high_risk", "sample_overdue")
HIGH_RISK, GASSING, WORSENED, POSSIBLY_HIGH_RISK, OVERDUE = KINDS

SEVERITIES = ("low", "medium", "high", "critical")
LOW, MEDIUM, HIGH, CRITICAL = SEVERITIES
