"""What one gas is compared with: the tables of IEEE C57.104, as they apply to each unit and result."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thi_platform.domain.findings import Texts
from thi_platform.domain.fleet import Bools, Floats, Ints
from thi_platform.domain.grades import BAD, GOOD, MODERATE, VERY_BAD
from thi_platform.domain.measurements import FAULT_GASES
from thi_platform.standards.ladder import Ladder, UnitLimits
from thi_platform.standards.limits import AGE_BANDS, PRESERVATIONS

ACETYLENE = "c2h2_ppm"
# Ethane is left out: healthy oil gives off a great deal of it.
HIGH_RISK_GASES = ("h2_ppm", "ch4_ppm", "c2h4_ppm", ACETYLENE)
CONDITIONS = tuple(f"top of condition {number}" for number in (1, 2, 3))


@dataclass(frozen=True)
class GasLimits:
    """Every array has one element for each of `unit`."""

    gas: str
    unit: Ints
    breathing: Bools
    age_band: Ints
    previous: Floats
    """What a rise is counted from. NaN on a first sample, and on the first after a treatment."""
    limits: UnitLimits
    is_sensor: Bools

    def _figure(self, key: str) -> Floats:
        return self.limits.get(key, self.unit)

    @cached_property
    def shares_oil(self) -> Bools:
        """The tap changer's normal arcing puts acetylene into the main tank."""
        return self.limits.shares_oil[self.unit] & (self.gas == ACETYLENE)

    @cached_property
    def noise(self) -> Floats:
        """A change up to this size is no rise."""
        noise = self._figure("rules.noise_ppm")
        for applies, share in (
            (self.is_sensor, "rules.monitor_scatter"),
            (self.shares_oil, "rules.shared_oil_scatter"),
        ):
            if np.any(applies):
                scatter = np.fmax(self._figure(f"{self.gas}.accuracy"), self._figure(share) * self.previous)
                noise = np.where(applies, np.fmax(noise, scatter), noise)
        return noise

    @cached_property
    def within_accuracy(self) -> Floats:
        """A sensor cannot tell a level under this from zero."""
        return (
            np.where(self.is_sensor, np.nan_to_num(self._figure(f"{self.gas}.accuracy")), 0)
            if np.any(self.is_sensor)
            else np.zeros(1)
        )

    @cached_property
    def allowance(self) -> Floats:
        """The acetylene that is put down to the tap changer. The limits for floors of 3 and worse start from it."""
        if not self.shares_oil.any():
            return np.zeros(len(self.unit))
        return np.where(self.shares_oil, np.fmin(self.previous + self.noise, self._figure("rules.shared_oil_ppm")), 0)

    @cached_property
    def table1(self) -> Floats:
        return np.maximum(self._table("table1", self.age_band), self.within_accuracy)

    @cached_property
    def table2(self) -> Floats:
        return np.maximum(self._table("table2", self.age_band), self.within_accuracy)

    @cached_property
    def table3(self) -> Floats:
        return np.maximum(self._table("table3"), self.noise)

    def table4(self, is_long: Bools) -> Floats:
        return self._table("table4", is_long.astype(int))

    def _table(self, table: str, column: Ints | int = 0) -> Floats:
        return self.limits.by_preservation(f"{self.gas}.{table}", self.unit, self.breathing, column)

    def source(self, table: str, where: Ints) -> Texts:
        """Of that table's figure, for those elements."""
        unit, band = self.unit[where], self.age_band[where]
        sealed, breathing = (
            self.limits.source(f"{self.gas}.{table}.{kind}", unit, [f"{kind}, age {name}" for name in AGE_BANDS], band)
            for kind in PRESERVATIONS
        )
        # Another fluid's tables do not go by preservation and age.
        plain = self.limits.source(f"{self.gas}.{table}.sealed", unit)
        return np.where(self.limits.is_mineral[unit], np.where(self.breathing[where], breathing, sealed), plain)

    def risen_past(self, earlier: Floats) -> Floats:
        # Rounded, so that a rise of exactly the limit is within it whatever the binary fractions are.
        return np.round(earlier + self.table3, 9)

    @cached_property
    def levels(self) -> Ladder:
        rungs = {GOOD: self.table1}
        if self.gas in FAULT_GASES:
            rungs[MODERATE] = self.table2 + self.allowance
        if self.gas in HIGH_RISK_GASES:
            for grade, condition in ((BAD, 1), (VERY_BAD, 2)):
                bound = self.limits.get(f"{self.gas}.conditions", self.unit, condition)
                rungs[grade] = np.where(self.table2 > bound, self.table2, bound) + self.allowance
        return Ladder(self.gas, rungs)

    @cached_property
    def active_above(self) -> Floats:
        """The level past which a gas is above Table 1 and rising, or is new acetylene."""
        rising = np.maximum(self.table1, self.risen_past(self.previous))
        if self.gas != ACETYLENE:
            return rising
        needs_a_rise = (self.previous > self.table1) | self.is_sensor & ~np.isnan(self.previous)
        return np.where(needs_a_rise, rising, self.table1)

    def ladder(self, rate_is_high: Bools | bool = False) -> Ladder:
        if self.gas not in FAULT_GASES:
            return self.levels
        active = np.where(rate_is_high, self.table1, self.active_above)
        return Ladder(self.gas, self.levels.rungs | {MODERATE: np.fmin(self.levels.rungs[MODERATE], active)})
