"""The kinds of alert and their severities."""

from thi_platform.domain.severity import Severity

KINDS = (
    "high_risk",
    "gassing",
    "abnormal_result",
    "unread_result",
    "result_corrected",
    "grade_worsened",
    "possibly_high_risk",
    "sample_overdue",
)
HIGH_RISK, GASSING, ABNORMAL, UNREAD, CORRECTED, WORSENED, POSSIBLY_HIGH_RISK, OVERDUE = KINDS

SEVERITIES = tuple(severity.name.lower() for severity in Severity if severity)
LOW, MEDIUM, HIGH, CRITICAL = SEVERITIES

AGEING = ("severity", "message", "action", "is_old", "review_on")
"""What changes in an alert as its evidence grows old."""
