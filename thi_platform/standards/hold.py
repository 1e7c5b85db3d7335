"""What a unit's past gassing still says after its levels have fallen."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from thi_platform.domain.fleet import Bools, Fleet, Floats, Ints, pick
from thi_platform.domain.grades import BAD, MODERATE
from thi_platform.domain.measurements import FAULT_GASES
from thi_platform.domain.state import summed_gases
from thi_platform.standards.gas import GASES, TDCG, GasRecord, Reading, Total
from thi_platform.standards.gas_limits import HIGH_RISK_GASES

REPAIRS = ("clearance", "rewind")


@dataclass(frozen=True)
class Hold:
    """One gas that set a floor of 4 or 5 and has not yet had its two clean samples, in these units."""

    gas: str
    unit: Ints
    value: Floats
    day: Floats
    limit: Floats

    @property
    def times_limit(self) -> Floats:
        """A user's limit may be zero."""
        return self.value / np.maximum(self.limit, 1e-9)


def holds(record: GasRecord) -> list[Hold]:
    """A hold ends with a repair, or with two clean results of that gas, a month apart and with no bad one between."""
    fleet = record.fleet
    rows = _rows_since_suspicion(record)
    unit, day = fleet.unit[rows], fleet.day[rows]
    judged = _judge(record, unit, rows)
    position = np.arange(len(rows))
    clean = np.max([reading.floor for reading in judged.values()], axis=0) < MODERATE
    last_unclean = np.maximum.accumulate(np.where(clean, -1, position))
    repaired_on = fleet.last_event(*REPAIRS)
    wait = record.limits.get("rules.hold_days", unit)

    found = []
    for gas in (*HIGH_RISK_GASES, TDCG):
        reading = judged[gas]
        ladder = reading.ladder if isinstance(reading, Total) else reading.against.levels
        high = np.flatnonzero((reading.value > ladder.rungs[BAD]) & (reading.day > repaired_on[unit]))
        last_high = np.full(len(fleet), -1)
        np.maximum.at(last_high, unit[high], high)
        counts = np.flatnonzero(clean & _measures(record, gas, rows) & (position > last_high[unit]))
        _, first, streak = np.unique(last_unclean[counts], return_index=True, return_inverse=True)
        second = (counts != counts[first][streak]) & (day[counts] - day[counts[first]][streak] >= wait[counts])
        last_high[unit[counts[second]]] = -1
        held = last_high[last_high >= 0]
        found.append(Hold(gas, unit[held], reading.value[held], reading.day[held], ladder.rungs[BAD][held]))
    return found


def treated_while_faulty(record: GasRecord) -> pd.DataFrame:
    """`unit`, `day` and `kind` of each unit's last degassing or oil change at a gas floor of 3 or worse."""
    fleet = record.fleet
    events = fleet.events[fleet.events["kind"].isin(("degassing", "oil_change"))]
    if events.empty:
        return events
    events = events[events["day"] > fleet.last_event(*REPAIRS)[events["unit"]]]
    unit, day = events["unit"].to_numpy(), events["day"].to_numpy()
    # A sample from the day of the treatment may have been taken before it or after.
    sides = (_judge(record, unit, record.rows_on_or_before(unit, day - back)) for back in (0, 1))
    faulty = np.max([reading.floor for side in sides for reading in side.values()], axis=0) >= MODERATE
    return events[faulty].sort_values(["day", "kind"]).drop_duplicates("unit", keep="last")


def without_cleared_gases(fleet: Fleet) -> Fleet:
    """A clearance also retires a gas's result that later samples have left blank, since none will ever replace it."""
    cleared_on = fleet.last_event(*REPAIRS)
    if not np.isfinite(cleared_on).any():
        return fleet
    reported = {gas: ~np.isnan(fleet.values[gas]) for gas in (*GASES, TDCG) if gas in fleet.values}
    newest = {gas: pick(fleet.day, fleet.last_row(rows)) for gas, rows in reported.items()}
    last_sampled = np.fmax.reduce([np.full(len(fleet), np.nan), *newest.values()])
    spent = {gas: ((day <= cleared_on) & (day < last_sampled))[fleet.unit] for gas, day in newest.items()}
    return replace(
        fleet, values=fleet.values | {gas: np.where(rows, np.nan, fleet.values[gas]) for gas, rows in spent.items()}
    )


def _judge(record: GasRecord, unit: Ints, rows: Ints) -> dict[str, Reading | Total]:
    readings = record.readings(unit, rows)
    return {**readings, TDCG: record.total(unit, rows, readings)}


def _rows_since_suspicion(record: GasRecord) -> Ints:
    """Most units never come near a floor of 4, and their histories need not be judged."""
    fleet, everyone = record.fleet, np.arange(len(record.fleet))
    summed = summed_gases(lambda gas: np.fmax(fleet.column(gas), 0))
    suspect = np.fmax(summed, fleet.column(TDCG)) > record.limits.get(f"{TDCG}.conditions", everyone, 2)[fleet.unit]
    for gas in HIGH_RISK_GASES:
        suspect |= fleet.column(gas) > record.limits.get(f"{gas}.conditions", everyone, 1)[fleet.unit]
    return np.flatnonzero(record.has_result & (suspect | (fleet.previous_row(suspect) >= 0)))


def _measures(record: GasRecord, gas: str, rows: Ints) -> Bools:
    def has(name: str) -> Bools:
        return ~np.isnan(record.fleet.column(name)[rows])

    return has(gas) | np.all([has(name) for name in FAULT_GASES], axis=0)
