"""Gas levels, rises and rates against IEEE C57.104, as they stood at any row of a unit's record."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thi_platform.domain.findings import Grades
from thi_platform.domain.fleet import DAYS_PER_YEAR, Bools, Fleet, Floats, Ints, pick
from thi_platform.domain.grades import BAD, MODERATE, VERY_GOOD
from thi_platform.domain.measurements import COMBUSTIBLE_GASES, FAULT_GASES
from thi_platform.domain.state import State, summed_gases
from thi_platform.standards.gas_history import MONTH_DAYS, GasHistory
from thi_platform.standards.gas_limits import HIGH_RISK_GASES, GasLimits
from thi_platform.standards.ladder import Ladder, UnitLimits

GASES = (*COMBUSTIBLE_GASES, "co2_ppm")
TDCG = "tdcg_ppm"
TREATMENTS = ("degassing", "oil_change", "rewind")
# A ratio that crossed the limit twice in this many results "keeps crossing" it.
RATIOS_COMPARED = 4


@dataclass(frozen=True)
class Rate:
    ppm_year: Floats
    since: Floats
    results: Floats
    """How many it was fitted through."""
    table4: Floats
    is_high: Bools


@dataclass(frozen=True)
class FastRise:
    """A rise that is beyond laboratory scatter, and faster than the gas's limit."""

    floor: Grades
    start: Floats
    start_day: Floats
    limit: Floats
    """ppm a day."""


@dataclass(frozen=True)
class Reading:
    """The newest result for one gas, judged by the limits that held on its own day."""

    history: GasHistory
    index: Ints
    """In `history`."""
    row: Ints
    value: Floats
    day: Floats
    previous_day: Floats
    against: GasLimits

    def _earlier(self, index: Ints) -> Floats:
        return pick(self.history.values, index)

    def _rule(self, name: str, column: int = 0) -> Floats:
        return self.against.limits.get(f"rules.{name}", self.against.unit, column)

    @cached_property
    def above_table1(self) -> Bools:
        return self.value > self.against.table1

    @cached_property
    def rise_is_high(self) -> Bools:
        return (self.value > self.against.risen_past(self.against.previous)) & ~self.has_dropped

    @cached_property
    def has_dropped(self) -> Bools:
        """Since the result just before, by more than scatter: a check sample that reads a little lower confirms it."""
        last = self.history.previous(self.index)
        is_check = ~self.against.is_sensor & (self.day - pick(self.history.days, last) < MONTH_DAYS)
        share = np.where(is_check, 1 / (1 + self._rule("laboratory_scatter")), 1 - self._rule("monitor_scatter"))
        return self.value < self._earlier(last) * share - self.against.noise

    @cached_property
    def has_no_past(self) -> Bools:
        """No result is a month older, and one that is only days older cannot show that a level is stable."""
        return ~(self.day - pick(self.history.days, self.history.before(self.index, MONTH_DAYS)) >= MONTH_DAYS)

    @cached_property
    def is_level_or_lower(self) -> Bools:
        return self.has_dropped | (self.value <= self._earlier(self.history.before(self.index, MONTH_DAYS)))

    @cached_property
    def confirms_rise(self) -> Bools:
        last = self.history.previous(self.index)
        before_last = self._earlier(self.history.previous(last))
        still_risen = np.minimum(self.value, self._earlier(last)) > self.against.risen_past(before_last)
        return still_risen & (self.day - pick(self.history.days, last) <= self._rule("confirmation_days"))

    @cached_property
    def rate(self) -> Rate:
        shortest, long, longest = (self._rule("rate_days", step) for step in range(3))
        rate, span, results = self.history.rates(self.index, shortest, longest)
        table4 = self.against.table4(span >= long)
        is_high = (rate > table4) & (np.round(rate * span / DAYS_PER_YEAR, 9) > self.against.noise)
        return Rate(rate, self.day - span, results, table4, is_high)

    @cached_property
    def fast(self) -> FastRise:
        """Floor 4 if the rise would be too fast even over `rules.fast_rise_days`, else 3.

        Ethane and CO swing widely in sound oil, so they count only above Table 2, and set no more than 3.
        """
        gas, unit, limits = self.against.gas, self.against.unit, self.against.limits
        floor, (start, start_day) = np.ones(len(unit), np.int8), np.full((2, len(unit)), np.nan)
        if gas not in COMBUSTIBLE_GASES:
            return FastRise(floor, start, start_day, start)
        limit, scatter = (limits.get(f"{gas}.{name}", unit) for name in ("fast", "scatter"))
        for days in (MONTH_DAYS, MONTH_DAYS // 2, 1):
            index = self.history.before(self.index, days)
            earlier, earlier_day = self._earlier(index), pick(self.history.days, index)
            rise, span = self.value - earlier, self.day - earlier_day
            is_real = (rise > np.maximum(scatter, self._rule("laboratory_scatter") * earlier)) & ~self.has_dropped
            speeds = [is_real & (rise > limit * np.maximum(span, least)) for least in (self._rule("fast_rise_days"), 0)]
            found = np.select(speeds, [BAD, MODERATE], VERY_GOOD)
            if gas not in HIGH_RISK_GASES:
                found = np.where(self.value > self.against.table2, np.minimum(found, MODERATE), VERY_GOOD)
            worse = found > floor
            floor[worse], start[worse], start_day[worse] = found[worse], earlier[worse], earlier_day[worse]
        return FastRise(floor, start, start_day, limit)

    @cached_property
    def floor(self) -> Grades:
        return np.maximum(self.against.ladder(self.rate.is_high).floor(self.value), self.fast.floor)

    @cached_property
    def is_rising(self) -> Bools:
        """A first sample cannot show that gas is being made now, and nor can one that is lower than the last."""
        risen = (self.value > self.against.active_above) & ~np.isnan(self.against.previous) & ~self.has_dropped
        return risen | self.rate.is_high & self.above_table1 & ~self.is_level_or_lower

    @cached_property
    def is_gassing(self) -> Bools:
        return self.is_rising & (self.against.gas in FAULT_GASES) | (self.fast.floor > VERY_GOOD)


@dataclass(frozen=True)
class Total:
    """TDCG."""

    value: Floats
    day: Floats
    """Of a sum over several days, that of the gas which adds most to it."""
    first_day: Floats
    last_day: Floats
    ladder: Ladder

    @cached_property
    def floor(self) -> Grades:
        return self.ladder.floor(self.value)


class GasRecord:
    def __init__(self, fleet: Fleet, state: State, limits: UnitLimits) -> None:
        self.fleet, self.limits = fleet, limits
        self._born = state.day - state.value["age_years"] * DAYS_PER_YEAR
        self.histories = {gas: GasHistory(fleet, gas, self._series_start, limits) for gas in GASES}

        reported = fleet.column(TDCG)
        self.has_result = ~np.isnan(reported)
        # A reported TDCG matters only where it says more than the sample's own gases do.
        stated = np.flatnonzero(self.has_result)
        self._stated = stated[~(reported[stated] <= summed_gases(lambda gas: fleet.column(gas)[stated]))]
        for history in self.histories.values():
            self.has_result[history.rows] = True

    @cached_property
    def _samples_before(self) -> Ints:
        return np.append(0, np.cumsum(self.has_result))

    def samples_after(self, unit: Ints, rows: Ints) -> Ints:
        """How many gas samples each unit has after that row."""
        return self._samples_before[self.fleet.start[unit + 1]] - self._samples_before[rows + 1]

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
        """The rows that have O2/N2, its values, and whether the unit then counted as sealed."""
        oxygen, nitrogen = self.fleet.column("o2_ppm"), self.fleet.column("n2_ppm")
        ratios = oxygen / np.where(nitrogen > 0, nitrogen, np.nan)
        ratios = np.where(np.isnan(ratios), self.fleet.column("o2_n2_ratio"), ratios)
        rows = np.flatnonzero(~np.isnan(ratios))
        unit, ratio = self.fleet.unit[rows], ratios[rows]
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
        young, old = (self.limits.get("rules.age_bands", unit, edge) for edge in (0, 1))
        by_ratio = pick(sealed, self._newest(measured, unit, rows))
        is_sealed = np.where(np.isnan(by_ratio), self.limits.is_sealed[unit], by_ratio == 1)
        return ~is_sealed, np.where(np.isnan(age), 0, 1 + (age >= young) + (age > old))

    def readings(self, unit: Ints, rows: Ints) -> dict[str, Reading]:
        """Each gas as it stood at those rows, which may be -1. A sample without a gas leaves the older result."""
        context = self.context(unit, rows)
        return {gas: self._reading(gas, unit, rows, context) for gas in GASES}

    def _reading(self, gas: str, unit: Ints, rows: Ints, context: tuple[Bools, Ints]) -> Reading:
        history = self.histories[gas]
        index = self._newest(history.rows, unit, rows)
        known, row = np.flatnonzero(index >= 0), np.full(len(rows), -1)
        row[known] = history.rows[index[known]]

        breathing, band = context
        if len(older := known[row[known] != rows[known]]):
            breathing, band = breathing.copy(), band.copy()
            breathing[older], band[older] = self.context(unit[older], row[older])

        # A rise counts from the last result, or from the one a month before if that was lower.
        last, month_before = history.previous(index), history.before(index, MONTH_DAYS)
        start = np.where(pick(history.values, month_before) < pick(history.values, last), month_before, last)
        is_sensor = pick(history.is_sensor, index) == 1
        against = GasLimits(gas, unit, breathing, band, pick(history.values, start), self.limits, is_sensor)
        value, day = pick(history.values, index), pick(history.days, index)
        return Reading(history, index, row, value, day, pick(history.days, start), against)

    def total(self, unit: Ints, rows: Ints, readings: dict[str, Reading]) -> Total:
        """The sum of each gas's newest result. A reported TDCG stands until all six have been measured again."""
        index = self._newest(self._stated, unit, rows)
        stated, stated_day = (pick(column[self._stated], index) for column in (self.fleet.column(TDCG), self.fleet.day))
        days = np.array([readings[gas].day for gas in COMBUSTIBLE_GASES])
        counted = ~np.isnan(days) & ~(days < stated_day)
        parts = np.where(counted, [readings[gas].value for gas in COMBUSTIBLE_GASES], 0)
        summed, days_used = parts.sum(axis=0).round(6), np.where(counted, days, np.nan)
        use_sum = counted.any(axis=0) & (~(stated >= summed) | (days > stated_day).all(axis=0))
        dated = days[parts.argmax(axis=0), np.arange(len(unit))], np.fmin.reduce(days_used), np.fmax.reduce(days_used)
        conditions = {MODERATE: 1, BAD: 2}
        rungs = {grade: self.limits.get(f"{TDCG}.conditions", unit, column) for grade, column in conditions.items()}
        day, first_day, last_day = np.where(use_sum, dated, stated_day)
        return Total(np.where(use_sum, summed, stated), day, first_day, last_day, Ladder(TDCG, rungs))
