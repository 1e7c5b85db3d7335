"""The settings by which alerts open, and how the age of its evidence tempers each."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from thi_platform.alerts.kinds import CRITICAL, HIGH, LOW, MEDIUM

_OLD = "The evidence is old, from "
_CONFIRM = "Confirm the unit's state: check that it is still in service, and repeat the test. If the result stands: "


@dataclass(frozen=True)
class Policy:
    high_risk_grade: int
    worsened_grade: int
    possible_risk: float
    live_days: int
    stale_after_days: int
    due_days: dict[str, int]


def iso(days: pd.Series) -> pd.Series:
    return pd.Series(days.to_numpy("M8[D]").astype(str), days.index, "str")


def aged(alerts: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    """Tempers stored alerts again, for which no rule gives a fresh wording."""
    message = alerts["message"].str.replace(rf"^{_OLD}[\d-]+\. ", "", regex=True)
    return tempered(alerts.assign(message=message, action=alerts["action"].str.removeprefix(_CONFIRM)), policy, as_of)


def tempered(alerts: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    """Urgency comes from live evidence. Adds `is_old`, and `review_on`, the day on which the evidence next ages."""
    today, evidence_on = pd.Timestamp(as_of), alerts["evidence_on"].where(alerts["severity"] != LOW)
    old_on, stale_on = (
        evidence_on + pd.Timedelta(days=days + 1)
        for days in (min(policy.live_days, policy.stale_after_days), policy.stale_after_days)
    )
    is_old, is_stale = old_on <= today, stale_on <= today
    severity = np.select([is_stale, is_old & (alerts["severity"] == CRITICAL)], [MEDIUM, HIGH], alerts["severity"])
    return alerts.assign(
        severity=pd.array(severity, "str"),
        message=(_OLD + iso(evidence_on) + ". ").where(is_old, "") + alerts["message"],
        action=(_CONFIRM + alerts["action"]).where(is_old, alerts["action"]),
        is_old=is_old,
        review_on=old_on.where(~is_old, stale_on.where(~is_stale)),
    )
