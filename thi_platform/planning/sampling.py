"""When each unit's gas is next sampled: at the routine interval, or sooner as its status, speed and outlook demand."""

import numpy as np
import pandas as pd

from thi_platform.domain.components import MONITOR
from thi_platform.domain.findings import Grades
from thi_platform.domain.fleet import Bools, Fleet, Floats, pick
from thi_platform.domain.grades import BAD, GOOD, MODERATE
from thi_platform.domain.tasks import LOW, MEDIUM, ROUTINE, Task
from thi_platform.outlook.history import has_gas
from thi_platform.planning.remedies import GAS_RULES
from thi_platform.planning.schedule import Schedule, day_numbers, draft
from thi_platform.standards.findings import Findings
from thi_platform.wording.phrases import each
from thi_platform.wording.tasks import UNPROVED

_MONTH_DAYS, _GRACE_DAYS = 30, 10
# A slow rise that has had its prompt resample is followed quarterly, while each gas is under this much of its limit.
# Laboratory scatter would otherwise keep many sound units on monthly samples for ever.
_FAR_FROM_FAULT = 0.5


def outlook_interval(p_1y: Floats, schedule: Schedule) -> Floats:
    """For a given number of samples, faults wait least if intervals go as one over the root of the hazard."""
    usual, hazard = -np.log1p(-schedule.sample_sooner_probability), -np.log1p(-p_1y)
    with np.errstate(divide="ignore", invalid="ignore"):
        days = np.ceil(schedule.gas_interval_days * np.sqrt(usual / hazard) / _MONTH_DAYS) * _MONTH_DAYS
    days = np.maximum(days, schedule.low_due_days)
    return np.where(days <= schedule.gas_interval_days - _MONTH_DAYS, days, schedule.gas_interval_days)


def gas_samples(
    found: Findings, floor: Grades, outlook: pd.DataFrame, schedule: Schedule, today: int
) -> tuple[pd.DataFrame, Floats]:
    """One for each unit, in order, and the first day on which it is overdue. `floor` allows for overrides."""
    diagnostics, of_gas = found.diagnostics, found.rows[found.rows["rule"].isin(GAS_RULES)].drop_duplicates("unit")
    since, speed = day_numbers(diagnostics["gas_sampled_on"]), diagnostics["gas_urgency"].to_numpy(int)
    p_1y = outlook["p_gas_fault_1y"].to_numpy()
    status = np.full(len(since), "", object)
    status[of_gas["unit"]] = of_gas["text"]
    unproved = diagnostics["awaits_clean_sample"].to_numpy(bool)
    untried = (floor == MODERATE) & outlook["gap_days"].isna().to_numpy()
    is_followed = (outlook["gap_days"] <= schedule.low_due_days + _GRACE_DAYS) & (outlook["nearness"] < _FAR_FROM_FAULT)
    follow_up = np.where(is_followed, schedule.low_due_days, schedule.medium_due_days)
    rising = "Rising gas. " + diagnostics["gassing"].fillna("").to_numpy(object)
    chance = each((p_1y * 100).round(), lambda percent: f"The chance of a gas fault within a year is {percent:.0f}%.")
    # Where it holds, its urgency, its days if they are not that urgency's, and why. The soonest wins, then the first.
    demands = (
        (floor >= BAD, floor - 1, None, status),
        (speed > MEDIUM, speed, None, rising),
        (speed == MEDIUM, MEDIUM, follow_up, rising),
        (unproved, MEDIUM, None, UNPROVED),
        (untried, MEDIUM, None, status),
        (diagnostics["rise_unconfirmed"].to_numpy(bool), LOW, follow_up, "A rise in gas awaits a second sample."),
        (floor == MODERATE, LOW, None, status),
        (floor == GOOD, LOW, schedule.watch_interval_days, status),
        (np.isnan(since), LOW, 0, "No gas result is on record."),
    )
    days, urgency = np.full(len(since), float(schedule.gas_interval_days)), np.full(len(since), ROUTINE)
    why = np.full(len(since), "Routine.", object)
    for holds, level, own_days, reason in demands:
        allowed = schedule.days_at(level) if own_days is None else own_days
        sooner = holds & (allowed < days)
        days, why = np.where(sooner, allowed, days), np.where(sooner, np.asarray(reason, object), why)
        urgency = np.maximum(urgency, np.where(holds, level, ROUTINE))
    # Lateness opens an alert, which no change in the outlook may close.
    overdue_day = since + _overdue_after(days, (speed > 0) | (floor >= BAD), schedule) + 1
    by_outlook = outlook_interval(p_1y, schedule)
    sooner = by_outlook < days
    days[sooner], why[sooner], urgency[sooner] = by_outlook[sooner], chance[sooner], np.maximum(urgency[sooner], LOW)
    tasks = draft(np.arange(len(since)), Task.SAMPLE_GAS, np.nan_to_num(since, nan=today), days, urgency, why)
    return tasks, overdue_day


def from_the_laboratory(gas: pd.DataFrame, fleet: Fleet) -> pd.DataFrame:
    """A monitor's readings can make a sample urgent, and never put one off: it counts from the last sample."""
    if MONITOR not in fleet.values:
        return gas
    has = has_gas(fleet)
    is_first = has & (fleet.previous_row(has) < 0)
    sampled = pick(fleet.day, fleet.last_row(is_first | has & (fleet.values[MONITOR] != 1)))
    days = gas["days"] - np.nan_to_num(gas["since"] - sampled)
    return gas.assign(days=days.where(gas["urgency"] == ROUTINE, days.clip(lower=0)))


def _overdue_after(interval_days: Floats, is_alerted: Bools, schedule: Schedule) -> Floats:
    """The age past which a gas result is overdue: once a second interval has gone by, and at least the days of LOW.

    A unit whose gas has an alert already is told by that alert to resample, and needs no second one as soon.
    """
    if schedule.overdue_after_days is not None:
        return np.full(len(interval_days), float(schedule.overdue_after_days))
    twice = interval_days + np.maximum(interval_days, schedule.low_due_days)
    return np.where(is_alerted, schedule.stale_after_days, np.minimum(twice, schedule.stale_after_days))
