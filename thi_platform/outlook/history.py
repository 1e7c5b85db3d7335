"""What the outlook knows of a unit: a summary of each gas's record, up to the newest gas sample."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from thi_platform.domain.fleet import DAYS_PER_YEAR, Bools, Fleet, Floats, Ints, pick
from thi_platform.domain.measurements import FAULT_GASES

# The top of condition 2 in IEEE C57.104-2008. A sample past one of these is a gas fault. They define what the shipped
# parameters forecast, so a limits file does not move them.
FAULT_PPM = {"h2_ppm": 700.0, "ch4_ppm": 400.0, "c2h4_ppm": 100.0, "c2h2_ppm": 9.0}
GASES = tuple(FAULT_PPM)
LIMITS = np.array(list(FAULT_PPM.values()))
# Added before a logarithm is taken, so that scatter near the detection limit does not look like growth.
_SCATTER_PPM = np.array([10, 5, 2, 0.5])
# What a gas that was never measured is taken to be.
_TYPICAL_PPM = (8, 8, 3, 0)
_MEAN_FADES_YEARS, _PEAK_FADES_YEARS = 1.5, 4.0
# A rise is measured over at least this long, so that sampling more often does not hide it.
_SHORTEST_RISE_DAYS = 28


def scaled(ppm: Floats) -> Floats:
    """(..., gases) the scale on which the model compares levels."""
    return np.log(ppm + _SCATTER_PPM)


def gas_table(fleet: Fleet) -> Floats:
    """(rows, gases)"""
    return np.column_stack([fleet.column(gas) for gas in GASES])


def has_gas(fleet: Fleet) -> Bools:
    """(rows,)"""
    return np.any([~np.isnan(fleet.column(gas)) for gas in (*FAULT_GASES, "tdcg_ppm")], axis=0)


@dataclass(frozen=True)
class History:
    """Arrays are (units, gases), but for the first three. Levels are `scaled`, unless their name ends in ppm."""

    day: Floats
    """Of the newest gas sample. NaN if there is none."""
    gap_days: Floats
    """Since the gas sample before it. NaN if there is none."""
    is_fault: Bools
    """Whether the newest gas sample is a fault."""
    newest_ppm: Floats
    """NaN for a gas that was never measured."""
    earlier_ppm: Floats
    earlier_day: Floats
    highest_ppm: Floats
    level: Floats
    mean: Floats
    """Older results count for less."""
    peak: Floats
    """The highest result, each having faded towards the mean with its age."""

    @classmethod
    def of(cls, fleet: Fleet) -> Self:
        sampled = has_gas(fleet)
        newest = fleet.last_row(sampled)
        day = pick(fleet.day, newest)
        # Once a unit has been sampled after a repair, what it did before says nothing more.
        repaired = fleet.last_event("clearance", "rewind")
        counts = sampled & (fleet.day >= np.where(day >= repaired, repaired, -np.inf)[fleet.unit])
        is_fault = np.any([pick(fleet.column(gas), newest) > limit for gas, limit in FAULT_PPM.items()], axis=0)
        gap = day - pick(fleet.day, fleet.last_row(counts & (fleet.day < day[fleet.unit])))
        by_gas = [_summarise(fleet, position, counts, day) for position in range(len(GASES))]
        return cls(day, gap, is_fault, *np.stack(by_gas, axis=-1))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))

    def __len__(self) -> int:
        return len(self.day)

    def __getitem__(self, which: Ints | Bools) -> Self:
        return type(self)(*(getattr(self, each.name)[which] for each in fields(self)))

    @property
    def nearness(self) -> Floats:
        """(units,) the largest of the gases over its limit."""
        return np.fmax.reduce(self.newest_ppm / LIMITS, axis=1)

    @property
    def rise(self) -> Floats:
        return np.fmax(self.level - scaled(self.earlier_ppm), 0)


def _summarise(fleet: Fleet, position: int, counts: Bools, day: Floats) -> Floats:
    """(7, units) one gas's part of a History."""
    ppm, count = fleet.column(GASES[position]), len(fleet)
    known = counts & ~np.isnan(ppm)
    newest = fleet.last_row(known)
    earlier = fleet.last_row(known & (fleet.day <= pick(fleet.day, newest)[fleet.unit] - _SHORTEST_RISE_DAYS))
    level = np.log(np.nan_to_num(pick(ppm, newest), nan=_TYPICAL_PPM[position]) + _SCATTER_PPM[position])

    unit, levels = fleet.unit[known], np.log(ppm[known] + _SCATTER_PPM[position])
    age = (day[unit] - fleet.day[known]) / DAYS_PER_YEAR
    weight = np.exp(-age / _MEAN_FADES_YEARS)
    total = np.bincount(unit, weight, count)
    mean = np.divide(np.bincount(unit, weight * levels, count), total, out=level.copy(), where=total > 0)
    peak, highest = level.copy(), np.zeros(count)
    np.maximum.at(peak, unit, mean[unit] + (levels - mean[unit]) * np.exp(-age / _PEAK_FADES_YEARS))
    np.maximum.at(highest, unit, ppm[known])
    return np.array([pick(ppm, newest), pick(ppm, earlier), pick(fleet.day, earlier), highest, level, mean, peak])
