"""One gas's results, looked up by time and not by row, so that the sampling interval does not change a verdict."""

from functools import cached_property

import numpy as np

from thi_platform.domain.components import MEDIAN_DAYS, MONITOR
from thi_platform.domain.fleet import DAYS_PER_YEAR, Bools, Fleet, Floats, Ints, pick
from thi_platform.standards.ladder import UnitLimits

MONTH_DAYS = 28
RATE_MOST_SAMPLES = 6
# A series is a sensor's, whatever its file said, where three results lie within this many days.
_FREQUENT_DAYS = 3


class GasHistory:
    """Arrays have one element for each result in the fleet. An `index` is a position in them, or -1 for none."""

    def __init__(self, fleet: Fleet, gas: str, series_start: Ints, limits: UnitLimits) -> None:
        """`series_start` is, for each row, the row at which the unit's record began or began again."""
        self.gas, self._limits = gas, limits
        self.rows = np.flatnonzero(~np.isnan(fleet.column(gas)))
        self.unit, self.days, self.raw = fleet.unit[self.rows], fleet.day[self.rows], fleet.column(gas)[self.rows]
        self._first = np.searchsorted(self.rows, series_start[self.rows])
        self._by_monitor = fleet.column(MONITOR)[self.rows] == 1
        self.is_sensor: Bools = self._by_monitor.copy()
        has_two_before = self._first[2:] <= np.arange(len(self.rows) - 2)
        self.is_sensor[2:] |= has_two_before & (self.days[2:] - self.days[:-2] <= _FREQUENT_DAYS)

    @cached_property
    def values(self) -> Floats:
        """A sensor's reading gives way to the median of its last days, unless it stands far above that."""
        index = np.flatnonzero(self.is_sensor)
        if not len(index):
            return self.raw
        taken = np.maximum(index[:, None] - np.arange(MEDIAN_DAYS), -1)
        counts = (taken >= self._first[index, None]) & (self.days[taken] > self.days[index, None] - MEDIAN_DAYS)
        ordered = np.sort(np.where(counts, self.raw[taken], np.inf), axis=1)
        median = ordered[np.arange(len(index)), counts.sum(axis=1) // 2]
        share = self._limits.get("rules.monitor_scatter", self.unit[index])
        jump = self._limits.get(f"{self.gas}.scatter", self.unit[index]) + share * median
        # A few daily results may be a laboratory's, following up a fault, and each of those means what it says.
        smoothed = (self._by_monitor[index] | counts.all(axis=1)) & (self.raw[index] <= median + jump)
        values = self.raw.copy()
        values[index[smoothed]] = median[smoothed]
        return values

    @cached_property
    def _moments(self) -> Ints:
        return (self.unit.astype(np.int64) << 24) + self.days

    def previous(self, index: Ints) -> Ints:
        """The result just before, in the same series."""
        return np.where(index > pick(self._first, index), index - 1, -1)

    def before(self, index: Ints, days: int) -> Ints:
        """The newest result at least that many days earlier or, in a younger series, its first."""
        found = self.previous(index)
        close = np.flatnonzero(pick(self.days, index) - pick(self.days, found) < days)
        if len(close):
            earlier = np.searchsorted(self._moments, self._moments[index[close]] - days, side="right") - 1
            found[close] = np.maximum(earlier, self._first[index[close]])
        return found

    def rates(self, index: Ints, shortest: Floats, longest: Floats) -> tuple[Floats, Floats, Floats]:
        """The least-squares slope a year, the days that it spans, and how many results it runs through.

        They are the newest three to six. Where those span under `shortest`, they are taken a month apart instead.
        """
        rate, span, count = np.full((3, len(index)), np.nan)
        third = self.previous(self.previous(index))
        fitted = np.flatnonzero(pick(self.days, index) - pick(self.days, third) <= longest)
        newest, shortest, longest = index[fitted], shortest[fitted], longest[fitted]
        taken = newest - np.arange(RATE_MOST_SAMPLES)[:, None]
        taken[taken < self._first[newest]] = -1
        crowded = np.flatnonzero(self.days[newest] - pick(self.days, taken[-1]) < shortest)
        for step in range(1, RATE_MOST_SAMPLES):
            taken[step, crowded] = self.before(taken[step - 1, crowded], MONTH_DAYS)

        ago = self.days[newest] - self.days[taken]
        used = (taken >= 0) & (ago <= longest)
        ago = ago * used
        kept = ago.max(axis=0, initial=0) >= np.maximum(shortest, 1)
        fitted, taken, ago, used = fitted[kept], taken[:, kept], ago[:, kept], used[:, kept]
        centred = (ago.sum(axis=0) / used.sum(axis=0) - ago) * used
        slope = (centred * self.values[taken]).sum(axis=0) / (centred**2).sum(axis=0)
        rate[fitted], span[fitted], count[fitted] = (
            np.round(slope * DAYS_PER_YEAR, 6),
            ago.max(axis=0, initial=0),
            used.sum(axis=0),
        )
        return rate, span, count
