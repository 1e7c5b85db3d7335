"""Past gas samples with what happened next: the labels that every fleet has."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from thi_platform.domain.fleet import Bools, Fleet, Floats, Ints
from thi_platform.domain.state import summed_gases
from thi_platform.outlook.history import GASES, LIMITS, History, gas_table, has_gas

HORIZON_YEARS = (1, 2)
HORIZON_DAYS = np.array([365, 730])
# The top of condition 3 in IEEE C57.104-2008. Past it the gas floor is 4, whichever gases make it up.
_HIGH_RISK_TDCG_PPM = 4630
# Each case takes a copy of its unit's record, so a unit that is sampled daily gives an even spread of its samples.
MOST_CASES_OF_A_UNIT = 100
_ROWS_COPIED_AT_ONCE = 500_000
FEWEST_CASES, FEWEST_UNITS = 50, 10


@dataclass(frozen=True)
class Cases:
    """Samples that were not faults, of units that were sampled again within two years."""

    row: Ints
    unit: Ints
    history: History
    """Made from the unit's record as it stood on the sample's day."""
    highest_ppm: Floats
    """(horizons, cases, gases) the highest later result within each horizon. NaN if there was none."""
    watched: Bools
    """(horizons, cases) whether the unit was sampled within the horizon, and followed for half of it."""
    is_ripe: Bools
    """(horizons, cases) whether it is old enough to count either way. Of newer ones, only the faults count yet."""

    @classmethod
    def of(cls, fleet: Fleet) -> Self:
        sampled = np.flatnonzero(has_gas(fleet))
        unit, day, ppm = fleet.unit[sampled], fleet.day[sampled], gas_table(fleet)[sampled]
        first, end = np.searchsorted(unit, unit), np.searchsorted(unit, unit, side="right")
        position, moment = np.arange(len(sampled)), unit * (1 << 24) + day
        ends = np.searchsorted(moment, moment + HORIZON_DAYS[:, None], side="right")
        total = np.fmax(summed_gases(lambda gas: np.nan_to_num(fleet.column(gas))), fleet.column("tdcg_ppm"))
        step = -((first - end) // MOST_CASES_OF_A_UNIT)
        chosen = np.flatnonzero(
            (ends[-1] > position + 1) & (total[sampled] <= _HIGH_RISK_TDCG_PPM) & ((position - first) % step == 0)
        )
        history = History.joined([History.of(fleet.at_rows(rows)) for rows in in_batches(fleet, sampled[chosen])])
        highest = np.array([_highest(ppm, chosen + 1, each[chosen]) for each in ends])
        halfway = day[chosen] + HORIZON_DAYS[:, None] / 2
        watched = (ends > position + 1)[:, chosen] & (day[end - 1][chosen] >= halfway)
        cases = cls(sampled[chosen], unit[chosen], history, highest, watched, day.max(initial=0) >= halfway)
        return cases[~(history.nearness > 1)]

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, which: Ints | Bools) -> Self:
        by_horizon = self.highest_ppm[:, which], self.watched[:, which], self.is_ripe[:, which]
        return type(self)(self.row[which], self.unit[which], self.history[which], *by_horizon)

    @property
    def fault(self) -> Bools:
        """(horizons, cases) whether a gas fault followed."""
        return np.logical_or.reduce(self.highest_ppm > LIMITS, axis=2)

    @property
    def counts(self) -> Bools:
        """(horizons, cases) whether the outcome is known."""
        return self.fault | self.watched

    @property
    def teaches(self) -> Bools:
        """(horizons, cases)"""
        return self.counts & self.is_ripe

    @property
    def is_enough(self) -> bool:
        """To refit on."""
        units = self.unit[self.teaches[-1]]
        return len(units) >= FEWEST_CASES and len(np.unique(units)) >= FEWEST_UNITS

    @property
    def data_hash(self) -> str:
        parts = (self.history.level, self.history.mean, np.nan_to_num(self.highest_ppm), self.teaches)
        return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()[:16]


def in_batches(fleet: Fleet, rows: Ints, most_copied: int = _ROWS_COPIED_AT_ONCE) -> list[Ints]:
    """`rows` in pieces, for each of which `Fleet.at_rows` copies a bounded number of rows."""
    copied = np.cumsum(np.diff(fleet.start)[fleet.unit[rows]])
    return np.split(rows, np.flatnonzero(np.diff(copied // most_copied)) + 1)


def _highest(ppm: Floats, starts: Ints, ends: Ints) -> Floats:
    """(spans, gases) the highest of each `ppm[start:end]`."""
    padded = np.vstack([ppm, np.full(len(GASES), np.nan)])
    highest = np.fmax.reduceat(padded, np.column_stack([starts, ends]).ravel())[::2]
    return np.where((ends > starts)[:, None], highest, np.nan)
