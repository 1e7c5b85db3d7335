"""Gas levels, rises and rates against IEEE C57.104, as they stood at any row of a unit's record."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thi_platform.domain.findings import Grades
from thi_platform.domain.fleet import DAYS_PER_YEAR, Bools, Fleet, Floats, Ints, pick
from thi_platform.domain.grades import BAD, GOOD, MODERATE, VERY_BAD
from thi_platform.domain.measurements import COMBUSTIBLE_GASES, FAULT_GASES
from thi_platform.domain.state import State
from thi_platform.standards.ladder import Ladder, UnitLimits

GASES = (*COMBUSTIBLE_GASES, "co2_ppm")
ACETYLENE, TDCG = "c2h2_ppm", "tdcg_ppm"
# Ethane is left out: healthy oil gives off a great deal of it.
HIGH_RISK_GASES = ("h2_ppm", "ch4_ppm", "c2h4_ppm", ACETYLENE)
TREATMENTS = ("degassing", "oil_change", "rewind")

RATE_MOST_SAMPLES = 6
# 4, 10 and 24 months.
RATE_SHORTEST_DAYS, RATE_LONG_DAYS, RATE_LONGEST_DAYS = 120, 303, 731
# A ratio that crossed the limit twice in this many results "keeps crossing" it.
RATIOS_COMPARED = 4


@dataclass(frozen=True)
class GasLimits:
    """What one gas is compared with, given the result before it. Every array has one element for each unit."""

    gas: str
    unit: Ints
    breathing: Bools
    age_band: Ints
    previous: Floats
    """NaN on a first sample, and on the first after a treatment."""
    limits: UnitLimits

    @cached_property
    def table1(self) -> Floats:
        return self.limits.by_preservation(f"{self.gas}.table1", self.unit, self.breathing, self.age_band)

    @cached_property
    def table2(self) -> Floats:
        return self.limits.by_preservation(f"{self.gas}.table2", self.unit, self.breathing, self.age_band)

    @cached_property
    def table3(self) -> Floats:
        tabled = self.limits.by_preservation(f"{self.gas}.table3", self.unit, self.breathing)
        return np.maximum(tabled, self.limits.get("rules.noise_ppm", self.unit))

    def risen_past(self, earlier: Floats) -> Floats:
        # Rounded, so that a rise of exactly the limit is within it whatever the binary fractions are.
        return np.round(earlier + self.table3, 9)

    @cached_property
    def levels(self) -> Ladder:
        rungs = {GOOD: self.table1}
        if self.gas in FAULT_GASES:
            rungs[MODERATE] = self.table2
        if self.gas in HIGH_RISK_GASES:
            for grade, condition in ((BAD, 1), (VERY_BAD, 2)):
                bound = self.limits.get(f"{self.gas}.conditions", self.unit, condition)
                rungs[grade] = np.where(self.table2 > bound, self.table2, bound)
        return Ladder(self.gas, rungs)

    @cached_property
    def active_above(self) -> Floats:
        """The level past which a fault gas is above Table 1 and rising, or is new acetylene."""
        rising = np.maximum(self.table1, self.risen_past(self.previous))
        return np.where(self.previous > self.table1, rising, self.table1) if self.gas == ACETYLENE else rising

    def ladder(self, rate_is_high: Bools | bool = False) -> Ladder:
        if self.gas not in FAULT_GASES:
            return self.levels
        active = np.where(rate_is_high, self.table1, self.active_above)
        return Ladder(self.gas, self.levels.rungs | {MODERATE: np.fmin(self.table2, active)})


@dataclass(frozen=True)
class Reading:
    """The newest result for one gas, judged by the limits that held on its own day."""

    row: Ints
    value: Floats
    day: Floats
    previous_day: Floats
    against: GasLimits
    rate: Floats
    """ppm a year."""
    rate_since: Floats
    table4: Floats
    rate_is_high: Bools
    confirms_rise: Bools

    @cached_property
    def rise_is_high(self) -> Bools:
        return self.value > self.against.risen_past(self.against.previous)

    @cached_property
    def above_table1(self) -> Bools:
        return self.value > self.against.table1

    @cached_property
    def floor(self) -> Grades:
        return self.against.ladder(self.rate_is_high).floor(self.value)

    @cached_property
    def is_gassing(self) -> Bools:
        """A first sample cannot show that gas is being made now, so it never counts."""
        rising = (self.value > self.against.active_above) & ~np.isnan(self.against.previous)
        return (rising | self.rate_is_high & self.above_table1) & (self.against.gas in FAULT_GASES)


@dataclass(frozen=True)
class Total:
    """TDCG."""

    value: Floats
    day: Floats
    is_pieced: Bools
    """Whether it adds up gases of several days, or fewer than all six."""
    ladder: Ladder

    @cached_property
    def floor(self) -> Grades:
        return self.ladder.floor(self.value)


class GasRecord:
    def __init__(self, fleet: Fleet, state: State, limits: UnitLimits) -> None:
        self.fleet, self.limits = fleet, limits
        self._born = state.day - state.value["age_years"] * DAYS_PER_YEAR
        self._measured = {gas: np.flatnonzero(~np.isnan(fleet.column(gas))) for gas in GASES}
        self._values = {gas: fleet.column(gas)[rows] for gas, rows in self._measured.items()}
        self._days = {gas: fleet.day[rows] for gas, rows in self._measured.items()}

        reported = fleet.column(TDCG)
        self.has_result = ~np.isnan(reported)
        # A reported TDCG matters only where it says more than the sample's own gases do.
        stated = np.flatnonzero(self.has_result)
        summed = np.sum([fleet.column(gas)[stated] for gas in COMBUSTIBLE_GASES], axis=0)
        self._measured[TDCG] = stated[~(reported[stated] <= summed)]
        for gas in GASES:
            self.has_result[self._measured[gas]] = True

    def rows_on_or_before(self, unit: Ints, day: Ints) -> Ints:
        """Each unit's newest row up to that day, or -1."""
        span = 1 << 24
        row = np.searchsorted(self.fleet.unit * span + self.fleet.day, unit * span + day, side="right") - 1
        return np.where(row >= self.fleet.start[unit], row, -1)

    @cached_property
    def _series_start(self) -> Ints:
        """(rows,) the row at which the unit's record began, or began again after a treatment."""
        fleet = self.fleet
        first = fleet.start[fleet.unit]
        treatments = fleet.events[fleet.events["kind"].isin(TREATMENTS)]
        if len(treatments):
            after = self.rows_on_or_before(treatments["unit"].to_numpy(), treatments["day"].to_numpy() - 1) + 1
            after = after[after < len(first)]
            first[after] = after
        return np.maximum.accumulate(first)

    @cached_property
    def _ratios(self) -> tuple[Ints, Floats, Bools]:
        """The rows that have O2 and N2, their ratios, and whether the unit then counted as sealed."""
        oxygen, nitrogen = self.fleet.column("o2_ppm"), self.fleet.column("n2_ppm")
        rows = np.flatnonzero(~np.isnan(oxygen) & (nitrogen > 0))
        unit, ratio = self.fleet.unit[rows], oxygen[rows] / nitrogen[rows]
        low = ratio <= self.limits.get("rules.sealed_o2_n2", unit)
        crossings = np.zeros(len(rows), np.int8)
        for lag in range(1, min(RATIOS_COMPARED, len(rows))):
            crossings[lag:] += (unit[lag:] == unit[:-lag]) & (low[1:] != low[:-1])[: len(rows) - lag]
        return rows, ratio, low & (crossings < 2)

    def _newest(self, measured: Ints, unit: Ints, rows: Ints) -> Ints:
        """The position in `measured` of each unit's newest row up to `rows`, or -1."""
        if not len(measured):
            return np.full(len(rows), -1)
        index = np.searchsorted(measured, rows, side="right") - 1
        return np.where((index >= 0) & (measured[index] >= self.fleet.start[unit]), index, -1)

    def ratio(self, unit: Ints, rows: Ints) -> Floats:
        measured, ratio, _ = self._ratios
        return pick(ratio, self._newest(measured, unit, rows))

    def context(self, unit: Ints, rows: Ints) -> tuple[Bools, Ints]:
        """Whether the breathing limits applied at those rows, and the position in AGE_BANDS."""
        measured, _, sealed = self._ratios
        age = np.round((pick(self.fleet.day, rows) - self._born[unit]) / DAYS_PER_YEAR, 6)
        band = np.where(np.isnan(age), 0, 1 + (age >= 10) + (age > 30))
        return pick(sealed, self._newest(measured, unit, rows)) != 1, band

    def readings(self, unit: Ints, rows: Ints) -> dict[str, Reading]:
        """Each gas as it stood at those rows, which may be -1. A sample without a gas leaves the older result."""
        context = self.context(unit, rows)
        return {gas: self._reading(gas, unit, rows, context) for gas in GASES}

    def _reading(self, gas: str, unit: Ints, rows: Ints, context: tuple[Bools, Ints]) -> Reading:
        measured, values, days = self._measured[gas], self._values[gas], self._days[gas]
        index = self._newest(measured, unit, rows)
        known = np.flatnonzero(index >= 0)
        row, earlier = np.full(len(rows), -1), np.zeros(len(rows), int)
        row[known] = measured[index[known]]
        earlier[known] = index[known] - np.searchsorted(measured, self._series_start[row[known]])

        breathing, band = context
        if len(older := known[row[known] != rows[known]]):
            breathing, band = breathing.copy(), band.copy()
            breathing[older], band[older] = self.context(unit[older], row[older])

        last, before_last = (np.where(earlier >= lag, index - lag, -1) for lag in (1, 2))
        value, day, previous_day = pick(values, index), pick(days, index), pick(days, last)
        against = GasLimits(gas, unit, breathing, band, pick(values, last), self.limits)

        # A rate needs three results.
        rate, span = np.full((2, len(rows)), np.nan)
        fitted = np.flatnonzero(day - pick(days, before_last) <= RATE_LONGEST_DAYS)
        rate[fitted], span[fitted] = _rates(values, days, index[fitted], earlier[fitted])
        table4 = self.limits.by_preservation(f"{gas}.table4", unit, breathing, (span >= RATE_LONG_DAYS).astype(int))
        noise = self.limits.get("rules.noise_ppm", unit)
        rate_is_high = (rate > table4) & (np.round(rate * span / DAYS_PER_YEAR, 9) > noise)

        still_risen = np.minimum(value, against.previous) > against.risen_past(pick(values, before_last))
        confirms = still_risen & (day - previous_day <= self.limits.get("rules.confirmation_days", unit))
        return Reading(row, value, day, previous_day, against, rate, day - span, table4, rate_is_high, confirms)

    def total(self, unit: Ints, rows: Ints, readings: dict[str, Reading]) -> Total:
        """The sum of each gas's newest result. A reported TDCG stands until all six have been measured again."""
        index = self._newest(self._measured[TDCG], unit, rows)
        stated_rows = self._measured[TDCG]
        stated, stated_day = pick(self.fleet.column(TDCG)[stated_rows], index), pick(self.fleet.day[stated_rows], index)
        days = np.array([readings[gas].day for gas in COMBUSTIBLE_GASES])
        counted = ~np.isnan(days) & ~(days < stated_day)
        summed = np.where(counted, [readings[gas].value for gas in COMBUSTIBLE_GASES], 0).sum(axis=0).round(6)
        use_sum = counted.any(axis=0) & (~(stated >= summed) | (days > stated_day).all(axis=0))
        newest = np.fmax.reduce(days)
        conditions = {MODERATE: 1, BAD: 2}
        rungs = {grade: self.limits.get(f"{TDCG}.conditions", unit, column) for grade, column in conditions.items()}
        return Total(
            np.where(use_sum, summed, stated),
            np.where(use_sum, newest, stated_day),
            use_sum & ~(days == newest).all(axis=0),
            Ladder(TDCG, rungs),
        )


def _rates(values: Floats, days: Ints, index: Ints, earlier: Ints) -> tuple[Floats, Floats]:
    """The least-squares slope a year through each result and up to five before it, and the days that they span."""
    lags = np.arange(RATE_MOST_SAMPLES)[:, None]
    taken = index - np.minimum(lags, earlier)
    ago = days[index] - days[taken]
    used = (lags <= earlier) & (ago <= RATE_LONGEST_DAYS)
    ago = ago * used
    centred = (ago.sum(axis=0) / used.sum(axis=0) - ago) * used
    slope = (centred * values[taken]).sum(axis=0) / (centred**2).sum(axis=0)
    span = ago.max(axis=0, initial=0)
    long_enough = span >= RATE_SHORTEST_DAYS
    return np.where(long_enough, np.round(slope * DAYS_PER_YEAR, 6), np.nan), np.where(long_enough, span, np.nan)
