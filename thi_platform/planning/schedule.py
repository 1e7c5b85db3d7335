"""The intervals of the work list, and the rows that each source of tasks drafts."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import pandas as pd

from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.fleet import Ints
from thi_platform.settings import Settings


@dataclass(frozen=True)
class Schedule:
    """The settings of these names."""

    gas_interval_days: int
    watch_interval_days: int
    oil_interval_days: int
    furan_interval_days: int
    electrical_interval_days: int
    sample_sooner_probability: float
    possible_risk_probability: float
    live_evidence_days: int
    stale_after_days: int
    overdue_after_days: int | None
    low_due_days: int
    medium_due_days: int
    high_due_days: int
    critical_due_days: int

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(*(getattr(settings, each.name) for each in fields(cls)))

    @property
    def old_after_days(self) -> int:
        return min(self.live_evidence_days, self.stale_after_days)

    def days_at(self, urgency: Any) -> Ints:
        """The days allowed at each urgency, from ROUTINE to CRITICAL."""
        allowed = (self.low_due_days, self.medium_due_days, self.high_due_days, self.critical_due_days)
        return np.array([self.gas_interval_days, *allowed])[urgency]


def draft(
    unit: Any, task: Any, since: Any, days: Any, urgency: Any, why: Any, component: Any = MAIN_TANK, tests: Any = ""
) -> pd.DataFrame:
    """Tasks for the units at these positions, due `days` after the day `since`. A scalar stands for them all."""
    numbers = {"unit": (unit, int), "since": (since, float), "days": (days, float), "urgency": (urgency, int)}
    texts = {"component": component, "task": task, "why": why, "tests": tests}
    columns: dict[str, Any] = {
        name: np.broadcast_to(np.asarray(value, kind), len(unit)) for name, (value, kind) in numbers.items()
    }
    for name, value in texts.items():
        columns[name] = pd.Series(np.broadcast_to(np.asarray(value, object), len(unit)), dtype=object)
    return pd.DataFrame(columns)


def day_numbers(dates: pd.Series) -> np.ndarray:
    """Days since 1970, with NaN for no date."""
    return (dates.to_numpy("M8[D]") - np.datetime64(0, "D")) / np.timedelta64(1, "D")
